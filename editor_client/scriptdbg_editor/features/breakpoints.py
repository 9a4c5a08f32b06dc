"""What of a breakpoint outlasts its target."""

from __future__ import annotations

from typing import TypedDict

from scriptdbg_protocol.structs import Breakpoint

NO_TARGET = "no program is being debugged"
"""Why a breakpoint or a watchpoint is pending between two runs."""


class Place(TypedDict):
    function: str | None
    path: str | None
    line: int | None
    anchor: str | None


def lasting_place(old: Breakpoint) -> Place:
    """Where to set it in another run. A function's name and a node's id outlast edits, so either
    stands in for the line."""
    if old.function:
        return Place(function=old.function, path=None, line=None, anchor=None)
    line = None if old.anchor else old.line
    return Place(function=None, path=old.path, line=line, anchor=old.anchor)
