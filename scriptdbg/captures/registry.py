"""The captures and profilers that a program has registered, by prefix."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

from scriptdbg.captures.scene import SceneSource
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest, Busy, DebugError
from scriptdbg.core.jobs import Job
from scriptdbg.core.leash import Leash
from scriptdbg.core.state import MAIN
from scriptdbg.core.thread import DebugThread
from scriptdbg.instruments.register import Register

if TYPE_CHECKING:
    from scriptdbg.captures.viewport import Viewport

Capture = Callable[[str, list[Any], Leash], bool]
"""Takes a message's name, less its prefix, and its plain data. Says whether it knew the name."""

BUILT_IN_PREFIXES = ("scene", "profiler", "viewport", "console")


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
    """Any thread may register, with a single dictionary operation. Only main runs them.

    `owner` is a guest in the program, such as one load of a mod, or None for the program itself.
    """

    def __init__(self) -> None:
        self.send: Callable[[str, list[Any]], None] = lambda name, data: None
        """Sends a capture message to every client. The server replaces it."""
        self.viewport: Viewport | None = None
        """A program that has one sets it before any client can come."""
        self._captures = Register[Capture]()
        self._captures.set("profiler", None, self._toggle_profiler)
        self._profilers = Register[Profiler]()
        self._scenes = Register[SceneSource]()
        self._failed: set[str] = set()  # Main's alone.

    @property
    def scene(self) -> SceneSource | None:
        return self._scenes.winners().get("scene")

    def set_scene(self, scene: SceneSource | None, owner: Hashable = None) -> None:
        self._scenes.set("scene", owner, scene)

    def set_capture(self, prefix: str, capture: Capture | None, owner: Hashable = None) -> None:
        if prefix in BUILT_IN_PREFIXES:
            raise BadRequest(f"the capture prefix '{prefix}' belongs to the debugger")
        self._captures.set(prefix, owner, capture)

    def set_profiler(self, name: str, profiler: Profiler | None, owner: Hashable = None) -> None:
        self._profilers.set(name, owner, profiler)

    def drop(self, owner: Hashable) -> None:
        self._captures.drop(owner)
        self._profilers.drop(owner)

    def deliver(self, message: str, data: list[Any], leash: Leash) -> None:
        prefix, _, name = message.partition(":")
        capture = self._captures.winners().get(prefix)
        if capture is None:
            raise UnknownCapture(f"no capture is registered for {prefix[:80]!r}")
        if not capture(name, data, leash):
            raise UnknownCapture(f"the capture {prefix!r} does not know {name[:80]!r}")

    def end_frame(self, debugger: Debugger) -> None:
        """Main calls this once a frame."""
        debugger.frame_number += 1
        main = debugger.threads[MAIN]
        for name, profiler in self._profilers.winners().items():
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
        profiler = self._profilers.winners().get(name)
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
