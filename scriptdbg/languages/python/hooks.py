"""Keeping the process's hooks in line with what the debugger wants, and no more than that."""

from __future__ import annotations

import sys
from functools import partial

from scriptdbg.core import own_threads
from scriptdbg.core.actions import Notice
from scriptdbg.core.collector import COLLECTOR, STOP
from scriptdbg.core.state import Status
from scriptdbg.core.stepping import Step
from scriptdbg.languages.python import interrupts, snapshots, values
from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.needs import Needs
from scriptdbg.languages.python.plan import Plan
from scriptdbg.languages.python.threads import Roster
from scriptdbg.languages.python.tracing import BestTracer
from scriptdbg.languages.python.tracing.tracer import Tracer, Unavailable

TICK_SECONDS = 0.2
_STALL_TICKS = 3


class Hooks:
    """Guarded by the debugger's lock."""

    def __init__(self, roster: Roster, events: Events) -> None:
        self._roster = roster
        self._debugger = roster.debugger
        self._events = events
        self._tracer: Tracer | None = BestTracer(events) if roster.is_traced else None
        self._is_tracing = False
        self._needs = Needs()
        self._stop = 0
        """The stop that is under way, if one is."""
        self._modules = 0
        self._stalled: tuple[Step | None, int] = (None, 0)

    def settled(self) -> None:
        if not self._roster.is_open:
            return
        debugger, machine = self._debugger, self._debugger.machine
        self._roster.streams.set_copying(debugger.copies_streams)
        if machine.attached and not self._needs.is_attached:
            self._tick()
        if machine.step is None:
            self._events.follower.consumer, self._stalled = None, (None, 0)
        if (stop := machine.stop if machine.focus else 0) != self._stop:
            self._stop = stop
            if stop:
                self._roster.scan()
            else:
                values.forget_slow_types()
        needs = Needs.of(self._roster, self._events.follower.consumer)
        if machine.is_holding():
            COLLECTOR.put_off(STOP)
        if needs != self._needs:
            self._change_to(needs)

    def find_threads(self) -> None:
        """One that is listed must hit breakpoints, and on 3.11 a bare one has no hook yet."""
        if self._roster.is_open:
            known = self._roster.idents()
            self._roster.scan()
            if self._tracer is not None and self._is_tracing and self._roster.idents() - known:
                self._tracer.tick()

    def trace_this_thread(self) -> None:
        if self._tracer is not None:
            self._tracer.trace_this_thread()

    def remove(self) -> None:
        """It takes no lock, and starts no thread."""
        self._roster.streams.set_copying(False)
        if self._needs.is_attached:
            self._needs = Needs()
            self._apply(Plan())

    def _change_to(self, needs: Needs) -> None:
        if not needs.is_attached:
            self.remove()
            self._debugger.timers.start(self, TICK_SECONDS, self._tick)
            self._tidy_up()
            return
        was_idle, self._needs = self._needs.is_idle, needs
        self._apply(Plan.make(needs, self._debugger, self._roster.language.armed))
        if was_idle:  # A tracer need not have reported calls. It does now, so no file is missed.
            self._add_loaded_files()

    def _apply(self, plan: Plan) -> None:
        try:
            self._is_tracing = False
            if self._tracer is not None:
                self._tracer.apply(plan)
                self._is_tracing = plan.needs.is_attached
        except Unavailable as error:
            self._debugger.announce(Notice(f"Python code cannot stop: {error}"))

    def _add_loaded_files(self) -> None:
        if self._tracer is None:
            return
        self._modules = len(sys.modules)
        self._roster.language.add_files([code.co_filename for code in snapshots.running_code()])

    def _tick(self) -> None:
        machine = self._debugger.machine
        # Code that a client set going must be ended even if the client has left.
        if not (self._roster.is_open and (machine.attached or interrupts.is_any_running())):
            return
        self._debugger.timers.start(self, TICK_SECONDS, self._tick)
        interrupts.enforce()
        if not machine.attached:
            return
        self._tidy_up()
        self._roster.scan()
        if self._tracer is not None and self._is_tracing:
            self._tracer.tick()
            if self._needs.is_idle and self._modules != len(sys.modules):
                self._add_loaded_files()
        self._explain_stall()

    def _tidy_up(self) -> None:
        """Both of these run finalizers, which may wait for a thread that needs our lock."""
        machine, language = self._debugger.machine, self._roster.language
        if language.scratch and not machine.attached:
            drop, language.scratch = language.scratch.clear, {}
            own_threads.start(drop)
        if COLLECTOR.is_put_off(STOP) and not machine.is_holding():
            own_threads.start(partial(COLLECTOR.catch_up, machine.is_holding))

    def _explain_stall(self) -> None:
        """We cannot see who owns a Python lock, so all we can say is who cannot release one."""
        machine = self._debugger.machine
        step = machine.step
        is_native = step and step.thread and machine.status(step.thread) is Status.NATIVE
        ticks = self._stalled[1] + 1 if is_native and step is self._stalled[0] else 0
        self._stalled = step, ticks
        if ticks == _STALL_TICKS and (machine.focus is None or machine.released):
            held = [f"thread {each}" for each in machine.threads if machine.holds(each)]
            if held:
                text = "the step is in native code, and may be waiting for one that is kept parked"
                self._debugger.announce(Notice(f"{text}: {', '.join(held)}"))
