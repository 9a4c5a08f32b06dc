"""What a program calls for each section. These are closures that spell out the usual case, since
each further call or attribute would be a tenth of their cost. `sections` has the other cases."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol

from scriptdbg.instruments.events import checked_name
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.profiler import sections
from scriptdbg.instruments.profiler.paths import MAX_PATHS
from scriptdbg.instruments.profiler.sections import Report

if TYPE_CHECKING:
    from scriptdbg.instruments.profiler import Profiler

_IDLE = {"__enter__": set().clear, "__exit__": "".format}
"""Built-ins that do nothing with what a `with` gives them, and return something false."""


class Begin(Protocol):
    def __call__(self, name: Any, owner: Hashable = None, /) -> None: ...


def blocks(profiler: Profiler, report: Report) -> Callable[[str], AbstractContextManager[object]]:
    """Makes `section`. A name has one block, whose class changes its methods with the switch. A
    `with` looks up both as it begins, so it ends the way that it began."""
    local, clock, paths, modules = profiler.local, profiler.clock, profiler.paths, sys.modules
    known: dict[str, Any] = {}

    def enter(block: Any) -> None:
        recorder = local.recorder
        if "asyncio" in modules:
            sections.follow_task(profiler, recorder)
        stack = recorder.opened
        try:
            path = stack[-1][0].inner[block.name]
        except KeyError:
            path = sections.find_path(paths, recorder, block.name, report)
        now = clock()
        if not recorder.is_fresh:
            recorder.catch_up(now)
        stack.append(opened := (path, now - recorder.lost, recorder.task, block))
        if recorder.shows_sections:
            top = recorder.top
            node = top[1]
            node.own += now - recorder.since
            recorder.since = now
            try:
                node = node.callees[path.subject]
            except KeyError:
                node = recorder.tree.callee(node, path.subject)
            node.calls += 1
            recorder.top = (opened, node, top)

    def leave(block: Any, kind: object, error: object, traceback: object) -> None:
        now = clock()
        recorder = local.recorder
        if "asyncio" in modules:
            sections.follow_task(profiler, recorder)
            now = max(now, recorder.since)
        opened: Any = recorder.opened[-1]
        path, start, _, opener = opened
        item, node, below = recorder.top
        if opener is not block or not recorder.is_fresh:
            return sections.leave_block(recorder, block, has_raised=kind is not None)
        recorder.opened.pop()
        if recorder.shows_sections:
            node.own += now - recorder.since
            recorder.since = now
            if item is opened:
                recorder.top = below
            else:
                recorder.remove(opened)
        if (event := path.event) is not None and recorder.is_timing:
            if profiler.is_heard:
                event.emit((now - recorder.lost - start) * 1000.0)
            else:
                event.last = (now - recorder.lost - start) * 1000.0
        return None

    block_class = type("Section", (), {"__slots__": ("name",), **_IDLE})
    profiler.switch_blocks_with(block_class, _IDLE, {"__enter__": enter, "__exit__": leave})

    def section(name: str) -> AbstractContextManager[object]:
        try:
            return known[name]  # type: ignore[no-any-return]
        except Exception:  # It may not even have a hash.
            pass
        block = block_class()
        try:
            block.name = checked_name(name, "a section's name")
        except Misuse as misuse:
            report(misuse)
            return nullcontext()
        if len(known) < MAX_PATHS:
            known[block.name] = block
        profiler.paths.announce()
        return block  # type: ignore[no-any-return]

    return section


def pair(profiler: Profiler, report: Report, opener: object) -> tuple[Begin, Callable[..., None]]:
    """Makes `begin` and `end`."""
    local, clock, paths, modules = profiler.local, profiler.clock, profiler.paths, sys.modules

    def begin(name: Any, owner: Hashable = None, /) -> None:
        recorder = local.recorder
        if "asyncio" in modules:
            sections.follow_task(profiler, recorder)
        stack = recorder.opened
        try:
            path = stack[-1][0].inner[name]
        except Exception:  # It may not even have a hash.
            path = None
        if path is None:
            path = sections.find_path(paths, recorder, name, report)
        if recorder.is_fresh and not recorder.is_timing:
            stack.append((path, None, owner or recorder.task, opener))
            return
        now = clock()
        if not recorder.is_fresh:
            recorder.catch_up(now)
        start = now - recorder.lost if recorder.is_timing else None
        stack.append(opened := (path, start, owner or recorder.task, opener))
        if recorder.shows_sections:
            top = recorder.top
            node = top[1]
            node.own += now - recorder.since
            recorder.since = now
            try:
                node = node.callees[path.subject]
            except KeyError:
                node = recorder.tree.callee(node, path.subject)
            node.calls += 1
            recorder.top = (opened, node, top)

    def end(name: Any = "") -> None:
        recorder = local.recorder
        if "asyncio" in modules:
            sections.follow_task(profiler, recorder)
        path, start, _, opened_by = opened = recorder.opened[-1]
        is_plain = opened_by is opener and type(name) is str and recorder.is_fresh
        if not is_plain or (name and name != path.name):
            try:
                sections.end(recorder, name, opener, is_lenient=profiler.is_lenient)
            except Misuse as misuse:
                report(misuse)
            return
        recorder.opened.pop()
        if not recorder.is_timing:
            return
        now = clock()
        if recorder.shows_sections:
            item, node, below = recorder.top
            node.own += now - recorder.since
            recorder.since = now
            if item is opened:
                recorder.top = below
            else:
                recorder.remove(opened)
        if start is not None and (event := path.event) is not None:
            if profiler.is_heard:
                event.emit((now - recorder.lost - start) * 1000.0)
            else:
                event.last = (now - recorder.lost - start) * 1000.0

    return begin, end
