"""Hangs, explained for someone who has never seen this tool."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence

from scriptdbg.analysis.findings import Finding, Holding, Party, place, titled
from scriptdbg.analysis.locks.hangs import Blocked, Survey, is_idle
from scriptdbg.analysis.locks.model import Actor, Hold, Lock, WaitKind
from scriptdbg.analysis.locks.order import Nesting
from scriptdbg.core.language import Location
from scriptdbg.core.state import MAIN

MAX_LINES = 12
MAX_LISTED = 6
MAX_PARTIES = 100
MAX_FRAMES = 40
MAX_HOLDS = 16
_IDLE_MAIN = "Main has nothing left to run: no node processes, and no timer or call is pending."

Stacks = Mapping[int, tuple[Location, ...]]
"""Innermost first, by thread number."""


def listed(items: Iterable[object]) -> str:
    words = [str(each) for each in items]
    if len(words) > MAX_LISTED:
        words[MAX_LISTED - 1 :] = [f"{len(words) - MAX_LISTED + 1} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def threads(actors: Sequence[Actor]) -> str:
    if len(actors) == 1:
        return actors[0].who()
    return f"threads {listed(each.number for each in actors)}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def own_place(stack: Sequence[Location]) -> Location | None:
    """The innermost in the program's own code."""
    return next((each for each in stack if not each.library), stack[0] if stack else None)


def _text(heading: str, lines: Sequence[str], *endings: str | None) -> str:
    if len(lines) > MAX_LINES:
        lines = [*lines[: MAX_LINES - 1], f"... and {len(lines) - MAX_LINES + 1} more like these."]
    return "\n  ".join([heading, *lines, *filter(None, endings)])


def _unless(doubt: str | None) -> str | None:
    return doubt and f"This is not certain, since {doubt}. The program is left running."


def _also(waiters: Sequence[Blocked]) -> str | None:
    if not waiters:
        return None
    verb = "is" if len(waiters) == 1 else "are"
    return f"{capital(threads([each.actor for each in waiters]))} {verb} held up by this too."


