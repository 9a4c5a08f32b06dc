"""Claims to what no check can see, such as a file or a native buffer: many readers or one writer.

A claim is only a statement of the program's. It never waits, and one that clashes stands like any
other, so that the program's releases still match. Every language's are in one table.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from scriptdbg.analysis.check_events import CLAIMS, CheckEvents
from scriptdbg.analysis.findings import Finding, Findings, Party, place
from scriptdbg.analysis.locks import Actor, Hold
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Location
from scriptdbg.core.reasons import Reason
from scriptdbg.core.thread import DebugThread

MAX_STACK = 64
MAX_SHOWN_FRAMES = 8
MAX_SHOWN_NAME = 100

_CALLS = ("claim_read", "claim_write", "release_claim")
"""A function of the program's with one of these names only passes the call on."""


class Access(StrEnum):
    READ = "reading"
    WRITE = "writing"


class _Claim(NamedTuple):
    access: Access
    actor: Actor
    stack: tuple[Location, ...]
    holds: tuple[Hold, ...]

    def party(self, resource: str) -> Party:
        does = f'claims "{resource}" for {self.access}'
        holds = tuple(each.holding() for each in self.holds)
        return Party(self.actor.number, self.actor.name, does, self.stack, holds)


class _Stake:
    """One thread's claims to one resource. The outermost of each access stands for the rest."""

    def __init__(self) -> None:
        self.outermost: dict[Access, _Claim] = {}
        self._order: list[Access] = []
        self._counts: Counter[Access] = Counter()

    def add(self, claim: _Claim) -> None:
        self.outermost.setdefault(claim.access, claim)
        self._order.append(claim.access)
        self._counts[claim.access] += 1

    def remove(self, access: Access | None) -> Access | None:
        access = access or self._order[-1]
        if not self._counts[access]:
            return None
        del self._order[next(at for at in _backwards(self._order) if self._order[at] is access)]
        self._counts[access] -= 1
        if not self._counts[access]:
            del self.outermost[access]
        return access

    def against(self, access: Access) -> _Claim | None:
        """Its claim that rules out another thread's access."""
        reader = self.outermost.get(Access.READ) if access is Access.WRITE else None
        return self.outermost.get(Access.WRITE, reader)


class Claims(Feature):
    """A thread calls these for itself, in its shelter and without the debugger's lock."""

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.has_missed_some = False
        """The program made claims before the debugger came, so any release may be of one."""
        self._findings = debugger.feature(Findings)
        self._events = debugger.feature(CheckEvents)
        self._stakes: dict[str, dict[Actor, _Stake]] = {}  # By resource.

    def claim(self, actor: Actor, resource: str, access: Access) -> Reason | None:
        """Give the reason to stop for, if this makes a clash that is news."""
        claim = _Claim(access, actor, _stack_of(actor.thread), actor.held())
        with self.debugger.lock:
            stakes = self._stakes.setdefault(resource, {})
            for ended in [each for each in stakes if each.has_ended]:  # It ran in place on another.
                del stakes[ended]
            others = (stake for other, stake in stakes.items() if other is not actor)
            rivals = [rival for stake in others if (rival := stake.against(access))]
            stakes.setdefault(actor, _Stake()).add(claim)
        self._events.emit(CLAIMS)
        found = [self._report_clash(resource, rival, claim) for rival in rivals]
        found.append(self._findings.met_again("clash"))
        return next((finding.reason("race") for finding in found if finding), None)

    def release(self, actor: Actor, resource: str) -> Access | None:
        """End its latest claim to the resource, and say which that was. To have none is a fault."""
        access = self.withdraw(actor, resource)
        if access is None and not self.has_missed_some:
            self._report_stray_release(actor, resource)
        return access

    def withdraw(self, actor: Actor, resource: str, access: Access | None = None) -> Access | None:
        """End its latest claim of this access, if it has one. Any thread may call this."""
        with self.debugger.lock:
            if (stake := self._stakes.get(resource, {}).get(actor)) is None:
                return None
            access = stake.remove(access)
            if not stake.outermost:
                self._forget(resource, actor)
            return access

    def thread_ended(self, number: int) -> None:
        for resource, stakes in list(self._stakes.items()):
            for actor in [each for each in stakes if each.number == number]:
                self._forget(resource, actor)

    def rewound(self, copies: Sequence[object]) -> None:
        """A checkpoint holds no claims, so any release after one may be of an older claim."""
        self._stakes.clear()
        moment = self.debugger.timeline.moment()
        self.has_missed_some = bool(moment and moment.point)

    def _forget(self, resource: str, actor: Actor) -> None:
        del self._stakes[resource][actor]
        if not self._stakes[resource]:
            del self._stakes[resource]

    def _report_clash(self, resource: str, first: _Claim, second: _Claim) -> Finding | None:
        key = "clash", frozenset(_site(each.stack) for each in (first, second))
        # A host's exit code is its own, unless the user asked for races to be checked.
        fails = self.debugger.host is None or self.debugger.checks.races
        if self._findings.is_known(key) and (self._findings.has_failed or not fails):
            return None
        name = _shorten(resource)
        parties = second.party(name), first.party(name)
        lines = [
            f'Clash over "{name}": {second.actor.who()} claims it for {second.access} while '
            f"{first.actor.who()} has it for {first.access}.",
            *(line for party in parties for line in _account(party)),
            "  Many threads may read it at once, or one may write it. A claim does not wait.",
        ]
        finding = Finding("clash", name, "\n".join(lines), parties)
        return self._findings.report(key, finding, fails=fails)

    def _report_stray_release(self, actor: Actor, resource: str) -> None:
        stack, name = _stack_of(actor.thread), _shorten(resource)
        text = (
            f'Release with no claim: {actor.who()} releases "{name}" at '
            f"{place(_caller(stack))}, but has no claim to it.\n"
            "  Only the thread that made a claim can release it, and only once."
        )
        holds = tuple(each.holding() for each in actor.held())
        party = Party(actor.number, actor.name, f'releases "{name}"', stack, holds)
        finding = Finding("stray_release", name, text, (party,))
        self._findings.report(("stray_release", _site(stack)), finding)


def _backwards(items: list[Access]) -> range:
    return range(len(items) - 1, -1, -1)


def _stack_of(thread: DebugThread) -> tuple[Location, ...]:
    return tuple([frame.location() for frame in thread.frames()[:MAX_STACK]])


def _caller(stack: tuple[Location, ...]) -> Location | None:
    """The place that a user would say made the call."""
    own = (it for it in stack if not it.library and it.function.rpartition(".")[2] not in _CALLS)
    return next(own, stack[0] if stack else None)


def _site(stack: tuple[Location, ...]) -> tuple[str, int, str] | None:
    where = _caller(stack)
    return where and where.position()


def _shorten(resource: str) -> str:
    """A name must not break the lines of a finding."""
    name = resource[:MAX_SHOWN_NAME] + "..." * (len(resource) > MAX_SHOWN_NAME)
    return name if name.isprintable() else repr(name)[1:-1]


def _account(party: Party) -> list[str]:
    locks = ", ".join(f"{it.lock} (taken at {place(it.where)})" for it in party.holds)
    head = f"  Thread {party.thread} ({party.name}) {party.does}, holding {locks or 'no lock'}:"
    frames = [each for each in party.stack if not each.library] or party.stack
    lines = [f"    in {each.function} at {place(each)}" for each in frames[:MAX_SHOWN_FRAMES]]
    return [head, *lines, *["    ..."] * (len(frames) > len(lines))]
