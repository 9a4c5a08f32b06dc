"""The profiler's switch, and what the debugger tells it: who is parked, and who waits."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

from scriptdbg.analysis.locks import Actor, LockGraph, Waiting, WaitKind
from scriptdbg.core import own_threads
from scriptdbg.core.actions import Announcement
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Context
from scriptdbg.core.thread import DebugThread
from scriptdbg.instruments.profiler import Profiler
from scriptdbg.instruments.profiler.pace import Pace, Setting, Stance
from scriptdbg.instruments.profiler.recorder import Recorder
from scriptdbg.instruments.profiler.threads import ThreadTree
from scriptdbg.instruments.profiler.tree import Subject
from scriptdbg.telemetry import Telemetry

_WAITS = (WaitKind.LOCK, WaitKind.JOIN, WaitKind.SIGNAL)


@dataclass(frozen=True, slots=True)
class ProfilingSwitched(Announcement):
    sections: bool = False
    functions: bool = False


class Timings(NamedTuple):
    seconds: float
    threads: list[ThreadTree]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class ProfilingFinished(Announcement):
    timings: Timings


class FunctionTimer:
    """A language's way to tell each thread's `Recorder` of its functions."""

    def switch(self, is_on: bool) -> None:
        """The debugger's lock is held. A recorder ignores what it is told while it is off."""

    def reset(self) -> None:
        """The figures are about to be dropped. The debugger's lock is held."""

    def calls_in(self, segment: Context) -> Iterable[Subject]:
        """The calls under way in it, outermost first, or none if it is another language's.

        It is called on the segment's thread, at the first event after a switch. As the profiler
        goes on, it is called on another, with the lock held, and then may give a rough answer."""
        return ()

    def is_waiting(self, thread: DebugThread) -> bool:
        """Likewise on another thread, for a wait that the graph of locks does not know of."""
        return False

    def notes(self) -> Iterable[str]:
        """What the profile lacks. Any thread may call it."""
        return ()


