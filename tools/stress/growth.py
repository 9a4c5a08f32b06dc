"""What a target uses at rest, and how much more counts as growth."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from scriptdbg.core.gil import HAS_GIL

MIB = 1024 * 1024
SLACK_BYTES = (4 if HAS_GIL else 8) * MIB
"""An allocator keeps the pages of its busiest moment. With no GIL each thread has pages of its own,
and they take longer than the warm-up to level off."""
SLACK_BLOCKS = 3000
"""Rings and samples are fuller at some moments than at others."""
WARM_COMMANDS = 20_000
"""Until then caches still fill, and code is still being used for the first time."""
COLD_SLACK_BYTES = 5 * SLACK_BYTES
COLD_SLACK_BLOCKS = 50_000
"""After a shorter warm-up, chance decides how much of the filling is still to come, so all of it
is allowed. It is most for mods with no GIL, where threads copy bytecode: about 40,000 blocks."""


@dataclass(frozen=True)
class Usage:
    resident: int
    blocks: int
    """Python's allocations, after a collection. They show a leak that is too small for pages."""
    threads: int
    pooled: int
    """More threads, which wait for work in pools of a fixed size."""
    descriptors: int
    objects: Counter[str]

    def __str__(self) -> str:
        return (
            f"{self.resident / MIB:.1f} MiB, {self.blocks} blocks, "
            f"{self.threads} threads and {self.pooled} pooled, {self.descriptors} descriptors"
        )

    def growth_since(self, before: Usage, warm_up: int) -> str | None:
        is_warm = warm_up >= WARM_COMMANDS
        resident = before.resident + (SLACK_BYTES if is_warm else COLD_SLACK_BYTES)
        blocks = before.blocks + (SLACK_BLOCKS if is_warm else COLD_SLACK_BLOCKS)
        grown = {
            "memory": self.resident > resident or self.blocks > blocks,
            "threads": self.threads > before.threads,
            "descriptors": self.descriptors > before.descriptors,
        }
        if not any(grown.values()):
            return None
        return (
            f"growth in {' and '.join(name for name in grown if grown[name])}: "
            f"from {before} to {self}. "
            f"New objects: {dict((self.objects - before.objects).most_common(12))}"
        )
