"""One adapter for each language, between its interpreter and the core."""
