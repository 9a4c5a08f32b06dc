"""Opening and closing sections, when it is not simply a push or a pop.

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
from scriptdbg.instruments.profiler.paths import NAMELESS, Path, Paths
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


def close(recorder: Recorder, opened: Opened, now: float) -> None:
    """End it in good order, wherever it is in the stack."""
    discard(recorder, opened, now)
    path, start = opened[:2]
    if start is not None and path.event and recorder.is_timing:
        path.event.emit(max(now - recorder.lost - start, 0.0) * 1000)


def discard(recorder: Recorder, opened: Opened, now: float) -> None:
    recorder.catch_up(now)
    stack = recorder.opened
    for index in range(len(stack) - 1, 0, -1):
        if stack[index] is opened:
            del stack[index]
            break
    if recorder.shows_sections:
        recorder.remove(opened)


def cut_short(recorder: Recorder, sections: list[Opened], now: float) -> None:
    """They will hardly be ended. If one is after all, that is no mistake."""
    for opened in reversed(sections):
        discard(recorder, opened, now)
        if len(recorder.forgiven) < _MAX_FORGIVEN:
            recorder.forgiven.add(opened[0].name)


def end(recorder: Recorder, given: object, opener: object, *, is_lenient: bool) -> None:
    """Raises `Misuse`, but only after making the best of it."""
    now = recorder.clock()
    begun = [each for each in recorder.opened if each[3] is opener]
    if begun and begun[-1][0].name == NAMELESS:
        discard(recorder, begun[-1], now)
        return
    try:
        name = checked_text(given, "a section's name")
    except Misuse:
        cut_short(recorder, begun[-1:], now)
        raise
    named = [index for index, each in enumerate(begun) if name in ("", each[0].name)]
    if named:
        skipped = begun[named[-1] + 1 :]
        cut_short(recorder, skipped, now)
        close(recorder, begun[named[-1]], now)
        if skipped and not is_lenient:
            raise Misuse(f"the section {name!r} ends while {skipped[-1][0].name!r} is still open")
    elif name in recorder.forgiven or (recorder.forgiven and not name):
        recorder.forgiven.discard(name or min(recorder.forgiven))
    elif begun and not is_lenient:  # It is likely a slip, which must not leak a section.
        cut_short(recorder, begun[-1:], now)
        raise Misuse(f"end({name!r}) does not match begin({begun[-1][0].name!r})")
    elif not is_lenient:
        raise Misuse(f"end({repr(name) if name else ''}) has no begin on this thread")


def leave_block(recorder: Recorder, block: object, has_raised: bool) -> None:
    now, stack = recorder.clock(), recorder.opened
    for index in range(len(stack) - 1, 0, -1):
        if (opened := stack[index])[3] is block:
            if has_raised:  # Past the `end` of any that began within it.
                cut_short(recorder, [each for each in stack[index:] if each[3] is None], now)
            close(recorder, opened, now)
            return


def find_path(paths: Paths, recorder: Recorder, name: object, report: Report) -> Path:
    """For a section that is about to open, in a place where it has not been before."""
    stack = recorder.opened
    if len(stack) > MAX_OPEN:
        last = stack[-1][0].name
        cut_short(recorder, stack[1:], recorder.clock())
        report(Misuse(f"{MAX_OPEN:,} sections are open, up to {last!r}: a begin has no end"))
    try:
        return paths.within(stack[-1][0], name)
    except Misuse as misuse:
        report(misuse)
        return paths.nameless(stack[-1][0])


# Coroutines


def take_away(
    profiler: Profiler, recorder: Recorder, sections: list[Opened], resumes_with: Hashable = None
) -> list[Away]:
    now = recorder.clock()
    for opened in reversed(sections):
        discard(recorder, opened, now)
    shift = profiler.pace.read(now).running - (now - recorder.lost)
    return [Away(_shifted(each, shift), resumes_with) for each in sections]


def bring_back(profiler: Profiler, recorder: Recorder, sections: list[Away]) -> None:
    recorder.catch_up(now := recorder.clock())
    shift = now - recorder.lost - profiler.pace.read(now).running
    for away in sections:
        recorder.opened.append(opened := _shifted(away.opened, shift))
        if recorder.shows_sections:
            recorder.push(opened)


def _shifted(opened: Opened, seconds: float) -> Opened:
    path, start, owner, block = opened
    return path, None if start is None else start + seconds, owner, block


def current_task() -> weakref.ref[object] | None:
    """asyncio's, if the program has imported that and this thread is in one."""
    try:
        asyncio = sys.modules["asyncio"]
        task = (loop := asyncio._get_running_loop()) and asyncio.current_task(loop)
        return None if task is None else weakref.ref(task)
    except (KeyError, AttributeError, TypeError):  # It is being imported, or is not the real one.
        return None


def follow_task(profiler: Profiler, recorder: Recorder) -> None:
    """Each task has its own sections. Nothing tells of a switch, so it is seen at the next use."""
    task = current_task()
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
    task = current_task()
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
