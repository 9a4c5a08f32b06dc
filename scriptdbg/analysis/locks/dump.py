"""Every stack and lock, for a wait that has lasted too long and forms no cycle."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from time import monotonic

from scriptdbg.analysis.findings import Finding, place
from scriptdbg.analysis.locks.hangs import Blocked, Survey
from scriptdbg.analysis.locks.model import Actor, Waiting, WaitKind
from scriptdbg.analysis.locks.wording import MAX_PARTIES, Explainer, capital
from scriptdbg.core.language import Location

_INNERMOST, _OUTERMOST = 40, 10

_Key = tuple[int, float]


def may_be_long(waiting: Waiting) -> bool:
    """A timed wait for a signal is often just a sleep."""
    if _is_for_signal(waiting):
        return not waiting.is_timed
    return waiting.kind in (WaitKind.LOCK, WaitKind.JOIN)


def _is_for_signal(waiting: Waiting) -> bool:
    return waiting.kind is WaitKind.SIGNAL


class LongWaits:
    """Times each wait by a clock that stands still while the debugger holds any thread."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self._looked_at = monotonic()
        self._paused = 0.0
        """All the time so far that does not count."""
        self._began: dict[int, tuple[_Key, float]] = {}  # By actor id, on that clock.
        self._told: set[_Key] = set()

    def seconds(self, blocked: Blocked) -> float:
        return self._looked_at - self._paused - self._began[blocked.actor.id][1]

    def due(self, blocked: Survey, actors: Sequence[Actor], is_paused: bool) -> Blocked | None:
        """Bring the times up to date, and give the wait that calls for a dump, if one does."""
        now = monotonic()
        paused_before = self._paused
        if is_paused:
            self._paused += now - self._looked_at
        self._looked_at = now
        # A thread that woke in vain may be between two waits just now, so its entry stays.
        self._began = {each.id: self._began[each.id] for each in actors if each.id in self._began}
        for each in blocked.values():
            if self._began.get(each.actor.id, (None,))[0] != each.key:
                began = now - self._paused if is_paused else each.waiting.since - paused_before
                self._began[each.actor.id] = each.key, began
        self._told &= {key for key, _ in self._began.values()}
        waits = [each for each in blocked.values() if may_be_long(each.waiting)]
        overdue = [
            it for it in waits if it.key not in self._told and self.seconds(it) >= self.limit
        ]
        if not overdue:
            return None
        causes: dict[int, Hashable] = {}
        # An idle worker's dump must not stand for a later wait for that worker.
        told = [it for it in waits if it.key in self._told and not _is_for_signal(it.waiting)]
        known = {_cause(each, blocked, causes) for each in told}
        new = [each for each in overdue if _cause(each, blocked, causes) not in known]
        # A crowd seldom arrives all at once. Those who are well on their way are in this dump.
        shown = [each for each in waits if self.seconds(each) >= self.limit / 2] if new else overdue
        self._told.update(each.key for each in shown)
        return max(new, key=self.seconds, default=None)

    def finding(
        self, longest: Blocked, blocked: Survey, actors: Sequence[Actor], explainer: Explainer
    ) -> Finding:
        wanted = explainer.wanted(longest)
        lines = [f"Long wait: {longest.actor.who()} has waited over {self.limit:g} s for {wanted}."]
        lines += explainer.remarks(list(blocked.values()))
        groups: dict[Hashable, list[Actor]] = {}
        for actor in actors:
            wait = blocked.get(actor.number)
            stack = explainer.stacks.get(actor.number, ())
            key = wait and explainer.wanted(wait), actor.held(), stack
            groups.setdefault(key, []).append(actor)
        for group in groups.values():
            lines += self._entry(group, blocked, explainer)
        parties = []
        for actor in sorted(actors, key=lambda each: each is not longest.actor)[:MAX_PARTIES]:
            wait = blocked.get(actor.number)
            does = (
                f"has waited {self.seconds(wait):.1f} s for {explainer.wanted(wait)}"
                if wait
                else ""
            )
            parties.append(explainer.party(actor, wait, does=does or "runs"))
        subject = parties[0].resource or wanted
        return Finding("long_wait", subject, "\n  ".join(lines), tuple(parties), is_certain=False)

    def _entry(self, group: Sequence[Actor], blocked: Survey, explainer: Explainer) -> list[str]:
        """For threads that do the same at the same place."""
        first, is_one = group[0], len(group) == 1
        who = first.who() if is_one else f"threads {', '.join(str(it.number) for it in group)}"
        if (wait := blocked.get(first.number)) is None:
            does = "runs, or is in native code" if is_one else "run, or are in native code"
        else:
            seconds = max(self.seconds(blocked[each.number]) for each in group)
            does = f"{'has waited' if is_one else 'have waited up to'} {seconds:.1f} s"
            does += f" for {explainer.wanted(wait)}{explainer.taker(wait)}"
        holds = [
            f"  holds {explainer.title(each.lock, each.place)}, taken at {place(each.where())}"
            for each in first.held()
        ]
        stack = explainer.stacks.get(first.number, ())
        return [f"{capital(who)} {does}.", *holds, *_stack_lines(stack)]


def _cause(start: Blocked, blocked: Mapping[int, Blocked], known: dict[int, Hashable]) -> Hashable:
    """The thread at the head of the line that this one is in. Waits for nobody known are alike."""
    path: dict[int, None] = {}
    number = start.actor.number
    while number not in known:
        wait = blocked.get(number)
        if wait is not None and wait.blockers and number not in path:
            path[number] = None
            number = min(wait.blockers)
        elif number in path:
            known[number] = min(list(path)[list(path).index(number) :])
        else:
            known[number] = number if path or wait is None else wait.waiting.kind
    known.update(dict.fromkeys(path, known[number]))
    return known[number]


def _stack_lines(stack: Sequence[Location]) -> list[str]:
    lines = [f"  at {each.function} ({each.path}{each.mark()})" for each in stack]
    if (hidden := len(lines) - _INNERMOST - _OUTERMOST) > 1:
        lines[_INNERMOST:-_OUTERMOST] = [f"  ... {hidden} more frames"]
    return lines
