"""What differs between two snapshots, which may be of different runs."""

from __future__ import annotations

import itertools
import math
import os
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, Literal, TypeVar

from scriptdbg_editor.snapshots import wording
from scriptdbg_editor.snapshots.model import Node, Snapshot, Thread, node_paths, told_apart
from scriptdbg_protocol.schema import Struct
from scriptdbg_protocol.snapshots import EventSummary, SnapshotValue
from scriptdbg_protocol.structs import StackFrame

_Item = TypeVar("_Item", bound=Struct)

_IDENTITY = re.compile(r"( at 0x[0-9a-fA-F]+|#\d+)(?=[>…])")
"""Of an object, in a preview."""
_QUOTED_OR_FLOAT = re.compile(
    r"""("[^"]*"?|'[^']*'?|(?<![\w.])-?[0-9]+(?:\.[0-9]+(?:e[-+]?[0-9]+)?|e[-+]?[0-9]+))"""
)
_NOISE = 1e-12
"""Of a number, or of 1 for a smaller one: what is left of a subtraction has its terms' errors."""
_OWN_TRAFFIC = re.compile(r"connection/(bytes_in|bytes_out|round_trip)(/|$)")
"""These events mostly measure the taking itself."""


class Change(Struct):
    """`text` says it in words. `before` and `after` are the items, as the files have them."""

    how: Literal["added", "removed", "changed", "unmoved"]
    name: str
    text: str
    before: Any = None
    after: Any = None


class Diff(Struct):
    """`differs` counts no `unmoved` thread, and no event: times are never the same twice. `notes`
    say what could not be compared."""

    differs: bool
    notes: tuple[str, ...]
    values: tuple[Change, ...]
    events: tuple[Change, ...]
    threads: tuple[Change, ...]
    nodes: tuple[Change, ...]


def diff(before: Snapshot, after: Snapshot) -> Diff:
    notes = []

    def have_both(part: str, what: str) -> bool:
        lacks = getattr(before, part) is None, getattr(after, part) is None
        if any(lacks):
            who = "both lack" if all(lacks) else f"the {'first' if lacks[0] else 'second'} lacks"
            notes.append(f"Not compared, since {who} that part: {what}.")
        return not any(lacks)

    values = _values(before, after) if have_both("values", "the takers' values") else ()
    threads = _threads(before, after) if have_both("threads", "the threads") else ()
    nodes = _nodes(before, after) if have_both("scene", "the scene") else ()
    if before.frames != after.frames and before.frames and after.frames:
        first = wording.counted(before.frames, "frame")
        notes.append(f"The first was taken over {first}, and the second over {after.frames:,}.")
    return Diff(
        differs=any(each.how != "unmoved" for each in (*values, *threads, *nodes)),
        notes=tuple(notes),
        values=values,
        events=_events(before, after),
        threads=threads,
        nodes=nodes,
    )


def _changes(
    before: Mapping[Any, tuple[str, _Item]],
    after: Mapping[Any, tuple[str, _Item]],
    describe: Callable[[_Item], str],
    contrast: Callable[[_Item, _Item], str | None],
    unmoved: Callable[[_Item], str | None] = lambda item: None,
) -> Iterator[Change]:
    """Each item comes with its name. `contrast` gives nothing for two that are alike."""
    for key, (name, old) in before.items():
        if key not in after:
            yield Change(how="removed", name=name, text=describe(old), before=old)
            continue
        name, new = after[key]
        if text := contrast(old, new):
            yield Change(how="changed", name=name, text=text, before=old, after=new)
        elif text := unmoved(new):
            yield Change(how="unmoved", name=name, text=text, before=old, after=new)
    for key, (name, new) in after.items():
        if key not in before:
            yield Change(how="added", name=name, text=describe(new), after=new)


def _are_alike(old: Any, new: Any) -> bool:
    """But for rounding, which whole numbers are free of."""
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return len(old) == len(new) and all(map(_are_alike, old, new))
    if isinstance(old, int | float) and isinstance(new, int | float) and (old % 1 or new % 1):
        return math.isclose(old, new, rel_tol=_NOISE, abs_tol=_NOISE)
    return bool(old == new)


def _with_floats_read(preview: str) -> list[str | float]:
    parts = enumerate(_QUOTED_OR_FLOAT.split(preview))
    return [float(part) if at % 2 and part[0] not in "\"'" else part for at, part in parts]


