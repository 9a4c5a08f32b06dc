"""The cycle in a finding, as the threads and locks that one meets on the way around it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from scriptdbg_protocol.findings import Holding, Party


class Link(NamedTuple):
    """A thread, and what it waits for. The next link's thread has that."""

    party: Party
    holding: Holding | None
    """None if it waits for that thread itself, as in a join."""


def cycle_of(parties: Sequence[Party]) -> list[Link]:
    """Empty if they form none. A thread that only waits behind a cycle is no part of it."""
    by_tid = {each.tid: each for each in parties}
    done: set[bytes] = set()
    for first in parties:
        path: list[Party] = []
        party: Party | None = first
        while party is not None and party.tid not in done:
            done.add(party.tid)
            path.append(party)
            party = by_tid.get(party.waits_for or b"")
        if party is not None and party in path:
            ring = path[path.index(party) :]
            return [_link(each, ring[(n + 1) % len(ring)]) for n, each in enumerate(ring)]
    return []


def _link(waiter: Party, holder: Party) -> Link:
    """A resource may be named with its kind, as in `mutex door`."""
    wanted = waiter.resource or ""
    exact = [each for each in holder.holds if each.lock == wanted]
    loose = [each for each in holder.holds if wanted.endswith(f" {each.lock}")]
    return Link(waiter, next(iter(exact + loose), None))
