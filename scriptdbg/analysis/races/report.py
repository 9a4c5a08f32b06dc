"""A race, in words."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from scriptdbg.analysis.findings import Finding, Holding, Party, place, titled
from scriptdbg.analysis.races.order import Who
from scriptdbg.core.language import Location

MAX_FRAMES = 64
_CALLERS_SHOWN = 5


class Side(NamedTuple):
    """One of the two accesses."""

    who: Who
    does: str
    """Such as "writes score"."""
    stack: tuple[Location, ...]
    holds: tuple[Holding, ...]


def describe(subject: str, first: Side, second: Side, live_threads: Container[int]) -> Finding:
    """`second` is about to happen, on the calling thread."""
    sides = first, second
    tops = sorted((side.stack[0] for side in sides if side.stack), key=Location.position)
    places = " and ".join(dict.fromkeys(map(place, tops))) or place(None)
    lines = [f"Data race on {subject}, at {places}."]
    for side in sides:
        lines += _lines_of(side)
    lines.append(f"  {_why(first, second)}")
    parties = tuple(
        Party(
            side.who.thread,
            side.who.name,
            side.does,
            side.stack,
            side.holds,
            has_ended=side.who.thread not in live_threads,
        )
        for side in sides
    )
    return Finding("race", subject, "\n".join(lines), parties)


def _lines_of(side: Side) -> list[str]:
    who, stack = side.who, side.stack
    name = f"{who.name}, running {who.part}" if who.part else who.name
    held = ", ".join(titled("mutex", each.lock) for each in side.holds) or "no lock"
    where = f"in {_frame(stack[0])}" if stack else "outside any function"
    lines = [f"  Thread {who.thread} ({name}) {side.does} {where}, holding {held}."]
    lines += (f"    called from {_frame(each)}" for each in stack[1 : _CALLERS_SHOWN + 1])
    if len(stack) > _CALLERS_SHOWN + 1:
        lines.append("    and more")
    return lines


def _frame(where: Location) -> str:
    return f"{where.function} at {place(where)}"


def _why(first: Side, second: Side) -> str:
    if names := {each.lock for each in first.holds} & {each.lock for each in second.holds}:
        return f"Each holds its own mutex called {min(names)}. Use the same one for both."
    if first.holds and second.holds:
        return "They hold different mutexes, so either can come first. Use the same one for both."
    if first.who.thread == second.who.thread and first.who.part and second.who.part:
        return "One worker ran both this time, but two could run them at once. Use one mutex."
    return "Nothing orders the two. Hold one mutex around both, or make one wait for the other."
