"""Scopes and their work in git: reading, appending, binding and syncing."""
