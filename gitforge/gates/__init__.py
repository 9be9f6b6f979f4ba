"""The gates that work passes on its way from a seal to the remote. `flow` lists them. All fail closed."""
