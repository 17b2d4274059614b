"""A per-worktree process that keeps answers warm. It is only a cache."""
