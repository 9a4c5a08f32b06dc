"""The context label that code sets for a block, which says on whose behalf a thread is at work.

Nothing is stored here. Each language keeps a label where it ends with its block by itself.
"""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Context
from scriptdbg.core.thread import DebugThread

MAX_LENGTH = 200

Reader = Callable[[DebugThread, Context], str | None]
"""Gives the innermost label in one segment of the calling thread, if the segment is its kind."""


class Labels(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._readers: tuple[Reader, ...] = ()

    def add_reader(self, reader: Reader) -> None:
        with self.debugger.lock:
            if reader not in self._readers:
                self._readers += (reader,)

    def current(self, thread: DebugThread) -> str | None:
        """The innermost in any language. Call it on the thread itself. It takes no lock, and runs
        none of the program's code."""
        for segment in reversed(thread.segments):
            for read in self._readers:
                if (label := read(thread, segment)) is not None:
                    return label[:MAX_LENGTH]
        return None
