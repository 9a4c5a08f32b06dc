"""Opening and closing sections, outside the fast lane.

`begin` and `end` are always paired, so that a mistake shows whether or not anything is timed. A
`with` block cannot be wrong, so while nothing is timed it is not even seen. Hence `end` never
closes one, and the two kinds need not nest.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg.instruments.problems import Misuse, checked_text
from scriptdbg.instruments.profiler.paths import NAMELESS
from scriptdbg.instruments.profiler.recorder import Opened, Recorder

if TYPE_CHECKING:
    from scriptdbg.instruments.profiler import Profiler

MAX_OPEN = 4096
_MAX_FORGIVEN = 100

Report = Callable[[Misuse], None]
"""Finds the program's place, and tells of its mistake."""


class Away(NamedTuple):
    """A section whose coroutine is suspended. Its clock runs on, but it is in no thread's stack."""

    opened: Opened
    """Its start is on the program's running clock, since it may come back to another thread."""
    resumes_with: Hashable


def settled(profiler: Profiler) -> Recorder:
    """The calling thread's recorder, with all of its open sections in `opened`."""
    recorder = profiler.local.recorder
    recorder.spill()
    if recorder.task is not None or is_in_loop():
        _follow_task(profiler, recorder)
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
        _discard(recorder, begun[-1])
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
        _discard(recorder, opened)
        if len(recorder.forgiven) < _MAX_FORGIVEN:
            recorder.forgiven.add(opened[0].name)


def _close(recorder: Recorder, opened: Opened) -> None:
    path, start = opened[:2]
    finish = recorder.running_at(_discard(recorder, opened))
    if start is not None and finish is not None and path.event:
        path.event.emit(max(finish - start, 0.0) * 1000)


def _discard(recorder: Recorder, opened: Opened) -> float:
    """Take it out, wherever it is in the stacks, and give the time."""
    recorder.advance(now := recorder.clock())
    if recorder.shows_sections:  # First, so that after an interrupt it can be found again.
        recorder.remove(opened)
    stack = recorder.opened
    for index in range(len(stack) - 1, 0, -1):
        if stack[index] is opened:
            del stack[index]
            break
    return now


# Coroutines


def take_away(
    profiler: Profiler, recorder: Recorder, sections: list[Opened], resumes_with: Hashable = None
) -> list[Away]:
    for opened in reversed(sections):
        _discard(recorder, opened)
    now = recorder.clock()
    shift = profiler.pace.read(now).running - (now - recorder.lost)
    return [Away(_shifted(each, shift), resumes_with) for each in sections]


def bring_back(profiler: Profiler, recorder: Recorder, sections: list[Away]) -> None:
    recorder.spill()
    recorder.advance(now := recorder.clock())
    shift = now - recorder.lost - profiler.pace.read(now).running
    for away in sections:
        recorder.opened.append(opened := _shifted(away.opened, shift))
        if recorder.shows_sections:
            recorder.push(opened)


def _shifted(opened: Opened, seconds: float) -> Opened:
    path, start, owner, block = opened
    return path, None if start is None else start + seconds, owner, block


def is_in_loop() -> bool:
    """Whether this thread is running asyncio, which is not ours to import."""
    try:
        return "asyncio" in sys.modules and sys.modules["asyncio"]._get_running_loop() is not None
    except (KeyError, AttributeError):  # It is being imported, or is not the real one.
        return False


def _current_task() -> weakref.ref[object] | None:
    task = sys.modules["asyncio"].current_task() if is_in_loop() else None
    return None if task is None else weakref.ref(task)


def _follow_task(profiler: Profiler, recorder: Recorder) -> None:
    """Each task has its own sections. Nothing tells of a switch, so it is seen at the next use."""
    task = _current_task()
    if task is not recorder.task:
        _leave_task(profiler, recorder, recorder.opened)
        recorder.task = task
    if recorder.away and task is not None and (away := recorder.away.pop(task(), None)):
        bring_back(profiler, recorder, away)


def suspend(profiler: Profiler, recorder: Recorder, key: Hashable) -> None:
    """The call on top awaits, so the sections above it go with it."""
    above: list[Opened] = []
    for level in recorder.levels():
        if type(level[0]) is not tuple:
            break
        above.insert(0, level[0])
    _leave_task(profiler, recorder, above, key)


def resume(profiler: Profiler, recorder: Recorder, key: Hashable) -> None:
    task = _current_task()
    away = recorder.away.get(task(), []) if task else []
    if own := [each for each in away if each.resumes_with == key]:
        away[:] = [each for each in away if each.resumes_with != key]
        if task is not recorder.task:
            _leave_task(profiler, recorder, recorder.opened)
            recorder.task = task
        bring_back(profiler, recorder, own)


def _leave_task(
    profiler: Profiler, recorder: Recorder, among: list[Opened], resumes_with: Hashable = None
) -> None:
    reference = recorder.task
    if reference is not None and (own := [each for each in among if each[2] is reference]):
        away = take_away(profiler, recorder, own, resumes_with)
        if (task := reference()) is not None:
            if recorder.away is None:
                recorder.away = weakref.WeakKeyDictionary()
            recorder.away.setdefault(task, [])[:0] = away
