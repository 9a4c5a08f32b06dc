"""GDScript, on our own VM."""
