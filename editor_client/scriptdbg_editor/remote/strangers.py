"""Connections to one of our ports that have proved nothing. A newcomer takes the place of the
oldest, so they can neither use up the descriptors nor keep anybody out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from scriptdbg_protocol import admission


class Strangers:
    def __init__(self) -> None:
        self._stays: list[trio.CancelScope] = []

    @contextmanager
    def tolerating(self) -> Iterator[trio.CancelScope]:
        """The block is cut short when its time is up, or when it is pushed out."""
        if len(self._stays) >= admission.MAX_STRANGERS:
            self._stays.pop(0).cancel()
        with trio.move_on_after(admission.HELLO_SECONDS) as stay:
            self._stays.append(stay)
            try:
                yield stay
            finally:
                self.welcome(stay)

    def welcome(self, stay: trio.CancelScope) -> None:
        """It is a stranger no more, and its block may last."""
        stay.deadline = math.inf
        if stay in self._stays:
            self._stays.remove(stay)
