"""GDScript's timelines: the flight recorder's, and that of a seeded run, which can go back."""
