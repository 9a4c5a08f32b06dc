"""Work that is no part of the program's run: compiling, and a debugger's evaluations.

It must leave no trace that a script could notice, or a replay would differ from its recording. So
its objects are numbered apart from the program's, and it puts random generators back as they were.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from scriptdbg_vm.values.random import Pcg32


class Apart(threading.local):
    is_on = False
    _states: dict[Pcg32, tuple[int, int]]

    @contextmanager
    def __call__(self) -> Iterator[None]:
        if self.is_on:
            yield
            return
        self._states = {}
        try:
            self.is_on = True
            yield
        finally:
            self.is_on = False
            while self._states:
                generator, before = self._states.popitem()
                generator.seed, generator.state = before

    def borrow(self, generator: Pcg32) -> None:
        """Call it before a draw, in a run where no other thread can be drawing meanwhile."""
        if self.is_on:
            self._states.setdefault(generator, (generator.seed, generator.state))
