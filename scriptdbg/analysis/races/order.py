"""Which of a program's moments come before which.

A *strand* is what runs in order: a thread, or one task on a pool's worker. Its life is cut into
*moments* wherever it publishes, and all of its accesses in one moment are alike to other strands.

Vector clocks with an entry for each strand would grow with every task. Here a moment gets its place
only when it is published, at the tip of a *chain*: a row of moments of which each comes before the
next. A strand takes over any idle chain whose tip it already knows, and a job that never publishes
borrows its joiner's. So a clock has about as many entries as there are strands at work at once.

A clock is never changed once it is made, so it is handed around with no copy and no lock.
"""

from __future__ import annotations

import sys
import threading
from typing import NamedTuple, TypeAlias

MAX_CHAINS = 128
"""Beyond this many, a strand takes the chain that has been idle longest, as if it knew its tip.
That can hide a race with so old a moment, and cannot make one up."""

Clock: TypeAlias = dict[int, int]
"""For each chain, how many of its moments are past."""

_NEVER = sys.maxsize


class Who(NamedTuple):
    thread: int
    name: str
    part: str | None = None
    """The work that it does on that thread, as in "task 3"."""


class Moment:
    __slots__ = ("chain", "joint", "time", "who")

    def __init__(self, who: Who | None) -> None:
        self.who = who
        self.chain = -1
        self.time = _NEVER  # Set after `chain`, and read before it.
        self.joint: Moment | None = None
        """If it was the last of its strand, the moment that stands for it."""


def merge(clock: Clock, other: Clock) -> Clock:
    known = clock.get
    news = {chain: time for chain, time in other.items() if time > known(chain, 0)}
    return clock | news if news else clock


class Chains:
    """Those of one program. A chain's tip is changed only by the strand that has it."""

    def __init__(self) -> None:
        self.tips: list[int] = []
        self._idle: dict[int, None] = {}  # An ordered set.
        self._lock = threading.RLock()  # A signal handler may run script under it.

    def take(self, clock: Clock) -> int:
        with self._lock:
            tips, known = self.tips, clock.get
            chain = next((each for each in reversed(self._idle) if known(each) == tips[each]), None)
            if chain is None and self._idle and len(tips) >= MAX_CHAINS:
                chain = next(iter(self._idle))
            if chain is None:
                tips.append(0)
                return len(tips) - 1
            del self._idle[chain]
            return chain

    def give_back(self, chain: int) -> None:
        with self._lock:
            self._idle[chain] = None


class Strand:
    """Only its own thread may call it."""

    __slots__ = ("_chain", "_chains", "_learnt", "clock", "locks", "moment", "who")

    def __init__(self, chains: Chains, who: Who, past: Clock | None = None) -> None:
        self.who = who
        self.clock: Clock = past or {}
        self.moment = Moment(who)
        self.locks: tuple[object, ...] = ()
        """What it holds, in the language's own terms."""
        self._chains = chains
        self._chain: int | None = None
        self._learnt = past

    def publish(self, other: Clock | None = None) -> Clock:
        """Give the clock that another strand must learn to come after this one, and `other`."""
        self.place(self.moment)
        self.moment = Moment(self.who)
        return self.clock if other is None or other is self._learnt else merge(self.clock, other)

    def learn(self, past: Clock) -> None:
        if past is not self._learnt:
            self._learnt = past
            if past is not self.clock:
                self.clock = merge(self.clock, past)

    def place(self, moment: Moment) -> None:
        """Put a moment at the tip of its chain."""
        if (chain := self._chain) is None:
            chain = self._chain = self._chains.take(self.clock)
        tips = self._chains.tips
        tips[chain] = time = tips[chain] + 1
        moment.chain = chain
        moment.time = time
        self.clock = clock = self.clock.copy()
        clock[chain] = time

    def rest(self) -> None:
        """It has ended, or may never go on."""
        chain, self._chain = self._chain, None
        if chain is not None:
            self._chains.give_back(chain)


class Job:
    """Work that one strand starts, that any number of new strands do, and that others wait for."""

    def __init__(self, starter: Strand) -> None:
        self.start = starter.publish()
        self._lock = threading.RLock()  # Guards the two below.
        self._done = self.start
        self._joint: Moment | None = None

    def finished_by(self, strand: Strand) -> None:
        with self._lock:
            self._joint = strand.moment.joint = self._joint or Moment(None)
            if strand.clock is not self.start:
                self._done = merge(strand.clock, self._done)
        strand.rest()

    def joined_by(self, strand: Strand) -> None:
        """A second joiner also comes after what the first had published: that only hides races."""
        with self._lock:
            if (joint := self._joint) is not None:
                self._joint = None
                strand.learn(self._done)
                strand.place(joint)
                self._done = self._done | {joint.chain: joint.time}
            done = self._done
        strand.learn(done)
