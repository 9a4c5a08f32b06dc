"""Observing a running program, through the instrumented form that `bytecode/probe.py` defines."""
