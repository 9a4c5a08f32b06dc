"""What decides each run of a search, so that any process can make any of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from scriptdbg.explore.rig import Outcome, Rig
from scriptdbg.explore.strategies import Measuring, strategy_for

_SEEDS = 1 << 53
_SEEDS_PER_SEARCH = 1_000_003


class Plan(NamedTuple):
    seed: int
    budget: int
    length: int = 0
    """The contested points of the longest of the first runs."""

    def strategy(self, index: int) -> Measuring:
        return strategy_for(index, self.seed_of(index), self.length)

    def seed_of(self, index: int) -> int:
        return (self.seed * _SEEDS_PER_SEARCH + index) % _SEEDS

    def outcomes(self, rig: Rig, indices: range) -> Iterator[Outcome]:
        for index in indices:
            yield rig.run(self.seed_of(index), self.strategy(index), self.budget)
