"""Tapes: what one holds, its file, and the flight recorder."""
