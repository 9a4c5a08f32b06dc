"""GDScript's locks."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger


def install(debugger: Debugger) -> None:
    pass
