"""Reading the graph: which waits can never end, and why. It runs beside the program's threads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from scriptdbg.analysis.locks.model import Actor, Hold, Waiting, WaitKind

_MAX_CHAIN = 1000


class Blocked(NamedTuple):
    """A thread's wait, and its edges."""

    actor: Actor
    waiting: Waiting
    hold: Hold | None
    """That of the lock that it wants."""
    blockers: tuple[int, ...]
    needs_all: bool = True

    @classmethod
    def of(cls, actor: Actor, waiting: Waiting) -> Blocked:
        if waiting.lock is None:
            # A task may begin or end meanwhile, and then the weaker claim is the safe one.
            needed_all, blockers = waiting.needs_all, tuple(waiting.threads())
            return cls(actor, waiting, None, blockers, needed_all and waiting.needs_all)
        hold = waiting.lock.hold
        return cls(actor, waiting, hold, () if hold is None else (hold.actor.number,))

    @property
    def doubt(self) -> str | None:
        return self.waiting.doubt or (self.hold.doubt if self.hold else None)

    @property
    def key(self) -> tuple[int, float]:
        """It stays the same when the thread wakes in vain."""
        return self.actor.id, self.waiting.since

    def continues(self, earlier: Blocked) -> bool:
        """Whether its thread has run none of the program since."""
        return self == earlier or (self.waiting.polled_at is not None and self.key == earlier.key)


Survey = Mapping[int, Blocked]
"""By thread number."""


def survey(actors: Iterable[Actor]) -> dict[int, Blocked]:
    """The waits that lasted from before any edge was read until after all were. Those edges were
    therefore all there at one moment."""
    waits = [(actor, waiting) for actor in actors if (waiting := actor.waiting) is not None]
    found = [Blocked.of(*each) for each in waits]
    return {each.actor.number: each for each in found if each.actor.waiting is each.waiting}


def may_be_hung(actor: Actor, actors: Mapping[int, Actor]) -> bool:
    """A quick look from a wait that has just begun, for a way back to it or to an ended holder."""
    chain, seen = [actor], {actor.number}
    for waiter in chain:
        waiting = waiter.waiting
        if waiting is None or waiting.is_timed or (edge := Blocked.of(waiter, waiting)).doubt:
            continue
        if actor.number in edge.blockers or (edge.hold is not None and edge.hold.actor.has_ended):
            return True
        for number in edge.blockers:
            if number not in seen and len(seen) < _MAX_CHAIN and (other := actors.get(number)):
                seen.add(number)
                chain.append(other)
    return False


def cycles(blocked: Survey) -> Iterator[list[Blocked]]:
    """Cycles that no thread outside them can break. They share no thread, and each begins with its
    lowest number. In each, a thread waits for the next."""
    waiters = _waiters(blocked)
    stuck = dict(blocked)

    def is_stuck(each: Blocked) -> bool:
        test = any if each.needs_all else all
        return bool(each.blockers) and test(number in stuck for number in each.blockers)

    def drop(numbers: list[int]) -> None:
        """With all that only they held up."""
        while numbers:
            if stuck.pop(number := numbers.pop(), None):
                numbers += [n for n in waiters[number] if n in stuck and not is_stuck(stuck[n])]

    drop([number for number, each in blocked.items() if not is_stuck(each)])
    while stuck:
        path: dict[int, None] = {}
        number = min(stuck)
        while number not in path:
            path[number] = None
            number = min(each for each in stuck[number].blockers if each in stuck)
        ring = list(path)[list(path).index(number) :]
        first = ring.index(min(ring))
        yield [stuck[each] for each in ring[first:] + ring[:first]]
        drop(ring)


def accomplices(blocked: Survey, ring: Iterable[Blocked]) -> list[Blocked]:
    """Those outside a cycle that could have broken it: the other workers of a starved pool."""
    members = {each.actor.number: each for each in ring}
    numbers = {n for each in members.values() if not each.needs_all for n in each.blockers}
    return [blocked[number] for number in sorted(numbers - members.keys())]


def abandoned(blocked: Survey) -> dict[Hold, list[Blocked]]:
    """The holds that seem to have been forgotten, with those who wait for them."""
    found: dict[Hold, list[Blocked]] = {}
    for each in blocked.values():
        hold = each.hold
        if hold is None or not (hold.actor.has_ended or hold.is_stranded or is_idle(hold.actor)):
            continue
        if hold.lock.hold is hold:  # Or else it let go after the survey, and only then ended.
            found.setdefault(hold, []).append(each)
    return found


def is_idle(actor: Actor) -> bool:
    waiting = actor.waiting
    return waiting is not None and waiting.kind is WaitKind.IDLE


def behind(blocked: Survey, front: Iterable[Blocked]) -> list[Blocked]:
    """The others that wait for these, directly or not."""
    waiters = _waiters(blocked)
    line = [each.actor.number for each in front]
    seen, first = set(line), len(line)
    for number in line:
        for waiter in waiters[number]:
            if waiter not in seen:
                seen.add(waiter)
                line.append(waiter)
    return [blocked[number] for number in sorted(line[first:])]


def _waiters(blocked: Survey) -> dict[int, list[int]]:
    waiters = defaultdict(list)
    for number, each in blocked.items():
        for blocker in each.blockers:
            waiters[blocker].append(number)
    return waiters