class Profiling(Feature):
    """Its methods need the debugger's lock, unless they say otherwise."""

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        telemetry = debugger.feature(Telemetry)
        self.profiler = telemetry.instruments.profiler
        self.state = ProfilingSwitched()
        self._graph = debugger.feature(LockGraph)
        self._timers: tuple[FunctionTimer, ...] = ()
        self._is_kept_on = False
        self._has_finished = False
        self._is_following = False
        """Whether it keeps up with the threads, as it does while anything is timed."""
        self._recorders: dict[int, Recorder] = {}
        self._held: set[int] = set()
        telemetry.replace(self.profiler, "calls_of", self._calls_of)
        telemetry.replace(telemetry.instruments.statistics.vitals, "running_time", self._main_time)
        debugger.aside = self.profiler.aside
        debugger.on_settled.append(self._follow)

    def add_timer(self, timer: FunctionTimer) -> None:
        self._timers += (timer,)
        if self.state.functions:
            timer.switch(True)

    def keep_on(self) -> None:
        """Time everything, even with no client. It takes the lock itself."""
        with self.debugger.lock:
            self._is_kept_on = True
            self.switch(sections=True, functions=True)

    def switch(self, *, sections: bool, functions: bool) -> None:
        was, state = self.state, ProfilingSwitched(sections, functions)
        if state == was:
            return
        self.state = state
        self.debugger.announce(state)
        others = [each for each in self._graph.wait_listeners if each != self._hear_of_wait]
        self._graph.wait_listeners = (*others, *[self._hear_of_wait] * (sections or functions))
        if functions != was.functions:
            for timer in self._timers:
                timer.switch(functions)
        self._apply()

    def reset(self) -> None:
        for timer in self._timers:
            timer.reset()
        now = self.profiler.clock()
        for recorder, pace in _own_paces(self.profiler):
            recorder.set_pace(pace.reset(now))
        self.profiler.set_pace(self.profiler.pace.reset(now))

    def timings(self) -> Timings:
        """Any thread may call it, and needs no lock."""
        threads, pace = self.profiler.threads.copy(), self.profiler.pace
        seconds = pace.read(self.profiler.clock()).counted - pace.at_reset.counted
        notes = sorted({note for each in threads for note in each.tree.notes})
        return Timings(seconds, threads, notes + [n for each in self._timers for n in each.notes()])

    # What the debugger tells

    def story(self) -> Iterable[Announcement]:
        return [self.state] if self.state != ProfilingSwitched() else []

    def thread_ended(self, number: int) -> None:
        self._held.discard(number)
        if (recorder := self._recorders.pop(number, None)) is not None:
            recorder.has_ended = True
            self._set_pace(recorder, self.profiler.clock(), is_parked=True)
            if not recorder.is_claimed:
                self.profiler.threads.retire(self.debugger.threads[number].ident, recorder)

    def rewound(self, copies: Sequence[object]) -> None:
        self.profiler.go_back()

    def detached(self) -> None:
        if not self._is_kept_on:
            self.switch(sections=False, functions=False)

    def finish(self) -> None:
        with self.debugger.lock:
            if not self._has_finished and (timings := self.timings()).threads:
                self.debugger.announce(ProfilingFinished(timings))
            self._has_finished = True
            for timer in self._timers if self.state.functions else ():
                timer.switch(False)
            self._apply()

    def let_go(self) -> None:
        self.debugger.on_settled = [it for it in self.debugger.on_settled if it != self._follow]
        _release(self.profiler)

    # The threads' clocks

    def _apply(self) -> None:
        """Tell every thread of a new setting."""
        is_muted = self.debugger.machine.is_travelling
        is_open = not (is_muted or self._has_finished)
        setting = Setting(
            is_open and self.state.sections, is_open and self.state.functions, is_muted
        )
        self._is_following = True
        self._follow_threads(self.debugger.machine.threads)
        with self.debugger.surveying() if setting.is_on else nullcontext():
            threads = self.debugger.threads if setting.is_on else {}
            stances = {number: self._stance_of(it, setting) for number, it in threads.items()}
        now = self.profiler.clock()
        unknown = Stance(shows_sections=setting.sections)
        for recorder, pace in _own_paces(self.profiler):
            stance = stances.get(recorder.number, unknown)
            recorder.set_pace(pace.switched(now, setting, stance, seen=recorder.seen))
        pace = self.profiler.pace
        self.profiler.set_pace(pace.switched(now, setting, unknown, seen=pace))

    def _follow(self, touched: Collection[int]) -> None:
        """The machine has settled, and only these threads can have been parked or let go."""
        machine, profiler = self.debugger.machine, self.profiler
        if machine.is_travelling != profiler.pace.setting.is_muted:
            self._apply()
        elif self._is_following or profiler.is_timing:
            is_steady = self._is_following == profiler.is_timing
            self._is_following = profiler.is_timing
            self._follow_threads(touched if is_steady else machine.threads)

    def _follow_threads(self, numbers: Collection[int]) -> None:
        machine, profiler = self.debugger.machine, self.profiler
        numbers = [each for each in numbers if each in machine.threads]
        self._held.difference_update(numbers)
        if self._is_following:
            self._held.update(filter(machine.holds, numbers))
        now, was = profiler.clock(), profiler.pace
        is_anyone_held = bool(self._held)
        is_stopped = machine.is_travelling or (machine.barrier_up() and not machine.released)
        is_stopped = self._is_following and (is_stopped or not self.debugger.is_started)
        for number in machine.threads if is_anyone_held != was.is_anyone_held else numbers:
            recorder = self._recorder_of(self.debugger.threads[number])
            was_parked = recorder.pace is not None and recorder.pace.is_parked
            is_parked = self._is_following and machine.is_parked(number, was_parked)
            self._set_pace(recorder, now, is_parked)
        if (is_stopped, is_anyone_held) != (was.is_parked, was.is_anyone_held):
            moved = was.moved_to(now)
            profiler.set_pace(moved._replace(is_parked=is_stopped, is_anyone_held=is_anyone_held))

    def _set_pace(self, recorder: Recorder, now: float, is_parked: bool) -> None:
        was, is_anyone_held = recorder.pace or self.profiler.pace, bool(self._held)
        if not recorder.pace or (is_parked, is_anyone_held) != (was.is_parked, was.is_anyone_held):
            moved = was.moved_to(now)
            recorder.set_pace(moved._replace(is_parked=is_parked, is_anyone_held=is_anyone_held))

    def _recorder_of(self, thread: DebugThread) -> Recorder:
        if (recorder := self._recorders.get(thread.number)) is None:
            recorder = self.profiler.threads.recorder_at(thread.ident)
            self._recorders[thread.number] = recorder
        recorder.number, recorder.name, recorder.has_ended = thread.number, thread.name, False
        return recorder

    def _stance_of(self, thread: DebugThread, setting: Setting) -> Stance:
        actor = self._graph.actors.get(thread.number)
        waiting = None if actor is None else actor.waiting
        is_waiting = waiting is not None and waiting.kind in _WAITS and not waiting.is_sighted
        is_waiting = is_waiting or any(each.is_waiting(thread) for each in self._timers)
        calls = self._calls_on(thread) if setting.functions else []
        return Stance(tuple(calls), is_waiting, setting.sections)

    # On the program's threads, with no lock

    def _main_time(self) -> float:
        return perf_counter() - self.debugger.stopped.seconds()

    def _calls_of(self, recorder: Recorder) -> list[Subject]:
        thread = self.debugger.threads.get(recorder.number)
        return [] if thread is None else self._calls_on(thread)

    def _calls_on(self, thread: DebugThread) -> list[Subject]:
        timers = self._timers
        return [call for each in thread.segments for it in timers for call in it.calls_in(each)]

    def _hear_of_wait(self, actor: Actor, waiting: Waiting, has_begun: bool) -> None:
        # One of our threads speaks for another, and too late.
        if waiting.kind in _WAITS and not own_threads.is_own(get_ident()):
            recorder = self.profiler.local.recorder
            (recorder.begin_wait if has_begun else recorder.end_wait)(waiting)


def _own_paces(profiler: Profiler) -> list[tuple[Recorder, Pace]]:
    return [(each, each.pace) for each in profiler.threads.live() if each.pace is not None]


def _release(profiler: Profiler) -> None:
    """Switch it off, forget its trees, and let every clock run."""
    now = profiler.clock()

    def released(pace: Pace) -> Pace:
        return pace.reset(now)._replace(setting=Setting(), is_parked=False, is_anyone_held=False)

    for recorder, pace in _own_paces(profiler):
        recorder.set_pace(released(pace))
    profiler.set_pace(released(profiler.pace))
