"""What Python tells the analyses."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.python.feeds import claims, locks, telemetry, trace, watchpoints
from scriptdbg.languages.python.threads import Roster


def install(debugger: Debugger, roster: Roster) -> None:
    for feed in telemetry, locks, claims, trace, watchpoints:
        feed.install(debugger, roster)
