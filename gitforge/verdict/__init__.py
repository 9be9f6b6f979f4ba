"""Judges a change by running its tests on several versions of the code. It knows nothing of scopes."""
