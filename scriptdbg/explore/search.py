"""The search: runs in order, until one fails. Workers change only how soon the answer comes."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import NamedTuple

from scriptdbg.explore import workers
from scriptdbg.explore.failures import Failure, Kind
from scriptdbg.explore.plan import Plan
from scriptdbg.explore.rig import Interrupted, Outcome, Rig

DEFAULT_RUNS = 1000
DEFAULT_BUDGET = 500_000
MAX_CUT_OFFS = 30
"""Then it is taken that the program never ends."""

_PILOT_RUNS = 5
_SHORT_BUDGET_SHARE = 50
_ALONE_SECONDS = 0.25
_WORTH_WORKERS_SECONDS = 1.0


class Found(NamedTuple):
    number: int
    """That of the run, from 1."""
    outcome: Outcome
    failure: Failure


class Search:
    def __init__(
        self,
        rig: Rig,
        runs: int = DEFAULT_RUNS,
        *,
        seed: int = 0,
        budget: int = DEFAULT_BUDGET,
        jobs: int = 1,
    ) -> None:
        self.runs = runs
        self.budget = budget
        self.done = 0
        self.cut_offs = 0
        self.had_threads = False
        self.exit_codes: Counter[int] = Counter()
        """Of the runs that passed."""
        self._rig = rig
        self._jobs = jobs
        self._plan = Plan(seed, budget)
        self._longest = 0  # In steps, of the runs that passed.

    @property
    def short_budget(self) -> int:
        """That of the runs after the first cut-off, which are only for finding something worse."""
        return min(self.budget, max(self.budget // _SHORT_BUDGET_SHARE, 2 * self._longest, 1))

    def run(self, on_progress: Callable[[int], None] = lambda done: None) -> Found | None:
        """Give the first run that fails, or else the first that was cut off.

        If the rig is interrupted, that is of the runs so far."""
        found = None
        with suppress(Interrupted):
            while self.done < self.runs and self.cut_offs < MAX_CUT_OFFS:
                with closing(self._outcomes()) as outcomes:
                    for outcome in outcomes:
                        self._count(outcome)
                        on_progress(self.done)
                        if (failure := outcome.failure) is None:
                            continue
                        if failure.kind is not Kind.ENDLESS:
                            return Found(self.done, outcome, failure)
                        self.cut_offs += 1
                        if found is None:
                            found = Found(self.done, outcome, failure)
                            self._plan = self._plan._replace(budget=self.short_budget)
                        if self.cut_offs in (1, MAX_CUT_OFFS):
                            break
        return found

    def _count(self, outcome: Outcome) -> None:
        self.done += 1
        self.had_threads |= outcome.had_threads
        if outcome.failure is None:
            self.exit_codes[outcome.exit_code] += 1
            self._longest = max(self._longest, outcome.steps)

    def _outcomes(self) -> Generator[Outcome]:
        """From the next run on. It may stop short, and is then called again."""
        if self.done < _PILOT_RUNS:
            yield self._pilot()
            return
        began, first = time.monotonic(), self.done
        for outcome in self._plan.outcomes(self._rig, range(first, self.runs)):
            yield outcome
            seconds = time.monotonic() - began
            pace, left = seconds / (self.done - first), self._runs_left()
            if self._jobs > 1 and seconds > _ALONE_SECONDS and pace * left > _WORTH_WORKERS_SECONDS:
                indices, jobs = range(self.done, self.runs), min(self._jobs, left)
                yield from workers.outcomes(self._rig, self._plan, indices, jobs, pace)
                return

    def _runs_left(self) -> int:
        """A guess, once some are cut off."""
        left = self.runs - self.done
        if self.cut_offs:
            return min(left, (MAX_CUT_OFFS - self.cut_offs) * self.done // self.cut_offs)
        return left

    def _pilot(self) -> Outcome:
        """One of the first runs, which measure the program for the rest."""
        plan, index = self._plan, self.done
        strategy = plan.strategy(index)
        outcome = self._rig.run(plan.seed_of(index), strategy, plan.budget)
        length = strategy.contested
        if outcome.failure is not None:  # It was cut off, and later runs will be sooner.
            length = length * min(self.short_budget, plan.budget) // plan.budget
        self._plan = plan._replace(length=max(plan.length, length))
        return outcome
