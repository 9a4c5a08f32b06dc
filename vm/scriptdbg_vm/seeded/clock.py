"""The time of a seeded run. It is a count of ticks, so that no machine rounds it differently."""

from __future__ import annotations

import time

from scriptdbg_vm.seeded.runner import Runner

TICKS_PER_SECOND = 3_000_000
"""A microsecond and a frame are both whole numbers of these."""
TICKS_PER_FRAME = TICKS_PER_SECOND // 60


class Clock:
    def __init__(self) -> None:
        self.now = 0
        self.sleepers: dict[Runner, int] = {}
        """The threads in a timed wait, and when each ends."""
        self.not_before = 0.0
        """When the wall clock will have caught up, while the run keeps pace with it."""

    def seconds(self) -> float:
        return self.now / TICKS_PER_SECOND

    def earliest(self) -> int:
        return min(self.sleepers.values())

    def advance(self, to: int, *, is_paced: bool) -> list[Runner]:
        """Give those whose time has come, earliest first."""
        passed, self.now = (to - self.now) / TICKS_PER_SECOND, to
        behind = time.monotonic() - TICKS_PER_FRAME / TICKS_PER_SECOND  # It may catch up so far.
        self.not_before = max(self.not_before, behind) + passed if is_paced else 0.0
        due = [runner for runner, ends in self.sleepers.items() if ends <= to]
        return sorted(due, key=self.sleepers.__getitem__)


def to_ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)
