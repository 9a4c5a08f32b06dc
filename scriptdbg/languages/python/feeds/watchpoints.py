"""Python's watchpoints."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.python.threads import Roster


def install(debugger: Debugger, roster: Roster) -> None:
    pass
