"""Work that many threads hand in, and that one at a time does, with nobody waiting."""

from __future__ import annotations

import os
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

MAX_WAITING = 10_000
"""Items that wait while a thread is held up in the middle of the work. Then the oldest go."""
_MAX_AT_ONCE = 2 * MAX_WAITING
"""So that other threads cannot keep one at the work for ever."""

_Item = TypeVar("_Item")

_funnels: set[weakref.ref[Funnel[Any]]] = set()


class Funnel(Generic[_Item]):
    """`work` gets the items in order, and never runs twice at once."""

    def __init__(self, work: Callable[[_Item], object]) -> None:
        self._work = work
        self._waiting: deque[_Item] = deque(maxlen=MAX_WAITING)
        self._worker: dict[None, object] = {}  # The claim of whoever is at the work.
        _funnels.add(weakref.ref(self, _funnels.discard))

    def put(self, item: _Item) -> None:
        """It is done on return, unless another thread is at the work."""
        self._waiting.append(item)
        self.drain()

    def drain(self) -> None:
        """A reader calls it first, for what a worker has left undone."""
        # Not a lock: an interrupt could land between acquiring that and the `try`.
        claim, worker, waiting = object(), self._worker, self._waiting
        room = _MAX_AT_ONCE
        while waiting and room:  # Again, for what was put just before the claim was given up.
            try:
                if worker.setdefault(None, claim) is not claim:
                    return
                while waiting and room:
                    room -= 1
                    self._work(waiting.popleft())
            finally:
                if worker.get(None) is claim:
                    del worker[None]


def _drop_lost_claims() -> None:
    """Only the thread that forked is here."""
    for reference in _funnels.copy():
        if (funnel := reference()) is not None:
            funnel._worker = {}


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_drop_lost_claims)
