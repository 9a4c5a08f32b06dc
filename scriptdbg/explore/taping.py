"""From a run that failed to its story, and to a tape that fails alike."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from scriptdbg.explore.failures import Failure, Kind
from scriptdbg.explore.rig import Interrupted, Outcome, Rig
from scriptdbg.explore.search import Found, Search
from scriptdbg.explore.shrink import shrink
from scriptdbg.explore.story import Narrator, Stretch
from scriptdbg.explore.strategies import Retracing
from scriptdbg_vm.seeded.runner import Ending
from scriptdbg_vm.tapes.tape import Tape

_GRACE_STEPS = 20_000
"""A program that ends by itself this soon after its failure is taped to that end."""
_CLOSE_STEPS = 100_000
_MAX_HEADLINE = 400


class Case(NamedTuple):
    failure: Failure
    switches: int
    story: Sequence[Stretch]
    tape: Tape


class NotRepeatable(Exception):
    """The same schedule did not fail the same way again."""


def make_case(rig: Rig, search: Search, found: Found) -> Case:
    """An interrupt ends the shrinking, and the rest is still done."""
    is_endless = found.failure.kind is Kind.ENDLESS
    # An attempt that goes on much longer has missed the failure.
    budget = search.short_budget if is_endless else 2 * found.outcome.steps + _GRACE_STEPS
    shrunk = shrink(rig, found.outcome, min(budget, search.budget))
    for outcome in (shrunk,) if shrunk is found.outcome else (shrunk, found.outcome):
        if case := _record_despite_interrupts(rig, outcome, search.budget):
            return case
    raise NotRepeatable


def _record_despite_interrupts(rig: Rig, outcome: Outcome, budget: int) -> Case | None:
    while True:
        rig.is_interrupted = False
        with suppress(Interrupted):
            return _record(rig, outcome, budget)


def _record(rig: Rig, outcome: Outcome, budget: int) -> Case | None:
    """In a program of its own, as a replay will be."""
    narrator = Narrator(outcome.departures, is_close=outcome.steps <= _CLOSE_STEPS)
    rig.renew()
    told = rig.run(outcome.seed, narrator, budget, _GRACE_STEPS, narrator.conclude)
    if (failure := told.failure) is None or not failure.is_same_as(outcome.failure):
        return None
    # After a race `run` exits 3 whatever the program's own code is.
    is_cut = rig.program.scheduler.ending is Ending.CUT or rig.referee.has_raced
    is_cut |= told.exit_code % 256 == 0
    if is_cut and failure.kind is not Kind.ENDLESS:
        rig.renew()
        rig.run(outcome.seed, Retracing(outcome.departures), budget)
    exit_code = failure.exit_code if is_cut else told.exit_code
    headline = failure.headline[:_MAX_HEADLINE]
    end = rig.program.take.end_here(exit_code, is_cut=is_cut, failure=headline)
    return Case(failure, told.switches, narrator.stretches(), rig.program.tape(end))
