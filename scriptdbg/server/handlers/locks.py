"""The wait-for graph."""
