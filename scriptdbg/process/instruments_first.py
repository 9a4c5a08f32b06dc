"""Importing this loads the instruments, whatever standard names the program has taken for itself.

A program imports them with no debugger, and so before any isolation. They must not be given its
`difflib.py`, nor `traceback` its `token.py`.
"""

from scriptdbg.process import isolation, target

with target.changing():
    isolation.load_early("scriptdbg.instruments.shared", "scriptdbg.instruments.python_callbacks")
