"""A file for each command. `application.COMMANDS` lists them."""
