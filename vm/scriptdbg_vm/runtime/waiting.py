"""Who to wake when a resource comes free."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context


class Waiters:
    """The contexts that wait for one resource."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._contexts: list[Context] = []

    @contextmanager
    def joined_by(self, context: Context) -> Iterator[None]:
        with self._lock:
            self._contexts.append(context)
        try:
            yield
        finally:
            self.part_with(context)

    def part_with(self, context: Context) -> None:
        with self._lock:
            self._contexts.remove(context)

    def wake(self) -> None:
        """Wake them all: a debugger may be holding any one of them."""
        with self._lock:
            contexts = self._contexts.copy()
        for context in contexts:
            context.wake()
