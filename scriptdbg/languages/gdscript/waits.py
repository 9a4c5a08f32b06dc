"""The VM's waits, in words for the thread list."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.runtime import inspection
from scriptdbg_vm.runtime.context import Frame

_FRAMES_SEARCHED = 3
_PLAIN_WAITS = {
    "delay": "delay",
    "frame": "next frame",
    "thaw": "the world to thaw",
    "idle": "a pool task to run",
}


def describe_wait(wait: Wait, name: Callable[[], str | None], holders: Sequence[str]) -> str:
    """`name` gives its resource's. `holders` names the threads that must move for it to end."""
    if wait.kind in _PLAIN_WAITS:
        return _PLAIN_WAITS[wait.kind]
    who = ", ".join(holders)
    if wait.kind == "join" and isinstance(wait.resource, int):
        return f"join of pool task {wait.resource}" + (f", on {who}" if who else "")
    if wait.kind == "join":
        return f"join of {who or 'a thread'}"
    what = " ".join(filter(None, (wait.kind, name())))
    return f"{what}, held by {who}" if who else what


def name_of(resource: object, frames: Sequence[Frame]) -> str | None:
    """The nearest variable that holds it. A member's name is the one that all threads share."""
    for frame in reversed(frames[-_FRAMES_SEARCHED:]):
        members = inspection.members(frame.instance) if frame.instance else []
        for variable in (*members, *inspection.statics(frame.code.owner), *frame.variables()):
            if variable.value is resource:
                return variable.name
    return None
