"""Times Coherence beside its peers on real code, and checks its answers against theirs."""
