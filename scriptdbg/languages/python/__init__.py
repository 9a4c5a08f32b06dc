"""Python as a language of the debugger's, and as the host of the others."""
