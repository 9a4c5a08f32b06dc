"""GDScript's races."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.feeds.races.detector import Detector
from scriptdbg.languages.gdscript.probes import Probes


def install(debugger: Debugger) -> None:
    debugger.feature(Probes)
    if debugger.checks.races:
        debugger.feature(Detector)
