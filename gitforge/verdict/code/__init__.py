"""What can be told of a change from its text alone. Nothing here runs a program or reads a repository."""
