"""Runs commands on exactly a committed tree, away from the user's checkout."""
