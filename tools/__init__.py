"""Scripts for working on scriptdbg. They are not installed with it."""
