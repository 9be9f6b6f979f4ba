"""What we know of programming languages: a file for each, in the shape of `language.py`, and listed in `known.py`."""
