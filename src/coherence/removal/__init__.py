"""Finds all that Coherence has put in a repository and on a machine, and takes it out."""
