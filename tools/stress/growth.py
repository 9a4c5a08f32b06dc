"""What a target uses at rest, and how much more counts as growth."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

MIB = 1024 * 1024
SLACK_RESIDENT = 4 * MIB
"""An allocator keeps the pages of its busiest moment."""
SLACK_BLOCKS = 3000
"""Caches fill. A full run has about 10,000 threads and 1,500 clients, so one block left behind by
each thread shows, and so does anything that is left of each client."""


@dataclass(frozen=True)
class Usage:
    resident: int
    blocks: int
    """Python's allocations, after a collection. They show a leak that is too small for pages."""
    threads: int
    descriptors: int
    objects: Counter[str]

    def __str__(self) -> str:
        return (
            f"{self.resident / MIB:.1f} MiB, {self.blocks} blocks, "
            f"{self.threads} threads, {self.descriptors} descriptors"
        )

    def growth_since(self, before: Usage) -> str | None:
        grown = {
            "memory": self.resident > before.resident + SLACK_RESIDENT
            or self.blocks > before.blocks + SLACK_BLOCKS,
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
