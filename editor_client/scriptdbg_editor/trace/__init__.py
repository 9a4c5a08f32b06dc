"""A client's copy of the execution trace."""
