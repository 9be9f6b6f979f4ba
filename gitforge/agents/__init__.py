"""Coding agents: a file for each, and the loop that drives one."""
