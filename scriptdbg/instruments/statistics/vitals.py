"""The built-in events that need no debugger: frame time, thread count and node count."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

from scriptdbg.instruments.events import Events

FRAMELESS_SECONDS = 0.1
"""How often threads are counted while no frame ends."""


def _python_threads() -> int:
    """Not `active_count`, which takes a lock."""
    return len(threading._active)  # type: ignore[attr-defined]


class Vitals:
    """Whoever runs the frames, or has a debugger, replaces the functions. Main calls the methods,
    unless said."""

    def __init__(self, events: Events) -> None:
        self.running_time: Callable[[], float] = time.perf_counter
        """Main's, in seconds. It stands still while the debugger holds that thread."""
        self.count_threads: Callable[[], int] = _python_threads
        self.count_nodes: Callable[[], int | None] = lambda: None
        self.count_own_nodes: Callable[[bool], int | None] | None = None
        """For a host's own scene, which wins over its mods'. It is told if anybody listens."""
        self.frame_time = events.named("frame_time", "ms")
        self.work = events.named("frame_time/work", "ms")
        self.threads = events.named("threads", "threads")
        self.nodes = events.named("nodes", "nodes")
        self._frame_began: float | None = None
        self._work_began: float | None = None
        self._counted_at = -FRAMELESS_SECONDS

    def begin_work(self) -> None:
        """For an engine that sleeps between frames."""
        self._work_began = self.running_time() if self.work.listeners() else None

    def skip_frame(self) -> None:
        """The time since the last frame ended is no frame's."""
        self._frame_began = self._work_began = None

    def end_frame(self) -> None:
        began, work_began = self._frame_began, self._work_began
        self._frame_began = self._work_began = None
        if work_began is not None or self.frame_time.listeners():
            self._frame_began = now = self.running_time()
            for event, since in (self.frame_time, began), (self.work, work_began):
                if since is not None:
                    event.emit(max(0.0, now - since) * 1000)
        if self.threads.listeners():
            self._count_threads()
        if count_own := self.count_own_nodes:
            count = count_own(bool(self.nodes.listeners()))
        else:
            count = self.count_nodes() if self.nodes.listeners() else None
        if count is not None:
            self.nodes.emit(float(count))

    def count_threads_if_due(self) -> None:
        """For a program that ends no frames. Any thread may call it."""
        if self.threads.listeners() and time.monotonic() - self._counted_at >= FRAMELESS_SECONDS:
            self._count_threads()

    def _count_threads(self) -> None:
        self._counted_at = time.monotonic()
        self.threads.emit(float(self.count_threads()))
