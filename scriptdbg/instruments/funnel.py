"""Work that many threads hand in, and that one at a time does, with nobody waiting."""

from __future__ import annotations

import os
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from scriptdbg.instruments.tally import Tally

MAX_WAITING = 10_000
"""Items that wait while a thread is held up in the middle of the work. Then the oldest go."""
_MAX_AT_ONCE = 2 * MAX_WAITING
"""So that other threads cannot keep one at the work for ever."""

_Item = TypeVar("_Item")

_funnels: set[weakref.ref[Funnel[Any]]] = set()


class Funnel(Generic[_Item]):
    """`work` gets the items in order, and never runs twice at once. `on_loss` takes its turn
    likewise, and gets the number of those that had to go."""

    def __init__(
        self, work: Callable[[_Item], object], on_loss: Callable[[int], object] = lambda count: None
    ) -> None:
        self._work = work
        self._on_loss = on_loss
        self._waiting: deque[_Item] = deque()
        self._lost = Tally()
        self._has_lost_some = False
        self._worker: dict[None, object] = {}  # The claim of whoever is at the work.
        _funnels.add(weakref.ref(self, _funnels.discard))

    def put(self, item: _Item) -> None:
        """It is done on return, unless another thread is at the work."""
        self._waiting.append(item)
        if len(self._waiting) > MAX_WAITING:
            with suppress(IndexError):
                self._waiting.popleft()
                self._lost.add_one()
                self._has_lost_some = True
        self.drain()

    def drain(self) -> None:
        """A reader calls it first, for what a worker has left undone."""
        # Not a lock: an interrupt could land between acquiring that and the `try`.
        claim, worker, waiting = object(), self._worker, self._waiting
        room = _MAX_AT_ONCE
        # Again, for what was put just before the claim was given up.
        while (waiting or self._has_lost_some) and room:
            try:
                if worker.setdefault(None, claim) is not claim:
                    return
                while (waiting or self._has_lost_some) and room:
                    room -= 1
                    self._do_next()
            finally:
                if worker.get(None) is claim:
                    del worker[None]

    def _do_next(self) -> None:
        if self._has_lost_some:
            self._has_lost_some = False
            if count := self._lost.take():
                self._on_loss(count)
        try:
            item = self._waiting.popleft()
        except IndexError:
            return
        self._work(item)


def _drop_lost_claims() -> None:
    """Only the thread that forked is here."""
    for reference in _funnels.copy():
        if (funnel := reference()) is not None:
            funnel._worker = {}


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_drop_lost_claims)
