"""The command line: it reads arguments, calls the library, and prints. A command loads only the code that it uses."""
