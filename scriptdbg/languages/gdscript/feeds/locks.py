"""GDScript's locks. The hooks of every script thread feed them to the graph, so it is always on."""

from __future__ import annotations

from scriptdbg.analysis.locks import LockGraph
from scriptdbg.core.debugger import Debugger


def install(debugger: Debugger) -> None:
    debugger.feature(LockGraph)
