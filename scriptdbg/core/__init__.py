"""Thread control for any language. It knows no VM and no wire."""