class Explainer:
    """Writes one finding, in which no two locks have the same name."""

    def __init__(self, stacks: Stacks, actors: Iterable[Actor] = ()) -> None:
        """`actors` are those whose locks it will name."""
        self.stacks = stacks
        self._names: dict[Lock, str] = {}
        self._by_name: dict[str, Lock] = {}
        for actor in actors:
            if (waiting := actor.waiting) is not None and waiting.lock is not None:
                self.name(waiting.lock)
            for hold in actor.held()[-MAX_HOLDS:]:
                self.name(hold.lock, hold.place)

    def name(self, lock: Lock, taken_at: Hashable = None) -> str:
        if lock not in self._names:
            self._names[lock] = lock.name(taken_at)
            name = self._names[lock].removesuffix(f"#{lock.id}")
            if (first := self._by_name.setdefault(name, lock)) is not lock:
                for each in first, lock:
                    each.has_namesake = True
                    self._names[each] = f"{name}#{each.id}"
        return self._names[lock]

    def title(self, lock: Lock, taken_at: Hashable = None) -> str:
        return titled(lock.kind, self.name(lock, taken_at))

    def wanted(self, blocked: Blocked) -> str:
        lock = blocked.waiting.lock
        return self.title(lock) if lock else blocked.waiting.describe()

    def taker(self, blocked: Blocked) -> str:
        if (hold := blocked.hold) is None:
            return ""
        who = "it" if hold.actor is blocked.actor else hold.actor.who()
        return f", which {who} took at {place(hold.where())}"

    def holdings(self, actor: Actor) -> tuple[Holding, ...]:
        return tuple(
            Holding(self.name(each.lock, each.place), each.lock.id, each.where())
            for each in actor.held()[-MAX_HOLDS:]
        )

    def party(
        self, actor: Actor, blocked: Blocked | None, waits_for: int | None = None, does: str = ""
    ) -> Party:
        resource = None
        if blocked is not None:
            lock = blocked.waiting.lock
            resource = self.name(lock) if lock else self.wanted(blocked)
            does = does or f"waits for {self.wanted(blocked)}"
            waits_for = waits_for or next(iter(blocked.blockers), None)
        holds = self.holdings(actor)
        stack = () if actor.has_ended else self.stacks.get(actor.number, ())[:MAX_FRAMES]
        return Party(
            actor.number, actor.name, does, stack, holds, waits_for, resource, actor.has_ended
        )

    def deadlock(
        self,
        ring: Sequence[Blocked],
        accomplices: Sequence[Blocked],
        others: Sequence[Blocked],
        doubt: str | None,
    ) -> Finding:
        members = [*ring, *accomplices]
        actors = sorted((each.actor for each in members), key=lambda each: each.number)
        locks = dict.fromkeys(
            self.name(each.waiting.lock) if each.waiting.lock else self.wanted(each)
            for each in members
            if each.waiting.kind is WaitKind.LOCK
        )
        subject = listed(locks) or threads(actors)
        waits = "waits for itself" if len(actors) == 1 else "wait for each other"
        heading = f"{'Possible deadlock' if doubt else 'Deadlock'}: {threads(actors)} {waits}"
        heading += f", over {subject}." if locks else "."
        lines = [self._waits(group) for group in self._alike(members)]
        text = _text(heading, lines, *self.remarks(members), _also(others), _unless(doubt))
        pairs = zip(members, [*members[1:], members[0]], strict=True)
        if all(after.actor.number in each.blockers for each, after in pairs):
            ring, accomplices = members, ()  # A pool's workers, drawn as one circle.
        parties = [
            self.party(each.actor, each, after.actor.number)
            for each, after in zip(ring[:MAX_PARTIES], [*ring[1:], ring[0]], strict=False)
        ]
        parties += (self.party(it.actor, it) for it in accomplices[: MAX_PARTIES - len(parties)])
        return Finding("deadlock", subject, text, tuple(parties), is_certain=doubt is None)

    def deadlock_in_place(self, blocked: Blocked) -> Finding:
        """What it waits for is below it on the same stack."""
        wanted = self.wanted(blocked)
        heading = f"Deadlock: {blocked.actor.who()} waits for {wanted}, and nothing else can run."
        parties = [self.party(blocked.actor, blocked)]
        if blocked.hold is not None:
            parties.append(self.party(blocked.hold.actor, None, does="runs it in place"))
        text = _text(heading, [self._waits([blocked])], *self.remarks([blocked]))
        return Finding("deadlock", parties[0].resource or wanted, text, tuple(parties))

    def abandoned(
        self, hold: Hold, waiters: Sequence[Blocked], others: Sequence[Blocked], doubt: str | None
    ) -> Finding:
        holder, title = hold.actor, self.title(hold.lock, hold.place)
        if holder.has_ended:
            does = f"ended without releasing {title}"
        elif holder.number == MAIN and not hold.is_stranded:
            does = f"has nothing left to run, and still holds {title}"
        elif is_idle(holder) and holder.number != MAIN:
            does = f"finished its task without releasing {title}"
        else:
            does = f"still holds {title} after an error"
        lines = [f"It took the lock at {place(hold.where())}."]
        lines += filter(None, [hold.mishap])
        lines += (self._waits(group, with_taker=False) for group in self._alike(waiters))
        if not waiters:
            lines.append("No thread waits for it now. One that did would wait for ever.")
        heading = f"{'Possibly abandoned' if doubt else 'Abandoned'} lock: {holder.who()} {does}."
        parties = [self.party(each.actor, each) for each in waiters[: MAX_PARTIES - 1]]
        return Finding(
            "abandoned_lock",
            self.name(hold.lock),
            _text(heading, lines, _also(others), _unless(doubt)),
            (*parties, self.party(holder, None, does=does)),
            is_certain=doubt is None,
        )

    def stall(self, blocked: Survey, doubt: str | None) -> Finding:
        everyone = [blocked[number] for number in sorted(blocked)]
        busy = [each for each in everyone if each.waiting.kind is not WaitKind.IDLE] or everyone
        idle = [each.actor for each in everyone if each.waiting.kind is WaitKind.IDLE]
        workers = [each for each in idle if each.number != MAIN]
        if doubt:
            heading = "Possible stall: every thread waits, and none is left to wake another."
        else:
            heading = "Stall: every thread waits, and nothing is left to wake any of them."
        groups = self._alike(busy)
        text = _text(
            heading,
            [self._waits(group) for group in groups],
            *self.remarks(busy),
            _IDLE_MAIN if len(workers) < len(idle) else None,
            f"The pool has no task for {threads(workers)}." if workers else None,
            _unless(doubt),
        )
        subject = listed(dict.fromkeys(self.wanted(group[0]) for group in groups))
        parties = tuple(self.party(each.actor, each) for each in busy[:MAX_PARTIES])
        return Finding("stall", subject, text, parties, is_certain=doubt is None)

    def lock_order(self, cycle: Sequence[Nesting], live: Iterable[int]) -> Finding:
        first = cycle.index(min(cycle, key=lambda each: each.actor_id))
        cycle = [*cycle[first:], *cycle[:first]]
        for each in cycle:
            self.name(each.outer, each.outer_place)
        subject = listed([self.name(each.outer) for each in cycle])
        lines, parties = [], []
        for each, after in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
            outer, inner = each.outer, each.inner
            held_from, where = outer.locate(each.outer_place), inner.locate(each.inner_place)
            lines.append(
                f"{capital(each.who)} took {self.title(outer)} at {place(held_from)}, "
                f"and then {self.title(inner)} at {place(where)}."
            )
            party = Party(
                each.number,
                each.name,
                f"takes {self.title(inner)} while it holds {self.title(outer)}",
                stack=(where,) if where else (),
                holds=(Holding(self.name(outer), outer.id, held_from),),
                waits_for=after.number,
                resource=self.name(inner),
                has_ended=each.number not in live,
            )
            parties.append(party)
        how = "in opposite orders" if len(cycle) == 2 else "in orders that form a circle"
        text = _text(
            f"Lock order: {subject} are taken {how}, which can deadlock.",
            lines,
            "It did not hang this time, but can if these ever run at once. Keep to one order.",
        )
        return Finding("lock_order", subject, text, tuple(parties[:MAX_PARTIES]), is_certain=False)

    def _alike(self, waiters: Iterable[Blocked]) -> list[list[Blocked]]:
        groups: dict[Hashable, list[Blocked]] = {}
        for each in waiters:
            groups.setdefault((self.wanted(each), self._where(each)), []).append(each)
        return list(groups.values())

    def _where(self, blocked: Blocked) -> Location | None:
        return own_place(self.stacks.get(blocked.actor.number, ()))

    def _waits(self, group: Sequence[Blocked], with_taker: bool = True) -> str:
        first, where = group[0], self._where(group[0])
        who = capital(threads([each.actor for each in group]))
        waits = "waits" if len(group) == 1 else "wait"
        at = f" at {place(where)}" if where else ""
        return f"{who} {waits}{at} for {self.wanted(first)}{self.taker(first) * with_taker}."

    def remarks(self, waiters: Sequence[Blocked]) -> list[str]:
        holds = [each.hold for each in waiters if each.hold and each.hold.mishap]
        mishaps = [f"{capital(self.title(each.lock))}: {each.mishap}" for each in holds]
        remarks = filter(None, (each.waiting.remark() for each in waiters[:MAX_PARTIES]))
        return list(dict.fromkeys((*mishaps, *remarks)))[:MAX_LISTED]
