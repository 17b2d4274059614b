"""Renders pages in Chromium so that equal pages give equal pixels, and compares them."""
