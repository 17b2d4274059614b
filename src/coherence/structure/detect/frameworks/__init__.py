"""One module for each framework. `registry.py` lists them."""
