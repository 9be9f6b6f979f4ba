"""Puts the hooks, the manual page, completion and an agent's skill in place, and takes them away."""
