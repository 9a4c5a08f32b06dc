"""What GDScript tells the analyses."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.feeds import locks, profiling, races, trace, watchpoints


def install(debugger: Debugger) -> None:
    for feed in locks, profiling, races, trace, watchpoints:
        feed.install(debugger)
