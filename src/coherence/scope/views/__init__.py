"""One module for each question that the page asks. `registry.py` lists them."""
