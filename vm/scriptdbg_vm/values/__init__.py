"""GDScript values and their rules: types, conversions, operators, equality and printing."""
