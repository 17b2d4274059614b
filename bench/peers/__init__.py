"""The tools that Coherence is measured against."""
