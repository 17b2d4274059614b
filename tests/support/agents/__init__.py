"""Real agent CLIs, pinned in the Makefile, driven by a scripted model on loopback."""
