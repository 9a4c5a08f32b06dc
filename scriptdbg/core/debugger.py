"""The driver of the state machine: its lock, the thread registry, and the effect of its actions.

There is one lock. Whoever releases it first settles the machine and carries the actions out, so
clients hear of changes in the order they happened, and nobody sees one half done.
"""

from __future__ import annotations

import functools
import itertools
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar, cast

from scriptdbg.core import actions, ending, own_threads
from scriptdbg.core.actions import Announcement, Timeout
from scriptdbg.core.breakpoints import Breakpoints
from scriptdbg.core.checks import Checks
from scriptdbg.core.collector import NoCollection
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.feature import Feature
from scriptdbg.core.handles import Handles
from scriptdbg.core.host import Host
from scriptdbg.core.jobs import Jobs
from scriptdbg.core.language import Context, Frame, Language, Source
from scriptdbg.core.machine import Machine
from scriptdbg.core.output import Output
from scriptdbg.core.parking import Parker
from scriptdbg.core.reasons import Reason
from scriptdbg.core.settings import Settings
from scriptdbg.core.sources import Sources
from scriptdbg.core.state import MAIN
from scriptdbg.core.stopwatch import Stopwatch
from scriptdbg.core.sweeper import Sweeper
from scriptdbg.core.thread import DebugThread
from scriptdbg.core.timeline import Timeline
from scriptdbg.core.timers import Timers
from scriptdbg.core.wait import Wait
from scriptdbg.core.waking import Waker

TIMEOUT_SECONDS = dict.fromkeys(Timeout, 0.5) | {Timeout.GRACE: 0.05, Timeout.ARRIVAL: 0.02}

_Feature = TypeVar("_Feature", bound=Feature)


class Listener:
    """Whoever speaks for the debugger to its clients. No method may block."""

    def announce(self, news: Announcement) -> None:
        """Called with the debugger's lock held."""

    def announce_run(self, run: Sequence[actions.Paused] | Sequence[actions.Continued]) -> None:
        """Likewise, for these two kinds. A step brings one of each for every thread."""

    def output(self, output: Output) -> None:
        """Called without it, on the thread that printed."""

    def timers_changed(self) -> None:
        """`Debugger.run_timers` may be due sooner than it last said."""


class SettlingLock:
    """A re-entrant lock that calls `settle` just before its last release."""

    def __init__(self, settle: Callable[[], None]) -> None:
        self._settle = settle
        self._lock = threading.RLock()
        self._depth = 0
        self._no_collection = NoCollection()

    def __enter__(self) -> None:
        self._no_collection.__enter__()
        self._lock.acquire()
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        try:
            if self._depth == 1:
                self._settle()
        finally:
            self._depth = depth = self._depth - 1
            self._lock.release()
            if not depth:
                self._no_collection.__exit__()

    def is_held(self) -> bool:
        """By the calling thread."""
        return bool(self._lock._is_owned())  # type: ignore[attr-defined]


