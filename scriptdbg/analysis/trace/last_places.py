"""The statement that each node of the scene last began in each script, while that was traced."""

from __future__ import annotations

from scriptdbg.core.language import Location

GENERATION = 30_000
"""Pairs of a node and a script. At least this many of the latest are kept, and at most twice it."""


class Bookmark:
    __slots__ = ("where",)

    def __init__(self) -> None:
        self.where: Location | None = None


class LastPlaces:
    """Any thread may use it, with no lock. It holds only ids, so it keeps no node alive."""

    def __init__(self) -> None:
        self._newer: dict[tuple[int, str], Bookmark] = {}
        self._older: dict[tuple[int, str], Bookmark] = {}

    def bookmark(self, node: int, path: str) -> Bookmark:
        """A call asks once, and then moves it at each statement."""
        key, newer = (node, path), self._newer
        if (found := newer.get(key)) is None:
            found = newer.setdefault(key, self._older.get(key) or Bookmark())
            if len(newer) >= GENERATION and newer is self._newer:
                self._older, self._newer = newer, {}
        return found

    def of(self, node: int, path: str) -> Location | None:
        found = self._newer.get((node, path)) or self._older.get((node, path))
        return None if found is None else found.where

    def clear(self) -> None:
        self._newer, self._older = {}, {}
