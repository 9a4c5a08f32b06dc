"""A snapshot and a diff as lines, which each front colours in its own way."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Iterator
from typing import Literal, NamedTuple

from scriptdbg_editor.snapshots import wording
from scriptdbg_editor.snapshots.comparing import Diff
from scriptdbg_editor.snapshots.model import Node, Snapshot, Thread
from scriptdbg_editor.text import safe
from scriptdbg_protocol.snapshots import EventSummary, SnapshotValue

Kind = Literal["heading", "plain", "dim", "note", "added", "removed", "changed", "unmoved"]

_MARKS = {"added": "+", "removed": "-", "changed": "~", "unmoved": "="}
_PREVIEW = 80
"""Characters of a node's properties. A script's own come first, and the engine's are many."""


class Line(NamedTuple):
    """`text` has no control characters. `str` indents it."""

    depth: int
    text: str
    kind: Kind

    def __str__(self) -> str:
        return "  " * self.depth + self.text


def _line(depth: int, text: str, kind: Kind = "plain") -> Line:
    return Line(depth, safe(text), kind)


def lines(snapshot: Snapshot) -> list[Line]:
    title = f"{snapshot.program} (pid {snapshot.pid}) at {snapshot.taken}"
    if snapshot.frame:
        title += f", frame {snapshot.frame:,}"
    if snapshot.frames > 1:
        title += f", over {snapshot.frames:,} frames"
    return [
        _line(0, title, "heading"),
        *_section("Values", _values(snapshot.values or ())),
        *_section("Threads", _threads(snapshot.threads or ())),
        *_section("Scene", _scene(snapshot.scene or ())),
        *_section("Events", _events(snapshot.events)),
        *_notes(snapshot.notes),
    ]


def diff_lines(diff: Diff) -> list[Line]:
    shown = []
    parts = diff.values, diff.events, diff.nodes, diff.threads
    for title, changes in zip(("Values", "Events", "Scene", "Threads"), parts, strict=True):
        for heading, is_unmoved in (title, False), ("Threads that have not moved", True):
            rows = (
                _line(1, f"{_MARKS[each.how]} {each.name}: {each.text}", each.how)
                for each in changes
                if (each.how == "unmoved") is is_unmoved
            )
            shown += _section(heading, rows)
    verdict = [] if diff.differs else [_line(0, "No value, node or thread differs.")]
    return [*shown, *_notes(diff.notes), *verdict]


def _section(title: str, rows: Iterable[Line]) -> list[Line]:
    found = [*rows]
    return [_line(0, title, "heading"), *found] if found else []


def _notes(notes: Iterable[str]) -> list[Line]:
    return _section(
        "Notes", (_line(1, line, "note") for note in notes for line in note.split("\n"))
    )


def _values(values: Iterable[SnapshotValue]) -> Iterator[Line]:
    opened: list[str] = []
    for each in sorted(values, key=lambda each: each.path.split("/")):
        *folders, name = parts = each.path.split("/", 20)
        for depth, folder in enumerate(folders):
            if opened[depth : depth + 1] != [folder]:
                opened = []
                yield _line(depth + 1, folder)
        opened = parts
        is_lone = each.samples == 1 and each.aggregate == "last"
        how = "" if is_lone else f"  ({each.aggregate} of {each.samples:,})"
        yield _line(len(parts), f"{name} = {wording.value(each)}{how}")


def _events(events: Iterable[EventSummary]) -> Iterator[Line]:
    idle = []
    for each in events:
        if each.min == each.max == 0:
            idle.append(each.name)
        else:
            yield _line(1, f"{each.name}: {wording.event(each)}")
    if idle:
        yield _line(1, f"always 0: {', '.join(idle)}", "dim")


def _threads(threads: Iterable[Thread]) -> Iterator[Line]:
    """Those of a pool share a stack, which is shown once."""
    groups: dict[Hashable, list[Thread]] = {}
    for thread in threads:
        groups.setdefault((thread.stack, thread.omitted), []).append(thread)
    for group in groups.values():
        for thread in group:
            state = wording.state(thread) + wording.waited(thread)
            yield _line(1, f"{wording.thread_name(thread)}: {state}")
            yield from (_line(2, wording.holding(each), "note") for each in thread.holds)
        yield from _stack(group[0])


def _stack(thread: Thread) -> Iterator[Line]:
    for frame, run in itertools.groupby(thread.stack):
        times = len([*run])
        text = "awaited by " * frame.awaiting + wording.call(frame)
        text += f"  ({times:,} times)" if times > 1 else ""
        yield _line(3, text, "dim" if frame.library else "plain")
    if thread.omitted:
        yield _line(3, f"and {wording.counted(thread.omitted, 'outer call')}", "dim")


def _scene(scene: Iterable[Node]) -> Iterator[Line]:
    for node in scene:
        yield _line(node.depth + 1, f"{node.name} ({wording.node(node)})")
        if node.properties:
            text = ", ".join(f"{each.name} = {each.value}" for each in node.properties)
            cut = text if len(text) <= _PREVIEW else f"{text[: _PREVIEW - 1]}…"
            yield _line(node.depth + 3, cut, "dim")