class Debugger:
    """One debugged program. `lock` guards every field, and those of the parts."""

    def __init__(self, hold_at_start: bool = False, checks: Checks | None = None) -> None:
        self.checks = checks or Checks()
        self.features: dict[type[Feature], Feature] = {}
        """Replaced whole, so that it can be read with no lock."""
        self.lock = SettlingLock(self.settle)
        self.listener = Listener()
        self.stop_serving: Callable[[int], None] = lambda exit_code: None
        self.before_exit: Callable[[int], None] = lambda exit_code: None
        """Whoever shares the process with the program can keep `end_process` here for ever."""
        self.new_parker: Callable[[], Parker] = Parker
        self.may_start_threads = True
        self.is_started = not hold_at_start
        self.settings = Settings()
        self.copies_streams = False
        """Some client wants to hear what the program writes to its standard streams."""
        self.frame_number = 0
        """Written by main alone."""
        self.languages: list[Language] = []
        self.host: Host | None = None
        self.node_id_of: Callable[[object], int | None] = lambda value: None
        """Asks the scene, if there is one."""
        self.threads: dict[int, DebugThread] = {}
        self.machine = Machine(lambda number: self.threads[number].in_host())
        self.machine.wait_in_host = lambda number: self.threads[number].segments[-1].wait_in_host()
        self.timers = Timers(lambda: self.listener.timers_changed())
        self.sources = Sources(self.languages)
        self.breakpoints = Breakpoints(self.sources, self.announce)
        self.jobs = Jobs(self)
        self.handles = Handles()
        self._sweeper = Sweeper()
        self.timeline = Timeline()
        self.stopped = Stopwatch()
        """It runs while main is held, or the run is on a journey. Reading it needs no lock."""
        self.on_settled: list[Callable[[Sequence[int]], None]] = []
        """Each is given the threads that may have changed, before any is woken or clients hear."""
        self.aside: Callable[[], AbstractContextManager[object]] = nullcontext
        """Surrounds whatever script the debugger runs, on the thread that runs it."""
        self._waker = Waker(self.machine, self.threads, self.timers)
        self._numbers = itertools.count(MAIN)
        self._news: list[Announcement] = []

    def feature(self, kind: type[_Feature]) -> _Feature:
        """It takes the lock only the first time."""
        if kind not in self.features:
            with self.lock:
                if kind not in self.features:
                    made = kind(self)  # It may make others.
                    self.features = self.features | {kind: made}
        return cast(_Feature, self.features[kind])

    def finish(self) -> None:
        """The program is over."""
        for feature in self.features.values():
            feature.finish()

    def end_process(self, exit_code: int) -> None:
        """The program can never go on. Call it without the lock, on a thread of ours."""
        ending.end_process(
            exit_code,
            self.finish,
            lambda: self.stop_serving(exit_code),
            lambda: self.before_exit(exit_code),
        )

    def add_thread(self, name: str, context: Context, number: int | None = None) -> DebugThread:
        """Register a thread; the first is main. It parks at its first safepoint.

        A run that can go back gives every `number`, so that a thread keeps its own."""
        with self.lock:
            thread = DebugThread(self, number or next(self._numbers), name, context)
            self.threads[thread.number] = thread
            self.machine.born(thread.number)
            return thread

    def remove_thread(self, thread: DebugThread) -> None:
        with self.lock:
            if self.machine.threads[thread.number].frozen:  # It had no statement left to park at.
                self.announce(actions.SettingsChanged())
            self.machine.ended(thread.number)

    def thread(self, number: int | None) -> DebugThread:
        """The thread with this number, or else the focused one."""
        number = self.machine.focused() if number is None else number
        if number not in self.machine.threads:
            raise BadRequest(f"there is no thread {number}; it may have ended")
        return self.threads[number]

    def node_of(self, frame: Frame | None) -> int | None:
        """The id of its `self`, if that is a node. It needs no lock, and runs no script."""
        value = None if frame is None else frame.self_value()
        return None if value is None else self.node_id_of(value)

    def surveying(self) -> AbstractContextManager[object]:
        """Surround questions about every thread with this, so that one look answers them all."""
        return self.host.surveying() if self.host else nullcontext()

    def add_source(self, source: Source) -> None:
        """Its breakpoints are in place when this returns."""
        with self.lock:
            self.breakpoints.source_added(source, replaced=self.sources.add(source))
            for feature in self.features.values():
                feature.source_added(source)

    def wait_for_start(self, thread: DebugThread) -> None:
        while not self.is_started:
            thread.wait(self.start_wait())

    def start_wait(self) -> Wait:
        return Wait(lambda: "start", is_needless=lambda: self.is_started)

    def announce(self, news: Announcement) -> None:
        self._news.append(news)

    def still_stops(self, reason: Reason) -> Reason | None:
        """What is left of a reason, now that its cause may have gone."""
        left = self.breakpoints.still_stops(reason)
        for feature in self.features.values():
            left = left and feature.still_stops(left)
        return left

    def unless_travelling(self, reason: Reason | None) -> Reason | None:
        """What is left of a thread's reason, if the run is on its way to another moment."""
        return self.timeline.stops_for(reason) if reason else None

    def review_alerts(self) -> None:
        """Something that threads may have hit is gone, or switched off."""
        self.machine.review_alerts(self.still_stops)
        for thread in self.threads.values():
            thread.post()  # It may be waiting for a condition that has gone.

    def run_timers(self) -> float | None:
        """Run those that are due, and give the next one's time on `time.monotonic`."""
        while True:
            with self.lock:
                try:
                    if not self.timers.run_earliest():
                        return self.timers.next_deadline()
                except Exception as fault:  # It must end neither the I/O thread nor other timers.
                    self.announce(actions.Notice(f"a fault in the debugger's timer: {fault!r}"))

    def settle(self) -> None:
        """Carry out what follows from the changes so far. Releasing the lock does this too."""
        # An action can lead to another event: a stop removes its temporary breakpoint.
        while True:
            if self.machine.step is None or not self.machine.step.goal:
                self.breakpoints.drop_goal()
            if self.breakpoints.synchronize():
                self.review_alerts()
            news, self._news = self._news, []
            todo = [*news, *self._settle_machine()]
            if todo:
                self._carry_out_all(todo)
            else:
                for language in self.languages:
                    language.settled()
                if not self._news and self.machine.is_settled():
                    break
        self.jobs.dispatch()

    def _settle_machine(self) -> list[actions.Action]:
        machine = self.machine
        todo = machine.settle()
        if machine.is_travelling or MAIN not in machine.threads:
            self.stopped.set_running(machine.is_travelling)
        elif MAIN in machine.last_settled or self.stopped.is_running:
            self.stopped.set_running(machine.holds(MAIN))
        for callback in self.on_settled:
            callback(machine.last_settled)
        return todo

    def _carry_out_all(self, todo: list[Any]) -> None:
        """Traps come first and wakes last, which leaves a crowd's news in one run."""
        for action in todo:
            if type(action) is actions.Trap:
                self.threads[action.thread].summon()
        rest = [each for each in todo if type(each) not in (actions.Trap, actions.Wake)]
        for kind, run in itertools.groupby(rest, type):
            if kind in (actions.Paused, actions.Continued):
                self.listener.announce_run([*run])
            else:
                for action in run:
                    self._carry_out(action)
        self._waker.wake([each.thread for each in todo if type(each) is actions.Wake])

    def _carry_out(self, action: actions.Action) -> None:
        match action:
            case actions.StartTimer(timeout):
                expire = functools.partial(self.machine.timed_out, timeout)
                self.timers.start(timeout, TIMEOUT_SECONDS[timeout], expire)
            case Announcement():
                self.listener.announce(action)
                self._follow_up(action)

    def _follow_up(self, news: Announcement) -> None:
        match news:
            case actions.Entered(reason=reason):
                self.breakpoints.retire_temporary(reason)
            case actions.Left() if self.machine.focus is None:
                # A host's finalizer may wait for one of the program's locks, so not under ours.
                if self.host is not None and (dying := self.handles.release()):
                    own_threads.start(dying.clear)
                self.handles = self.handles.successor()
                # A host collects after stops in its own way, and a schedule at moments of its own.
                if self.host is None and self.may_start_threads and not self.machine.is_scheduled:
                    self._sweeper.sweep_if_due()
            case actions.Ended(number):
                for feature in self.features.values():
                    feature.thread_ended(number)
                del self.threads[number]