def _values(before: Snapshot, after: Snapshot) -> tuple[Change, ...]:
    def contrast(old: SnapshotValue, new: SnapshotValue) -> str | None:
        if old.aggregate != new.aggregate:
            return " -> ".join(f"{wording.value(it)} ({it.aggregate})" for it in (old, new))
        if _are_alike(old.value, new.value):
            return None
        exact = wording.value(old) == wording.value(new)
        text = " -> ".join(wording.value(it, exact=exact) for it in (old, new))
        if all(type(it.value) in (int, float) for it in (old, new)):
            text += f" ({float(new.value) - float(old.value):+.6g})"
        return text

    old, new = ({it.path: (it.path, it) for it in each.values or ()} for each in (before, after))
    return tuple(_changes(old, new, wording.value, contrast))


def _events(before: Snapshot, after: Snapshot) -> tuple[Change, ...]:
    def contrast(old: EventSummary, new: EventSummary) -> str | None:
        was, now = wording.event(old, brief=True), wording.event(new, brief=True)
        figures = ((it.unit, it.count, it.total / it.count, it.max) for it in (old, new))
        return None if was == now or _are_alike(*figures) else f"{was} -> {now}"

    old, new = (
        {it.name: (it.name, it) for it in each.events if not _OWN_TRAFFIC.match(it.name)}
        for each in (before, after)
    )
    return tuple(_changes(old, new, wording.event, contrast))


def _nodes(before: Snapshot, after: Snapshot) -> tuple[Change, ...]:
    def by_path(scene: tuple[Node, ...]) -> dict[str, tuple[str, Node]]:
        return {path: (path, node) for path, node in zip(node_paths(scene), scene, strict=True)}

    def essence(preview: str | None) -> list[str | float] | None:
        if preview is None:
            return None
        is_exact = _are_of_one_process(before, after)
        return _with_floats_read(preview if is_exact else _IDENTITY.sub("", preview))

    def contrast(old: Node, new: Node) -> str:
        parts = []
        if (old.type, _file(old.script or "")) != (new.type, _file(new.script or "")):
            parts.append(f"{wording.node(old)} -> {wording.node(new)}")
        if old.properties is not None and new.properties is not None:
            was, now = ({it.name: it.value for it in each.properties or ()} for each in (old, new))
            parts += (
                f"{name} {was.get(name, '(none)')} -> {now.get(name, '(none)')}"
                for name in was | now
                if was.get(name) != now.get(name)
                and not _are_alike(essence(was.get(name)), essence(now.get(name)))
            )
        return "; ".join(parts)

    old, new = by_path(before.scene or ()), by_path(after.scene or ())
    return tuple(_changes(old, new, wording.node, contrast))


def _threads(before: Snapshot, after: Snapshot) -> tuple[Change, ...]:
    """Numbers are never reused within a process. Between two, only names mean anything."""
    is_one_process = _are_of_one_process(before, after)

    def by_key(threads: tuple[Thread, ...]) -> dict[Hashable, tuple[str, Thread]]:
        names = told_apart(each.name for each in threads)
        return {
            each.number if is_one_process else name: (wording.thread_name(each), each)
            for name, each in zip(names, threads, strict=True)
        }

    def unmoved(thread: Thread) -> str | None:
        """One with no calls, as main between two frames, has no place to have stayed in."""
        return wording.whereabouts(thread) + wording.waited(thread) if thread.stack else None

    old, new = by_key(before.threads or ()), by_key(after.threads or ())
    return tuple(_changes(old, new, wording.whereabouts, _contrast_threads, unmoved))


def _are_of_one_process(before: Snapshot, after: Snapshot) -> bool:
    return (before.pid, before.program, before.run) == (after.pid, after.program, after.run)


def _contrast_threads(old: Thread, new: Thread) -> str | None:
    """A state alone is no move: a stop changes every thread's."""
    parts = []
    for calls in itertools.zip_longest(old.stack, new.stack):
        if _place(calls[0]) != _place(calls[1]):
            was, now = wording.whereabouts(old), wording.whereabouts(new)
            if was == now:  # They part in a caller, or in a library.
                was, now = (wording.call(each) if each else "no call" for each in calls)
                was = f"{wording.whereabouts(new)}, by way of {was}"
            parts.append(f"{was} -> {now}")
            break
    locks = [", ".join(sorted(held.lock for held in each.holds)) for each in (old, new)]
    if locks[0] != locks[1]:
        parts.append(f"holds {locks[0] or 'nothing'} -> {locks[1] or 'nothing'}")
    return "; ".join(parts)


def _place(frame: StackFrame | None) -> Hashable:
    """A node is the same wherever its file defines it."""
    return frame and (frame.function, _file(frame.path), frame.anchor or frame.line)


def _file(path: str) -> str:
    """A project is in another folder on another machine."""
    return os.path.basename(path.replace("\\", "/"))
