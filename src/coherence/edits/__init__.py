"""Verified edits of a web application: declared first, then compared in code and in pixels."""
