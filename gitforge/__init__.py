"""git forge: turns a sentence into a scope that git enforces. docs/library.md describes the Python API."""
