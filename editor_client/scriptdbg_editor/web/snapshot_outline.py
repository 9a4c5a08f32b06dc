"""A snapshot, or what differs between two, as the entries of a tree that folds."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from scriptdbg_editor.features.stacks import innermost_own
from scriptdbg_editor.snapshots import Change, Diff, Snapshot, wording
from scriptdbg_editor.snapshots.model import Node, Thread, node_paths
from scriptdbg_editor.web.nesting import tree_order
from scriptdbg_protocol.snapshots import EventSummary, SnapshotValue
from scriptdbg_protocol.structs import StackFrame

_DEEPEST_PATH = 20
_OPEN_THREADS = 3
_OPEN_LEVELS = 2


class Entry(NamedTuple):
    """Its descendants follow it. The same thing has the same `key` in every snapshot, so that what
    was unfolded stays so. The program's text in it is not yet made safe."""

    key: tuple[object, ...]
    depth: int
    kind: str
    name: str
    text: str = ""
    tag: str = ""
    where: StackFrame | None = None
    starts_open: bool = False


def outline(snapshot: Snapshot) -> list[Entry]:
    values, threads, scene = snapshot.values or (), snapshot.threads or (), snapshot.scene or ()
    return [
        *_part("Values", values, _values(values)),
        *_part("Events", snapshot.events, _events(snapshot.events)),
        *_part("Threads", threads, _threads(threads)),
        *_part("Scene", scene, _scene(scene)),
    ]


def diff_outline(diff: Diff) -> list[Entry]:
    parts = {
        "Values": diff.values,
        "Scene": diff.nodes,
        "Threads": [each for each in diff.threads if each.how != "unmoved"],
        "Threads that have not moved": [each for each in diff.threads if each.how == "unmoved"],
        "Events": diff.events,
    }
    return [
        entry
        for title, changes in parts.items()
        for entry in _part(title, changes, _changes(title, changes))
    ]


def _part(title: str, items: Sequence[object], entries: Iterable[Entry]) -> Iterator[Entry]:
    if items:
        yield Entry((title,), 0, "heading", title, tag=f"{len(items):,}", starts_open=True)
        yield from entries


def _nested(kind: str, paths: Iterable[str]) -> Iterator[tuple[str | None, Entry]]:
    """An entry for each path, after those of its folders, which come with None. A path may also be
    the folder of others."""
    opened: list[str] = []
    for path in sorted(paths, key=tree_order):
        *folders, name = parts = path.split("/", _DEEPEST_PATH)
        for depth, folder in enumerate(folders, 1):
            if opened[:depth] != parts[:depth]:
                yield None, Entry((kind, *parts[:depth]), depth, "folder", folder, starts_open=True)
        opened = parts
        yield path, Entry((kind, *parts), len(parts), kind, name)


def _values(values: Iterable[SnapshotValue]) -> Iterator[Entry]:
    by_path = {each.path: each for each in values}
    for path, entry in _nested("value", by_path):
        if path is None:
            yield entry
            continue
        each = by_path[path]
        tag = each.aggregate + (f" of {each.samples:,}" if each.samples != 1 else "")
        samples = [*_samples(each)]
        yield entry._replace(text=wording.value(each), tag=tag, starts_open=not samples)
        for index, (label, sample) in enumerate(samples):
            yield Entry((*entry.key, index), entry.depth + 1, "value", label, sample)


def _events(events: Iterable[EventSummary]) -> Iterator[Entry]:
    by_name = {each.name: each for each in events}
    for name, entry in _nested("event", by_name):
        yield entry if name is None else entry._replace(text=wording.event(by_name[name]))


def _samples(written: SnapshotValue) -> Iterator[tuple[str, str]]:
    if written.aggregate == "list":
        yield from ((str(at), wording.sample(each)) for at, each in enumerate(written.value))
    elif written.aggregate == "group":
        yield from ((wording.sample(it), wording.counted(n, "time")) for it, n in written.value)


def _threads(threads: Sequence[Thread]) -> Iterator[Entry]:
    for index, thread in enumerate(threads):
        key, name = ("thread", index, thread.number), wording.thread_name(thread)
        state = wording.state(thread) + wording.waited(thread)
        is_open = len(threads) <= _OPEN_THREADS
        yield Entry(key, 1, "thread", name, state, where=_place_of(thread), starts_open=is_open)
        yield from _calls(key, 2, thread)


def _place_of(thread: Thread) -> StackFrame | None:
    return thread.stack[innermost_own(thread.stack)] if thread.stack else None


def _calls(key: tuple[object, ...], depth: int, thread: Thread) -> Iterator[Entry]:
    for index, held in enumerate(thread.holds):
        yield Entry((*key, "lock", index), depth, "lock", f"holds {held.lock}", where=held.where)
    for index, (frame, run) in enumerate(itertools.groupby(thread.stack)):
        times, kind = len([*run]), "library" if frame.library else "call"
        tag = f"{times:,} times" if times > 1 else "awaits" if frame.awaiting else ""
        yield Entry((*key, index), depth, kind, frame.function, tag=tag, where=frame)
    if thread.omitted:
        rest = f"and {wording.counted(thread.omitted, 'outer call')}"
        yield Entry((*key, "rest"), depth, "library", rest)


def _scene(scene: Sequence[Node]) -> Iterator[Entry]:
    """The properties of a node that has children are folded apart, so that the tree can be read."""
    for index, (path, node) in enumerate(zip(node_paths(scene), scene, strict=True)):
        key, depth = ("node", path), node.depth + 1
        is_parent = index + 1 < len(scene) and scene[index + 1].depth > node.depth
        is_open = is_parent and node.depth < _OPEN_LEVELS
        yield Entry(key, depth, "node", node.name, node.type, "", _script_of(node), is_open)
        if is_parent and node.properties:
            depth += 1
            count = f"{len(node.properties):,}"
            yield Entry((*key, "properties"), depth, "library", "properties", tag=count)
        for at, each in enumerate(node.properties or ()):
            yield Entry((*key, at), depth + 1, "value", each.name, each.value)


def _script_of(node: Node) -> StackFrame | None:
    return StackFrame(function="", path=node.script, line=1, language="") if node.script else None


def _changes(title: str, changes: Iterable[Change]) -> Iterator[Entry]:
    for index, change in enumerate(changes):
        key, item = (title, index, change.name), change.after or change.before
        where = _place_of(item) if isinstance(item, Thread) else None
        yield Entry(key, 1, change.how, change.name, change.text, where=where)
        if isinstance(item, Thread) and change.how == "changed":
            for side, thread in ("before", change.before), ("after", change.after):
                state = wording.state(thread)
                yield Entry((*key, side), 2, "folder", side, state, starts_open=True)
                yield from _calls((*key, side), 3, thread)
        elif isinstance(item, Thread):
            yield from _calls(key, 2, item)
        elif isinstance(item, Node) and change.how == "changed":
            yield from _property_changes(key, change.before, change.after)


def _property_changes(key: tuple[object, ...], old: Node, new: Node) -> Iterator[Entry]:
    """They seldom fit the node's own row."""
    if old.properties is None or new.properties is None:
        return
    was, now = ({it.name: it.value for it in each.properties or ()} for each in (old, new))
    for name in was | now:
        if was.get(name) != now.get(name):
            text = f"{was.get(name, '(none)')} -> {now.get(name, '(none)')}"
            yield Entry((*key, name), 2, "value", name, text)
