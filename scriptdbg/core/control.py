"""Run control, as clients ask for it. Call these with the debugger's lock held."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.core.actions import SettingsChanged, Started
from scriptdbg.core.breakpoints import Spot
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Site
from scriptdbg.core.reasons import ENTRY
from scriptdbg.core.settings import Settings
from scriptdbg.core.state import MAIN, Mode
from scriptdbg.core.stepping import Step, StepKind

_NEGLECT_SECONDS = 0.1


def detach(debugger: Debugger) -> None:
    """The last client has gone."""
    debugger.machine.detach()
    debugger.timeline.end_journey()
    debugger.breakpoints.clear()
    debugger.settings = Settings()
    for feature in debugger.features.values():
        feature.detached()


def start(debugger: Debugger, stop_on_entry: bool) -> None:
    if debugger.is_started:
        return
    debugger.is_started = True
    debugger.announce(Started())
    for thread in debugger.threads.values():
        thread.post()
    if stop_on_entry:
        debugger.machine.move_step(Step(StepKind.INTO, MAIN, reason=ENTRY), MAIN)


def start_if_neglected(debugger: Debugger, is_client_coming: Callable[[], bool]) -> None:
    """Have a program that waits for `start` begin by itself, once it has no client to wait for."""

    def look() -> None:
        if not (debugger.machine.attached or is_client_coming()):
            start(debugger, stop_on_entry=False)
        elif not debugger.is_started:
            debugger.timers.start(look, _NEGLECT_SECONDS, look)

    look()


def step(debugger: Debugger, kind: StepKind, to: Spot | None = None, alone: bool = False) -> None:
    machine = debugger.machine
    thread = debugger.thread(machine.steppable())
    goal: frozenset[Site] = debugger.breakpoints.aim_at(to) if to else frozenset()
    # A native thread's top frame may be gone by now, so any statement will have to do.
    frame = thread.top() if machine.is_readable(thread.number) else None
    if frame is not None:
        frame.follow()
    if frame is not None or goal:
        machine.begin_step(Step(kind, thread.number, frame, goal), alone)
    elif machine.is_readable(thread.number):
        machine.begin_step(None, alone)
    else:
        machine.begin_step(Step(StepKind.INTO, thread.number), alone)


def set_frozen(debugger: Debugger, number: int, frozen: bool) -> None:
    debugger.machine.set_frozen(number, frozen)
    debugger.announce(SettingsChanged())


def set_mode(debugger: Debugger, mode: Mode) -> None:
    debugger.machine.set_mode(mode)
    debugger.announce(SettingsChanged())


def set_skipping(debugger: Debugger, skipping: bool) -> None:
    debugger.breakpoints.set_skipping(skipping)
    debugger.announce(SettingsChanged())


def change_settings(debugger: Debugger, settings: Settings) -> None:
    debugger.settings = settings
    debugger.announce(SettingsChanged())
