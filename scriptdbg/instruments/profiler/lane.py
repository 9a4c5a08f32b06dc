"""The fast lane, for sections that simply nest.

A section may cost only twenty empty calls, and two looks at the clock and the thread take half of
that. So while nothing else goes on, the open sections are just a pointer into a tree of `Spot`s,
which have all else looked up. Any other event first *spills* them into the recorder's stacks.
"""

from __future__ import annotations

from typing import Any

from scriptdbg.instruments.profiler.paths import Path
from scriptdbg.instruments.profiler.tree import Node

MAX_SPOTS = 2000
"""For each thread. Then they are made anew."""


class Spot:
    """One section in one place, on one thread. A *base* stands for all that is below the lane."""

    __slots__ = ("begun", "blocks", "event", "node", "opener", "outer", "path", "start")

    def __init__(self, path: Path, node: Node, outer: Spot | None, opener: object) -> None:
        self.path = path
        self.event: Any = path.event
        """Only a base may have none."""
        self.node = node
        self.outer: Any = outer
        self.opener = opener
        self.start = 0.0
        """When it was last opened, if it is timed."""
        self.blocks: dict[object, Spot] = {}
        """The spots within it that a `with` opens, by name."""
        self.begun: dict[object, Spot] = {}
        """And those that `begin` opens."""

    def open_spots(self) -> list[Spot]:
        """From the base, which is left out, up to this one."""
        spots, spot = [], self
        while spot.outer is not None:
            spots.append(spot)
            spot = spot.outer
        return spots[::-1]
