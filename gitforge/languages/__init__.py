"""What we know of programming languages, a file for each."""
