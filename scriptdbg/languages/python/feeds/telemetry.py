"""What Python tells the instruments."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.python.threads import Roster
from scriptdbg.telemetry import Telemetry


def install(debugger: Debugger, roster: Roster) -> None:
    debugger.feature(Telemetry).current_thread = roster.speaker
