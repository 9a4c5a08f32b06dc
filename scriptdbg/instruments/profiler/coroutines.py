"""Sections that leave their thread while a coroutine is suspended, and come back with it."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg.instruments.profiler.recorder import Opened, Recorder

if TYPE_CHECKING:
    from scriptdbg.instruments.profiler import Profiler


class Away(NamedTuple):
    """A section whose coroutine is suspended. Its clock runs on, but it is in no thread's stack."""

    opened: Opened
    """Its start is on the program's running clock, since it may come back to another thread."""
    resumes_with: Hashable


def take_away(
    profiler: Profiler, recorder: Recorder, sections: list[Opened], resumes_with: Hashable = None
) -> list[Away]:
    for opened in reversed(sections):
        recorder.discard(opened)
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


def follow_task(profiler: Profiler, recorder: Recorder) -> None:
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
