"""Whose turn it is in the replay of a mod, where the journal stands for the host."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn, cast

from scriptdbg_vm.embedding.taping.journal import END, RETURNS, VISITS, Entry, Reader
from scriptdbg_vm.embedding.taping.machine import TapedVisit
from scriptdbg_vm.embedding.taping.turns import DOOR, HostedScheduler
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.seeded.points import Points
from scriptdbg_vm.seeded.runner import Runner
from scriptdbg_vm.seeded.strategies import Following
from scriptdbg_vm.tapes.tape import Tape

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.taping.player import PlayedMachine

_OUTSIDE = Wait("frame", deadline=0.0)
_MAX_VISITORS = 1000
"""At once."""


class _Points(Points):
    def _statement(self, context: Context) -> None:
        """A debugger traps the thread, and knows nothing of its visits."""
        if (origin := context.origin).trap and origin is not context and not context.is_aside:
            origin.trap, context.trap = False, True
        super()._statement(context)


class Usher(HostedScheduler):
    """Gives the door to whichever thread the journal names. That one reads the entry."""

    take: Reader

    def __init__(self, machine: PlayedMachine, take: Reader, tape: Tape) -> None:
        super().__init__(machine, take, Following(tape.switches))
        self.is_over = False
        """Whoever gets the turn next is to end the replay."""
        self.is_timed_out = False
        """Or has spent its budget."""
        self._machine = machine
        self._is_cut = tape.end.is_cut

    def _new_probe(self) -> Points:
        return _Points(self)

    def stay_out(self, context: Context) -> Entry:
        """Step out, and wait for an entry that is this thread's. It is not read yet."""
        runner = self._running()
        runner.wait = _OUTSIDE
        self.step_out(context)
        self._await_turn(runner, context)
        runner.wait = None
        return self.take.peek()

    def leave(self, context: Context, why: str) -> NoReturn:
        """The host's part cannot be made up, so the replay ends."""
        self.take.leave(why)
        self.finish(context)

    def _open_door(self) -> None:
        self.current = DOOR
        while (entry := self.take.peek()).kind == "time":
            self._move_horizon(self.take.read().fields[0])
            self._wake_sleepers()
            if self.ready:
                self._hand_to(next(iter(self.ready)))
                return
        if entry is END and not (self._is_cut or self.ready or self.clock.sleepers or self.outside):
            self._get_stuck()
            return
        if (runner := self._taker_of(entry)) is None:
            last = self._last
            runner = last if last.number in self.runners else self._by_context[self.main]
            self.is_over = True
        assert runner.context is not None
        hooks, ours = runner.context.hooks, self._machine.current()
        is_another = ours is None or ours.origin is not runner.context.origin
        self.let_in(runner)
        if is_another:
            hooks.wake()

    def _taker_of(self, entry: Entry) -> Runner | None:
        if entry.kind not in (*VISITS, *RETURNS, "timeout"):
            return None
        runner = self.runners.get(entry.fields[0])
        if runner is None and entry.kind in VISITS and len(self.visiting) < _MAX_VISITORS:
            return self._machine.start_visitor(entry.fields[0])
        if entry.kind != "timeout":
            return runner if runner in self.outside else None
        is_waiting = runner is not None and runner.wait and runner not in self.outside
        if is_waiting and isinstance(cast(Runner, runner).context, TapedVisit):
            self.is_timed_out = True
            return runner
        return None

    def _await_turn(self, runner: Runner, context: Context) -> None:
        super()._await_turn(runner, context)
        if self.is_over:
            self.end_before(context, self.take.peek(), "waits for the host")
        if self.is_timed_out:
            self.is_timed_out = False
            runner.wait = runner.waiters = None
            cast(TapedVisit, context).stop_for_budget(self.take.read().fields[1])

    def end_before(self, context: Context, entry: Entry, doing: str) -> NoReturn:
        if entry is END and self._is_cut:
            self.finish(context)
        self.leave(context, f"it {doing}, where {_describe(entry)}")

    def _is_knocked(self) -> bool:
        kind, fields = self.take.peek()
        is_knocked = kind == "knock" and self.statements >= self.last_entry_at + fields[0]
        if is_knocked:
            self.take.read()
        return is_knocked

    def _check_budget(self, runner: Runner, context: Context) -> None:
        kind, fields = self.take.peek()
        is_due = kind == "overrun" and self.statements >= self.last_entry_at + fields[1]
        if is_due and runner.number == fields[0] and isinstance(context, TapedVisit):
            context.stop_for_budget(self.take.read().fields[2])

    def _go_on(self, context: Context, *, at_statement: bool = False) -> None:
        super()._go_on(context, at_statement=at_statement)
        kind, fields = self.take.peek()
        if kind == "overrun" and self.due:
            self.due = min(self.due, self.point + self.last_entry_at + fields[1] - self.statements)


def _describe(entry: Entry) -> str:
    kind, fields = entry
    if kind == "ask":
        return f"the tape has a call of the host's {fields[0][:80]!r}"
    if kind in VISITS:
        what = f"{kind} {fields[4][:80]!r}" if fields[4] else kind
        return f"the tape has the host's next request ({what})"
    return {
        "end": "the tape has nothing more",
        "result": "the tape has a call's result",
        "overrun": "the tape has a budget being spent",
        "timeout": "the tape has a budget being spent",
    }.get(kind, "the tape has a wait for the host")
