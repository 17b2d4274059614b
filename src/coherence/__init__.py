"""Coherence keeps what coding agents build in line with what people meant."""
