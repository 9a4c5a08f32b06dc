"""Cutting a failing schedule down to the switches that the failure needs.

A tape lists departures from the default, each at a position of its own thread, so one can be
deleted and the rest still mean something. Every attempt is recorded afresh, which drops those that
no longer happen. So the result is always a schedule that replays exactly.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from scriptdbg.explore.rig import Interrupted, Outcome, Rig
from scriptdbg.explore.strategies import Retracing
from scriptdbg_vm.tapes.tape import Switch

_MAX_ATTEMPTS = 600
_MIN_ATTEMPTS = 40
_MAX_STEPS = 2_000_000
"""Of all attempts. A clock would make the result depend on the machine."""
_FEW = 12
"""Up to this many departures, the dearer edits are tried too."""

_NEARBY = tuple(itertools.product((0, 1, -1, 2, -2, 3), range(4)))
"""Statements further on, and accesses into them."""

_Schedule = tuple[Switch, ...]


def shrink(rig: Rig, failing: Outcome, budget: int) -> Outcome:
    """If the rig is interrupted, this gives the best so far."""
    assert failing.failure is not None
    best, tried, steps = failing, set[_Schedule](), 0
    edits = _edits(tuple(best.departures))
    with suppress(Interrupted):
        while best.departures and (schedule := next(edits, None)) is not None:
            if len(tried) >= (_MAX_ATTEMPTS if steps < _MAX_STEPS else _MIN_ATTEMPTS):
                break
            if schedule in tried:
                continue
            tried.add(schedule)
            outcome = rig.run(failing.seed, Retracing(schedule), budget)
            steps += outcome.steps
            if failing.failure.is_same_as(outcome.failure) and _cost(outcome) < _cost(best):
                removed = len(best.departures) - len(schedule)
                best, edits = outcome, _edits(tuple(outcome.departures), removed)
    return best


def _cost(outcome: Outcome) -> tuple[bool, int, int]:
    """A failure that needs no departure is the plainest, however often the turn passes in it."""
    departures = len(outcome.departures)
    return departures > 0, outcome.switches + departures, departures


def _edits(schedule: _Schedule, last_size: int = 0) -> Iterator[_Schedule]:
    """Boldest first. `last_size` is that of the last deletion which worked."""
    yield ()
    count = len(schedule)
    if count <= 4 * _FEW:  # Most faults need one switch, in the right place.
        yield from ((each,) for each in reversed(schedule))
    size = min(count // 2, 2 * last_size or count)
    while size:
        yield from (schedule[:at] + schedule[at + size :] for at in range(0, count, size))
        size //= 2
    if count > _FEW:
        return
    for pair in itertools.combinations(range(count), 2):
        yield tuple(each for at, each in enumerate(schedule) if at not in pair)
    yield from _redirections(schedule)
    if count > 1:
        yield from _nudges(schedule)


def _redirections(schedule: Sequence[Switch]) -> Iterator[_Schedule]:
    """A departure may go to a thread that has no part in the failure, and only then on."""
    threads = sorted({number for each in schedule for number in (each.thread, each.to)})
    for at, switch in enumerate(schedule):
        for other in threads:
            changed = (*schedule[:at], switch._replace(to=other))
            yield (*changed, *schedule[at + 2 :])
            yield (*changed, *schedule[at + 1 :])
            yield changed[-1:]


def _nudges(schedule: Sequence[Switch]) -> Iterator[_Schedule]:
    """One departure that comes a little sooner or later may do the work of two."""
    for at, switch in enumerate(schedule):
        for further, offset in _NEARBY:
            moved = switch._replace(statement=switch.statement + further, offset=offset)
            yield (moved,)
            yield (*schedule[:at], moved, *schedule[at + 2 :])
