"""Judges any change, with no scope. docs/audit.md describes it."""
