"""Ids for the nodes of a scene that has none of its own. None is used twice in a process."""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Container, Iterable
from typing import NamedTuple

_FIRST_SWEEP = 1024

_numbers = itertools.count(2)  # The root of the mods is 1.


class _Entry(NamedTuple):
    number: int
    reference: weakref.ref[object]
    """To the node, or to its class if it allows none."""
    is_exact: bool


class NodeIds:
    """It keeps no node alive, and calls none of their methods. Any thread may use it."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}  # By address.
        self._inexact: set[int] = set()
        self._lock = threading.RLock()  # For changes.
        self._sweep_at = _FIRST_SWEEP

    def known(self, node: object) -> int | None:
        if (entry := self._entries.get(id(node))) is None:
            return None
        number, reference, is_exact = entry
        return number if reference() is (node if is_exact else type(node)) else None

    def of(self, node: object) -> int:
        return self.known(node) or self._add(node)

    def of_all(self, nodes: Iterable[object]) -> list[int]:
        """As `of`, with no call of ours for most."""
        get = self._entries.get
        return [
            it.number if (it := get(id(node))) and it.reference() is node else self.of(node)
            for node in nodes
        ]

    def find(self, number: int) -> object:
        """None if it is gone, or allows no weak reference."""
        found = (it for it in self._entries.copy().values() if it.number == number and it.is_exact)
        return next((each.reference() for each in found), None)

    def note_whole_scene(self, addresses: Container[int]) -> None:
        """A node that allows no weak reference is taken for dead once it is seen to have left, so
        that its id does not pass to the next object at its address."""
        with self._lock:
            for address in [each for each in self._inexact if each not in addresses]:
                self._inexact.remove(address)
                self._entries.pop(address, None)

    def _add(self, node: object) -> int:
        with self._lock:
            if number := self.known(node):
                return number
            if len(self._entries) >= self._sweep_at:
                entries = self._entries.items()
                self._entries = {at: it for at, it in entries if it.reference() is not None}
                self._sweep_at = _FIRST_SWEEP + 2 * len(self._entries)
            try:
                reference, is_exact = weakref.ref(node), True
                self._inexact.discard(id(node))
            except TypeError:
                reference, is_exact = weakref.ref(type(node)), False
                self._inexact.add(id(node))
            entry = self._entries[id(node)] = _Entry(next(_numbers), reference, is_exact)
            return entry.number
