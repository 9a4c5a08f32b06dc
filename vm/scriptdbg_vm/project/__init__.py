"""Finding and loading the scripts of a project."""
