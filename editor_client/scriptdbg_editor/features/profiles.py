"""A profile as a table, and as a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, get_args

from scriptdbg_editor.files import save
from scriptdbg_protocol.call_trees import roots_of, walk
from scriptdbg_protocol.profiling import Profile, ThreadProfile
from scriptdbg_protocol.speedscope import speedscope_file

Column = Literal["own", "total", "waiting", "calls", "name"]
COLUMNS: tuple[Column, ...] = get_args(Column)


@dataclass(slots=True)
class Row:
    """Times are in nanoseconds. `own` and `waiting` were spent in it and in nothing below it, and
    `total` has them and all below. `thread` and `thread_name` are None in a sum over threads."""

    kind: Literal["section", "function"]
    name: str
    path: str | None
    line: int | None
    thread: int | None = None
    thread_name: str | None = None
    calls: int = 0
    own: int = 0
    total: int = 0
    waiting: int = 0
    anchor: str | None = None


def rows(
    profile: Profile, *, thread: int | None = None, by_thread: bool = False, sort: Column = "own"
) -> list[Row]:
    """A row for each section and function: summed over all threads, or of the one whose tag is
    `thread`, or apart for each thread. Names go from A to Z, and numbers from the greatest."""
    threads = [each for each in profile.threads if thread in (None, each.thread)]
    if by_thread or thread is not None:
        found = [row for each in threads for row in _sum(profile, [each], each.thread, each.name)]
    else:
        found = _sum(profile, threads)
    found.sort(key=lambda row: row.name.casefold())
    return found if sort == "name" else sorted(found, key=attrgetter(sort), reverse=True)


def save_speedscope(profile: Profile, name: str, program: str = "scriptdbg") -> str:
    """Write the file whole or not at all, and give its full path. Raises RequestError."""
    return save(name, speedscope_file(profile, program))


def _sum(
    profile: Profile,
    threads: Iterable[ThreadProfile],
    tag: int | None = None,
    thread_name: str | None = None,
) -> list[Row]:
    found: dict[int, Row] = {}
    depths = Counter[int]()
    for thread in threads:
        for is_entering, node in walk(roots_of(thread, profile)):
            depths[node.what] += 1 if is_entering else -1
            if is_entering:
                continue
            if (row := found.get(node.what)) is None:
                it = profile.profiled[node.what]
                row = found[node.what] = Row(it.kind, it.name, it.path, it.line, tag, thread_name)
                row.anchor = it.anchor
            row.calls += node.calls
            row.own += node.own
            row.waiting += node.waiting
            if not depths[node.what]:  # The total of a recursive call is in the outermost one's.
                row.total += node.total
    return list(found.values())
