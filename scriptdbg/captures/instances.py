"""The nodes of a scene that run one script. Call these on main."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from scriptdbg.captures.scene import SceneSource
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Location
from scriptdbg.core.reading import read_stack

MAX_INSTANCES = 500


class Instance(NamedTuple):
    id: int
    path: str
    """Its names below the root, or the root's own."""
    node: object
    script: str
    """The path of the script, which its own may extend."""


def find_instances(
    scene: SceneSource, is_wanted: Callable[[str], bool]
) -> tuple[list[Instance], int]:
    """Also gives how many were left out."""
    outline, found, omitted = scene.outline(), list[Instance](), 0
    names: list[str] = []
    wanted: dict[str, str | None] = {"": None}  # By a node's own script.
    for node_id, depth, name, own in zip(
        outline.ids, outline.depths, outline.names, outline.scripts, strict=True
    ):
        names[depth:] = [name]
        try:
            if own not in wanted:
                wanted[own] = next(filter(is_wanted, scene.scripts_of(scene.find(node_id))), None)
            if (script := wanted[own]) is None:
                continue
            if len(found) < MAX_INSTANCES:
                path = "/".join(names[1:] or names)
                found.append(Instance(node_id, path, scene.find(node_id), script))
            else:
                omitted += 1
        except BadRequest:  # A worker has freed it just now.
            continue
    return found, omitted


def stopped_places(debugger: Debugger, is_wanted: Callable[[str], bool]) -> dict[int, Location]:
    """By node, its innermost call in a wanted script. The focused thread's counts first."""
    with debugger.lock:
        machine = debugger.machine
        numbers = [*filter(machine.is_readable, debugger.threads)] if machine.focus else []
        numbers.sort(key=machine.is_focused, reverse=True)
    places: dict[int, Location] = {}
    for number in numbers:
        with suppress(BadRequest), read_stack(debugger, number) as stack:  # It may have ended.
            for frame in () if stack.is_live else stack.frames:
                where = frame.location()
                if is_wanted(where.path) and (node := debugger.node_of(frame)) is not None:
                    places.setdefault(node, where)
    return places
