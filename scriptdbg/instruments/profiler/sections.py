"""Opening and closing sections, outside the fast lane.

`begin` and `end` are always paired, so that a mistake shows whether or not anything is timed. A
`with` block cannot be wrong, so while nothing is timed it is not even seen. Hence `end` never
closes one, and the two kinds need not nest.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from scriptdbg.instruments.problems import Misuse, checked_text
from scriptdbg.instruments.profiler.coroutines import follow_task, is_in_loop
from scriptdbg.instruments.profiler.paths import NAMELESS
from scriptdbg.instruments.profiler.recorder import Opened, Recorder

if TYPE_CHECKING:
    from scriptdbg.instruments.profiler import Profiler

MAX_OPEN = 4096
_MAX_FORGIVEN = 100

Report = Callable[[Misuse], None]
"""Finds the program's place, and tells of its mistake."""


def settled(profiler: Profiler) -> Recorder:
    """The calling thread's recorder, with all of its open sections in `opened`."""
    recorder = profiler.local.recorder
    recorder.spill()
    if recorder.task is not None or is_in_loop():
        follow_task(profiler, recorder)
    return recorder


def begin(
    profiler: Profiler,
    name: object,
    opener: object,
    report: Report,
    *,
    owner: Hashable = None,
    may_use_lane: bool = False,
    by_mod: bool = False,
) -> None:
    """Only an `end` or a `leave_block` with the same `opener` closes it."""
    recorder = profiler.local.recorder
    recorder.has_seen_asyncio = "asyncio" in sys.modules
    if not (may_use_lane and recorder.in_lane) or is_in_loop():
        settled(profiler).advance(recorder.clock())
    if len(recorder.opened) > MAX_OPEN:
        last = settled(profiler).opened[-1][0].name
        cut_short(recorder, recorder.opened[1:])
        report(Misuse(f"{MAX_OPEN:,} sections are open, up to {last!r}: a begin has no end"))
    outer = recorder.lane.path if recorder.lane.outer else recorder.opened[-1][0]
    try:
        path = profiler.paths.within(outer, name, by_mod)
    except Misuse as misuse:
        report(misuse)
        path = profiler.paths.nameless(outer)
    if not (may_use_lane and recorder.is_fresh and recorder.open_in_lane(path, opener)):
        recorder.spill()
        recorder.advance(now := recorder.clock())
        recorder.open((path, recorder.running_at(now), owner or recorder.task, opener), now)


def end(profiler: Profiler, name: object, opener: object, report: Report) -> None:
    recorder = settled(profiler)
    path, _, _, opened_by = top = recorder.opened[-1]
    if opened_by is opener and type(name) is str and name in ("", path.name):
        _close(recorder, top)
        return
    try:
        _end_out_of_order(recorder, name, opener, is_lenient=profiler.is_lenient)
    except Misuse as misuse:
        report(misuse)


def _end_out_of_order(
    recorder: Recorder, given: object, opener: object, *, is_lenient: bool
) -> None:
    """Raises `Misuse`, but only after making the best of it."""
    begun = [each for each in recorder.opened if each[3] is opener]
    if begun and begun[-1][0].name == NAMELESS:
        recorder.discard(begun[-1])
        return
    try:
        name = checked_text(given, "a section's name")
    except Misuse:
        cut_short(recorder, begun[-1:])
        raise
    named = [index for index, each in enumerate(begun) if name in ("", each[0].name)]
    if named:
        skipped = begun[named[-1] + 1 :]
        cut_short(recorder, skipped)
        _close(recorder, begun[named[-1]])
        if skipped and not is_lenient:
            raise Misuse(f"the section {name!r} ends while {skipped[-1][0].name!r} is still open")
    elif name in recorder.forgiven or (recorder.forgiven and not name):
        recorder.forgiven.discard(name or min(recorder.forgiven))
    elif begun and not is_lenient:  # It is likely a slip, which must not leak a section.
        cut_short(recorder, begun[-1:])
        raise Misuse(f"end({name!r}) does not match begin({begun[-1][0].name!r})")
    elif not is_lenient:
        raise Misuse(f"end({repr(name) if name else ''}) has no begin on this thread")


def leave_block(profiler: Profiler, block: object, has_raised: bool) -> None:
    recorder = settled(profiler)
    stack = recorder.opened
    for index in range(len(stack) - 1, 0, -1):
        if (opened := stack[index])[3] is block:
            if has_raised:  # Past the `end` of any that began within it.
                cut_short(recorder, [each for each in stack[index:] if each[3] is None])
            _close(recorder, opened)
            return


def cut_short(recorder: Recorder, sections: list[Opened]) -> None:
    """They will hardly be ended. If one is after all, that is no mistake."""
    for opened in reversed(sections):
        recorder.discard(opened)
        if len(recorder.forgiven) < _MAX_FORGIVEN:
            recorder.forgiven.add(opened[0].name)


def _close(recorder: Recorder, opened: Opened) -> None:
    path, start = opened[:2]
    finish = recorder.running_at(recorder.discard(opened))
    if start is not None and finish is not None and path.event:
        path.event.emit(max(finish - start, 0.0) * 1000)
