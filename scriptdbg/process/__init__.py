"""Wires one debugger into a Python process: at its start, on a call, or from outside.

There are three ways in, and each leads to `entry`:

- `scriptdbg run`: `launch` becomes the program's Python, which imports `startup/sitecustomize.py`.
- `scriptdbg.listen()`, which the program calls itself.
- `scriptdbg attach PID`: `injection` has that process run `injected.py`.

`entry` sets up `isolation`, so that our imports and the program's never meet, and only then loads
`serving`, which starts the debugger and ends it. `target` holds it in between.
"""
