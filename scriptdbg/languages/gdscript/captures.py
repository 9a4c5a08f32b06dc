"""Captures and profilers that scripts registered with EngineDebugger. Main runs them, each on a
stack of its own that owns none of main's mutexes."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from scriptdbg.analysis.labels import Labels
from scriptdbg.captures.registry import Captures, Profiler
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.leash import Leash
from scriptdbg.languages.gdscript.claims import ClaimingHooks
from scriptdbg.languages.gdscript.labels import read_label
from scriptdbg.languages.gdscript.plain import from_plain, to_plain
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg_vm.engine.debugger import EngineProfiler
from scriptdbg_vm.engine.state import FRAMES_PER_SECOND
from scriptdbg_vm.runtime.aside import Aside
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.errors import LoggedError


class _Messages:
    hits = 0


class CapturingHooks(ClaimingHooks):
    """A VM's EngineDebugger, joined to the debugger's captures, claims and labels."""

    is_debugging = True
    _main: ScriptContext

    def __init__(self, debugger: Debugger, captures: Captures) -> None:
        super().__init__(debugger)
        debugger.feature(Labels).add_reader(read_label)
        self._captures = captures
        self._debugger = debugger
        self._messages = _Messages()

    def run_aside(self, leash: Leash, run: Callable[[Aside], Any]) -> Any:
        """As a capture is run."""
        return self._main.run_aside(leash, run, shares_locks=False)

    def capture_changed(self, prefix: str, callable: object) -> None:
        capture = None if callable is None else partial(_call_capture, self._main, callable)
        with _refusals_logged():
            self._captures.set_capture(prefix, capture, owner=self)

    def profiler_changed(self, name: str, profiler: EngineProfiler | None) -> None:
        adapted = ScriptProfiler(self._main, profiler) if profiler else None
        self._captures.set_profiler(name, adapted, owner=self)

    def message_sent(self, name: str, data: object) -> None:
        with _refusals_logged():
            plain = to_plain(data)
            if self._is_news():
                self._captures.send(name, plain)

    def _is_news(self) -> bool:
        """A run that has gone back sends nothing again, though a capture may always answer."""
        if not self._debugger.machine.is_scheduled or self._main.vm.machine.apart.is_on:
            return True
        return self._debugger.timeline.count(self._messages).is_new


@contextmanager
def _refusals_logged() -> Iterator[None]:
    try:
        yield
    except BadRequest as error:
        raise LoggedError(f"EngineDebugger: {error}.") from None


def _call_capture(
    main: ScriptContext, callable: object, name: str, data: list[Any], leash: Leash
) -> bool:
    arguments = (name, from_plain(data))
    result = main.run_aside(
        leash, lambda aside: aside.call(callable, arguments), shares_locks=False
    )
    return result is not False  # One that returns nothing has made no complaint.


def run_steps(main: ScriptContext, steps: Steps, leash: Leash) -> None:
    main.run_aside(leash, lambda aside: aside.run(steps), shares_locks=False)


class ScriptProfiler(Profiler):
    def __init__(self, main: ScriptContext, profiler: EngineProfiler) -> None:
        self._main = main
        self._profiler = profiler
        self._last_tick: float | None = None

    def is_enabled(self) -> bool:
        scheduler = self._profiler.machine.scheduler
        if scheduler is not None and scheduler.take.altered is None:
            return False  # A replay with no debugger would have no ticks. Toggling it alters a run.
        if not self._profiler.is_enabled:
            self._last_tick = None
        return self._profiler.is_enabled

    def toggle(self, enable: bool, options: list[Any], leash: Leash) -> None:
        run_steps(self._main, self._profiler.toggle(enable, from_plain(options)), leash)

    def tick(self, leash: Leash) -> None:
        now, nominal = time.monotonic(), 1 / FRAMES_PER_SECOND
        elapsed = nominal if self._last_tick is None else now - self._last_tick
        self._last_tick = now
        run_steps(self._main, self._profiler.tick(elapsed, nominal), leash)
