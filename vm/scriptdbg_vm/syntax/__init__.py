"""From the bytes of a GDScript file to its syntax tree."""
