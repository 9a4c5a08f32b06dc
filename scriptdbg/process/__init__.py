"""Wires one debugger into a Python process: at its start, on a call, or from outside."""
