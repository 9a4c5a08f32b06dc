"""Waiting for targets that cannot open a port, and offering each to this machine's clients."""
