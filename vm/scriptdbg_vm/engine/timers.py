"""Timer and SceneTreeTimer. Both count frames' deltas, not the clock."""

from __future__ import annotations

from operator import attrgetter

from scriptdbg_vm.engine.declaring import add_field, add_property, guarded
from scriptdbg_vm.engine.node import INTERNAL_PHYSICS_PROCESS, INTERNAL_PROCESS, READY, Node
from scriptdbg_vm.engine.node_class import NODE
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object, RefCounted
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.errors import LoggedError

_PHYSICS_CALLBACK = 0
_IDLE_CALLBACK = 1
_ROUNDING = 1e-9  # So that a tenth of a second is six frames, however the subtractions round.


def _frame_time(timer: Object, ignore_time_scale: bool) -> float:
    engine = engine_of(timer.machine)
    return engine.frame_seconds if ignore_time_scale else engine.delta


class SceneTreeTimer(RefCounted):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.time_left = 0.0
        self.process_always = True
        self.in_physics = False
        self.ignore_time_scale = False

    def advance(self) -> bool:
        """Counts one frame, and tells whether the time is up."""
        self.time_left -= _frame_time(self, self.ignore_time_scale)
        if self.time_left > _ROUNDING:
            return False
        self.time_left = 0.0
        return True


SCENE_TREE_TIMER = NativeClass("SceneTreeTimer", REF_COUNTED, SceneTreeTimer, instantiable=False)
SCENE_TREE_TIMER.add_signals("timeout")
add_field(SCENE_TREE_TIMER, "time_left: float")


class Timer(Node):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.wait_time = 1.0
        self.one_shot = False
        self.autostart = False
        self.paused = False
        self.ignore_time_scale = False
        self.process_callback = _IDLE_CALLBACK
        self.remaining: float | None = None
        """None while it is stopped."""

    def on_notification(self, context: Context, what: int) -> Steps | None:
        if what in (INTERNAL_PROCESS, INTERNAL_PHYSICS_PROCESS):
            return self.emit(context, "timeout") if self._advance() else None
        if what == READY and self.autostart:
            self.autostart = False
            self.run_for(self.wait_time)
        return super().on_notification(context, what)

    def run_for(self, seconds: float | None) -> None:
        self.remaining = seconds
        running = seconds is not None and not self.paused
        in_physics = self.process_callback == _PHYSICS_CALLBACK
        self.set_ticking(INTERNAL_PHYSICS_PROCESS, running and in_physics)
        self.set_ticking(INTERNAL_PROCESS, running and not in_physics)

    def _advance(self) -> bool:
        if self.remaining is None:
            return False
        self.remaining -= _frame_time(self, self.ignore_time_scale)
        if self.remaining > _ROUNDING:
            return False
        if self.one_shot:
            self.run_for(None)
        else:
            self.remaining += self.wait_time
        return True


def _set_wait_time(_: Context, timer: Timer, seconds: float) -> None:
    if not seconds > 0:
        raise LoggedError("A Timer's wait time must be greater than zero.")
    timer.wait_time = seconds


def _set_paused(_: Context, timer: Timer, paused: bool) -> None:
    timer.paused = paused
    timer.run_for(timer.remaining)


def _set_process_callback(_: Context, timer: Timer, callback: int) -> None:
    timer.process_callback = callback
    timer.run_for(timer.remaining)


TIMER = NativeClass("Timer", NODE, Timer)
TIMER.add_signals("timeout")
TIMER.add_enum(
    "TimerProcessCallback",
    TIMER_PROCESS_PHYSICS=_PHYSICS_CALLBACK,
    TIMER_PROCESS_IDLE=_IDLE_CALLBACK,
)
add_property(TIMER, "wait_time: float", attrgetter("wait_time"), _set_wait_time)
add_property(TIMER, "time_left: float", lambda timer: max(timer.remaining or 0.0, 0.0))
add_property(TIMER, "paused: bool", attrgetter("paused"), _set_paused)
add_property(TIMER, "process_callback: int", attrgetter("process_callback"), _set_process_callback)
add_field(TIMER, "one_shot: bool")
add_field(TIMER, "autostart: bool")
add_field(TIMER, "ignore_time_scale: bool")
TIMER.methods.add("is_stopped() -> bool", lambda timer: timer.remaining is None)


@guarded(TIMER, "start(time_sec: float = -1) -> void")
def _start(_: Context, timer: Timer, seconds: float) -> None:
    if timer.tree is None:
        raise LoggedError("Cannot start a Timer outside the tree. Add it first, or set autostart.")
    if seconds > 0:
        timer.wait_time = seconds
    timer.run_for(timer.wait_time)


@guarded(TIMER, "stop() -> void")
def _stop(_: Context, timer: Timer) -> None:
    timer.autostart = False
    timer.run_for(None)
