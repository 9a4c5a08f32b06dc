"""The captures and profilers that a program has registered, by prefix."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from scriptdbg.captures.scene import SceneSource
from scriptdbg.core.errors import BadRequest, Busy, DebugError
from scriptdbg.core.jobs import Job
from scriptdbg.core.leash import Leash
from scriptdbg.core.thread import DebugThread

Capture = Callable[[str, list[Any], Leash], bool]
"""Takes a message's name, less its prefix, and its plain data. Says whether it knew the name."""

BUILT_IN_PREFIXES = ("scene", "profiler")


class UnknownCapture(DebugError):
    pass


class Profiler(ABC):
    """A program feeds it data whenever it likes. Clients switch it, and frames tick it."""

    @abstractmethod
    def is_enabled(self) -> bool: ...

    @abstractmethod
    def toggle(self, enable: bool, options: list[Any], leash: Leash) -> None: ...

    @abstractmethod
    def tick(self, leash: Leash) -> None: ...


class Captures:
    """Any thread may register, with a single dictionary operation. Only main runs them."""

    def __init__(self) -> None:
        self.scene: SceneSource | None = None
        self.send: Callable[[str, list[Any]], None] = lambda name, data: None
        """Sends a capture message to every client. The server replaces it."""
        self._captures: dict[str, Capture] = {"profiler": self._toggle_profiler}
        self._profilers: dict[str, Profiler] = {}
        self._failed: set[str] = set()  # Main's alone.

    def set_capture(self, prefix: str, capture: Capture | None) -> None:
        if prefix in BUILT_IN_PREFIXES:
            raise BadRequest(f"the capture prefix '{prefix}' belongs to the debugger")
        if capture is None:
            self._captures.pop(prefix, None)
        else:
            self._captures[prefix] = capture

    def set_profiler(self, name: str, profiler: Profiler | None) -> None:
        if profiler is None:
            self._profilers.pop(name, None)
        else:
            self._profilers[name] = profiler

    def deliver(self, message: str, data: list[Any], leash: Leash) -> None:
        prefix, _, name = message.partition(":")
        capture = self._captures.get(prefix)
        if capture is None:
            raise UnknownCapture(f"no capture is registered for {prefix[:80]!r}")
        if not capture(name, data, leash):
            raise UnknownCapture(f"the capture {prefix!r} does not know {name[:80]!r}")

    def end_frame(self, main: DebugThread) -> None:
        for name, profiler in self._profilers.copy().items():
            if profiler.is_enabled() and name not in self._failed:
                report = functools.partial(self._tick_finished, main, name)
                main.serve_captures(first=Job(profiler.tick, report))
        main.serve_captures()

    def _tick_finished(self, main: DebugThread, name: str, outcome: object) -> None:
        # A stop only costs it that tick. Any other failure would come sixty times a second.
        if isinstance(outcome, Exception) and not isinstance(outcome, Busy):
            self._failed.add(name)
            text = f"the profiler {name!r} is not ticked until it is toggled again: {outcome}"
            main.report("error", text)

    def _toggle_profiler(self, name: str, data: list[Any], leash: Leash) -> bool:
        profiler = self._profilers.get(name)
        if profiler is None:
            return False
        self._failed.discard(name)
        match data:
            case [bool(enable)]:
                profiler.toggle(enable, [], leash)
            case [bool(enable), list(options)]:
                profiler.toggle(enable, options, leash)
            case _:
                raise BadRequest("a profiler's data must be [enable] or [enable, [options]]")
        return True
