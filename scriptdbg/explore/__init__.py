"""Searching a GDScript program's schedules for one that fails, and making a tape of it.

A `Rig` runs the program under a strategy, and its `Referee` says how that went. `search` tries
strategies, here and in `workers`. `shrink` drops what the failure does not need, and `taping` runs
what is left once more, for its story and its tape. No step depends on a clock or on the cores.
"""

from __future__ import annotations

import time
from pathlib import Path

from scriptdbg.explore.rig import Rig, Subject
from scriptdbg.explore.search import Search

__all__ = ["schedules_per_second"]


def schedules_per_second(file: Path, runs: int = 1000, *, races: bool = False) -> float:
    """The speed of a search on one core. The program must pass, or the search would end early."""
    search = Search(Rig(Subject(file, races=races)), runs)
    began = time.perf_counter()
    if found := search.run():
        raise ValueError(f"{file} fails in run {found.number}: {found.failure.headline}")
    return runs / (time.perf_counter() - began)
