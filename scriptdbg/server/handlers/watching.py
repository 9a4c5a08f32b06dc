"""Watchpoints and their log."""
