"""The debugger's side of the wire. This is the one place where core objects become messages."""
