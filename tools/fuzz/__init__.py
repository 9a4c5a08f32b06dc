"""Fuzzes our own parsers with atheris: `python -m tools.fuzz [TARGET...]`.

Each module in `targets/` is a target. Only `worker.py` imports atheris, so tests can run the rest.
"""
