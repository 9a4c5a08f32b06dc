"""Deciding what to report, whom to stop and when to end the program."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg.analysis.findings import EXIT_CODE, Finding, Findings
from scriptdbg.analysis.locks import hangs
from scriptdbg.analysis.locks.dump import LongWaits
from scriptdbg.analysis.locks.hangs import Blocked, Survey
from scriptdbg.analysis.locks.model import Hold, WaitKind
from scriptdbg.analysis.locks.wording import Explainer
from scriptdbg.core.actions import Announcement, Notice
from scriptdbg.core.ending import flush_output
from scriptdbg.core.reading import copy_stacks
from scriptdbg.core.state import MAIN
from scriptdbg.core.stderr import say

if TYPE_CHECKING:
    from scriptdbg.analysis.locks.graph import LockGraph

LOOK_SECONDS = 0.25
CONFIRM_SECONDS = 0.1
"""How long the very same waits must last to be a stall."""
DOUBT_SECONDS = 1.0
"""How long what may yet pass must last to be worth a word."""
MIN_LOOK_SECONDS = 0.01

FAREWELL = f"The program can never go on, so it ends with exit code {EXIT_CODE}."
_STUCK_NOTICE = "no thread can go on"


@dataclass(frozen=True, slots=True)
class Stuck(Announcement):
    """Nothing is stopped, and yet no thread will ever move."""


class _Hang(NamedTuple):
    waiters: Sequence[Blocked]
    """A cycle, or those who want the lock."""
    hold: Hold | None
    """The one that was abandoned."""
    doubt: str | None
    accomplices: Sequence[Blocked] = ()

    @property
    def numbers(self) -> list[int]:
        return [each.actor.number for each in (*self.waiters, *self.accomplices)]

    @property
    def keys(self) -> list[Hashable]:
        """A hang that shares one of these with another is the same, with a few more waiting."""
        return [self.hold] if self.hold else [each.key for each in self.waiters]


class _Stall(NamedTuple):
    doubt: str | None
    seconds: float

    def is_sure(self) -> bool:
        return not self.doubt and self.seconds >= CONFIRM_SECONDS


class Judge:
    """One thread at a time uses it, without the debugger's lock."""

    def __init__(self, graph: LockGraph) -> None:
        self.left_behind: deque[tuple[float, Hold]] = deque()
        """Holds whose thread ended, and when. Any thread may add one."""
        self.stuck_told_after: int | None = None
        """The stop after which clients last heard `Stuck`."""
        self.landed_at = 0.0
        """When the last journey ended."""
        self._graph = graph
        self._debugger = debugger = graph.debugger
        self._findings = debugger.feature(Findings)
        limit = debugger.checks.dump_after
        self._long_waits = None if limit is None else LongWaits(limit)
        self._told: dict[Hashable, Finding] = {}
        """What is certain and still so, by each wait that it is about and by an abandoned hold."""
        self._earlier: dict[Hashable, tuple[int, Finding]] = {}
        """In a run that can go back: by its threads' places, each finding and its era."""
        self._doubted: dict[Hashable, float] = {}
        """When each uncertain hang was first seen."""
        self._still: tuple[Survey, float] = {}, 0.0
        """The waits of a program in which nothing moves, and since when."""

    def look(self, is_last: bool = False) -> float:
        """Give the seconds until the next look."""
        everything = self._survey()
        blocked = _untimed(everything)
        stall = None if is_last else self._stall(blocked)
        is_stalled = stall is not None and stall.is_sure()
        found = self._confirmed(self._hangs(blocked, is_stalled))
        self._forget_what_has_passed()
        standing = [self._tell(each, blocked) for each in found if each.doubt is None]
        self._tell_doubtful([each for each in found if each.doubt], blocked)
        self._tell_left_behind(found, is_last)
        if is_stalled:
            self._conclude(blocked, found, standing)
        elif stall is not None and stall.doubt and stall.seconds >= DOUBT_SECONDS and not found:
            self._report_once("stall", lambda it: it.stall(blocked, stall.doubt), blocked)
        seconds = CONFIRM_SECONDS if stall and stall.seconds < CONFIRM_SECONDS else LOOK_SECONDS
        if self._long_waits is None or is_last:
            return seconds
        self._dump_if_due(self._long_waits, everything)
        return max(min(seconds, self._long_waits.limit / 4), MIN_LOOK_SECONDS)

    def in_place(self, blocked: Blocked) -> Finding:
        """For a program without threads, which no wait for another can survive."""
        self.left_behind = deque(each for each in self.left_behind if each[1] is not blocked.hold)
        explainer, hold = self._explainer([blocked.actor.number]), blocked.hold
        if hold is not None and hold.actor.has_ended:
            finding = explainer.abandoned(hold, [blocked], (), None)
        elif blocked.blockers:
            finding = explainer.deadlock_in_place(blocked)
        else:
            finding = explainer.stall({blocked.actor.number: blocked}, None)
        finding = finding.with_line("Without threads, each runs to its end inside its `start`.")
        return self._report(blocked.key, finding)

    def _survey(self) -> Survey:
        """An evaluation on a thread that waits may release its locks, so that one is left out."""
        blocked = hangs.survey(self._graph.actors.copy().values())
        states = self._debugger.machine.threads
        return {n: it for n, it in blocked.items() if (state := states.get(n)) and not state.errand}

    def _stall(self, blocked: Survey) -> _Stall | None:
        debugger, (before, since) = self._debugger, self._still
        self._still = {}, 0.0
        if MAIN not in blocked or not self._graph.actors.copy().keys() <= blocked.keys():
            return None
        with debugger.lock:
            if debugger.machine.is_stopping():  # The user may be about to set things going.
                return None
            outlook = self._graph.outlook()
            if outlook.can_go_on or debugger.threads.keys() != blocked.keys():
                return None
            if any(each.waiting.is_over() for each in blocked.values()):
                return None
            if any(each.actor.waiting is not each.waiting for each in blocked.values()):
                return None
        now = monotonic()
        is_same = blocked.keys() == before.keys() and all(
            each.continues(before[number]) for number, each in blocked.items()
        )
        self._still = blocked, since if is_same else now
        # One that polls may not yet have seen the work that another left before it began to wait.
        until = min(each.waiting.polled_at or now for each in blocked.values())
        return _Stall(outlook.doubt, until - self._still[1])

    def _hangs(self, blocked: Survey, is_stalled: bool) -> list[_Hang]:
        """Doubt rests on what some other thread might do, so a stall leaves none."""
        sure = {n: each for n, each in blocked.items() if is_stalled or not each.doubt}
        found = [_Hang(it, None, None, hangs.accomplices(sure, it)) for it in hangs.cycles(sure)]
        rest = dict(blocked)
        for each in (each for hang in found for each in hang.waiters):
            del rest[each.actor.number]
        for ring in hangs.cycles(rest):
            doubt = next(filter(None, (each.doubt for each in ring)), None)
            doubt = doubt or "it rests on a wait that another thread may end"
            found.append(_Hang(ring, None, doubt, hangs.accomplices(rest, ring)))
        in_cycles = {each.actor.number for hang in found for each in hang.waiters}
        for hold, waiters in hangs.abandoned(rest).items():
            if hold.actor.has_ended or (is_stalled and hangs.is_idle(hold.actor)):
                found.append(_Hang(waiters, hold, None if is_stalled else hold.doubt))
            elif not is_stalled and hold.actor.number not in in_cycles:
                found.append(_Hang(waiters, hold, "that thread may yet release it"))
        return found

    def _confirmed(self, found: list[_Hang]) -> list[_Hang]:
        """A language may be late in ending a wait."""
        if not found:
            return found
        with self._debugger.lock:
            return [
                hang
                for hang in found
                if not any(each.waiting.is_over() for each in (*hang.waiters, *hang.accomplices))
            ]

    def _forget_what_has_passed(self) -> None:
        """A thread may be between two waits, so one is over only when another has begun."""
        sinces = {
            actor.id: waiting.since if (waiting := actor.waiting) else None
            for actor in self._graph.actors.copy().values()
        }
        for key in list(self._told):
            match key:
                case Hold() if key.lock.hold is not key or key.lock.is_gone():
                    del self._told[key]
                case (int(actor_id), since) if sinces.get(actor_id, 0) not in (None, since):
                    del self._told[key]

    def _tell(self, hang: _Hang, blocked: Survey) -> Finding:
        finding = next((self._told[key] for key in hang.keys if key in self._told), None)
        if finding is None:
            explainer = self._explainer(hang.numbers)
            finding = _explain(hang, blocked, explainer)
            last = max(hang.waiters, key=lambda each: each.waiting.since)
            finding = self._report((finding.kind, last.key), finding)
            # Or else every step back in another thread would be followed by this stop.
            if (
                max(last.waiting.since, hang.hold.actor.ended_at if hang.hold else 0)
                > self.landed_at
            ):
                self._stop(last, finding)
        self._told.update(dict.fromkeys(hang.keys, finding))
        return finding

    def _tell_doubtful(self, found: Sequence[_Hang], blocked: Survey) -> None:
        """Once for each place in the code: a program may do this on purpose, again and again."""
        now, before, self._doubted = monotonic(), self._doubted, {}
        if not found or self._debugger.machine.is_holding():  # It may hold the one who would help.
            return
        for hang in found:
            if (key := frozenset(hang.keys)) & self._told.keys():
                continue
            self._doubted[key] = since = before.get(key, now)
            if now - since >= DOUBT_SECONDS:
                places = frozenset(each.hold and each.hold.place for each in hang.waiters)
                self._report_once(
                    ("doubtful", hang.hold is None, places),
                    partial(_explain, hang, blocked),
                    hang.numbers,
                )

    def _tell_left_behind(self, found: Sequence[_Hang], is_last: bool) -> None:
        """It waits a little for a thread to want the lock, which makes a better explanation."""
        wanted = {hang.hold for hang in found}
        due = monotonic() - DOUBT_SECONDS
        while self.left_behind and (is_last or self.left_behind[0][0] <= due):
            _, hold = self.left_behind.popleft()
            key, lock = ("left behind", hold.place), hold.lock
            is_told = hold in wanted or hold in self._told or self._findings.is_known(key)
            if lock.hold is hold and not is_told and not lock.is_gone():
                self._findings.report(key, Explainer({}).abandoned(hold, (), (), None))

    def _conclude(self, blocked: Survey, found: Sequence[_Hang], standing: list[Finding]) -> None:
        """No thread will ever move."""
        front = [each for hang in found for each in hang.waiters]
        explained = {each.actor for each in (*front, *hangs.behind(blocked, front))}
        rest = [
            each
            for each in blocked.values()
            if each.actor not in explained and each.waiting.kind is not WaitKind.IDLE
        ]
        if rest:
            # Main, if it is among them: the others are often servants that always wait.
            first = min(rest, key=lambda each: (bool(each.blockers), each.actor.number))
            key = "stall", frozenset(each.key for each in rest)
            if key not in self._told:
                self._told = {k: v for k, v in self._told.items() if v.kind != "stall"}
                finding = self._explainer(blocked).stall(blocked, None)
                self._told[key] = finding = self._report(key, finding)
                if not standing:
                    self._stop(first, finding)
            standing.append(self._told[key])
        debugger, machine = self._debugger, self._debugger.machine
        with debugger.lock:
            if machine.attached:
                if not machine.is_stopping() and self.stuck_told_after != machine.stop:
                    self.stuck_told_after = machine.stop
                    debugger.announce(Notice(_STUCK_NOTICE))
                    debugger.announce(Stuck())
                return
        if not debugger.checks.ends_when_stuck:
            return
        flush_output()
        for finding in standing:
            self._findings.say_once(finding)
        # Meanwhile a finalizer may have run on this thread and woken another, or a client come.
        again = self._stall(_untimed(self._survey()))
        if again is not None and again.is_sure() and not machine.attached:
            say(FAREWELL)
            debugger.end_process(EXIT_CODE)

    def _dump_if_due(self, long_waits: LongWaits, blocked: Survey) -> None:
        debugger, graph = self._debugger, self._graph
        known = list(graph.actors.copy().values())
        with debugger.lock:  # As in `_confirmed`.
            blocked = {n: each for n, each in blocked.items() if not each.waiting.is_over()}
        if longest := long_waits.due(blocked, known, debugger.machine.is_holding()):
            actors = graph.everyone()
            explainer = self._explainer(each.number for each in actors)
            finding = long_waits.finding(longest, blocked, actors, explainer)
            self._findings.report(("long_wait", longest.key), finding)

    def _report(self, key: Hashable, finding: Finding) -> Finding:
        """`key` is made of waits, and those are new ones after the run has gone back."""
        if (moment := self._debugger.timeline.moment()) is None:
            return self._findings.report(key, finding) or finding
        places = finding.kind, frozenset((it.thread, it.stack[:1]) for it in finding.parties)
        era, earlier = self._earlier.get(places, (moment.era, finding))
        if era == moment.era:
            earlier = self._findings.report(key, finding) or finding
        self._earlier[places] = moment.era, earlier
        return earlier

    def _report_once(
        self, key: Hashable, explain: Callable[[Explainer], Finding], numbers: Iterable[int]
    ) -> None:
        if not self._findings.is_known(key):
            self._findings.report(key, explain(self._explainer(numbers)))

    def _explainer(self, numbers: Iterable[int]) -> Explainer:
        with self._debugger.lock:
            copies = copy_stacks(self._debugger, numbers)
        actors = filter(None, map(self._graph.actors.get, copies))
        return Explainer({number: copy.running for number, copy in copies.items()}, actors)

    def _stop(self, blocked: Blocked, finding: Finding) -> None:
        machine, number = self._debugger.machine, blocked.actor.number
        with self._debugger.lock:
            if number in machine.threads:
                machine.alert(number, finding.reason("deadlock"))


def _untimed(blocked: Survey) -> Survey:
    return {number: each for number, each in blocked.items() if not each.waiting.is_timed}


def _explain(hang: _Hang, blocked: Survey, explainer: Explainer) -> Finding:
    others = hangs.behind(blocked, [*hang.waiters, *hang.accomplices])
    if hang.hold is None:
        return explainer.deadlock(hang.waiters, hang.accomplices, others, hang.doubt)
    return explainer.abandoned(hang.hold, hang.waiters, others, hang.doubt)
