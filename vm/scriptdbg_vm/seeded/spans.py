"""A set of numbers that mostly come in runs."""

from __future__ import annotations

from bisect import bisect_right


class Spans:
    def __init__(self) -> None:
        self._edges: list[int] = []  # Each run's first number, and the one after its last.

    def add(self, number: int) -> bool:
        """Say whether it is new."""
        edges = self._edges
        index = bisect_right(edges, number)
        if index % 2:
            return False
        joins_last, joins_next = number in edges[index - 1 : index], number + 1 in edges[index:][:1]
        new = [*[number] * (not joins_last), *[number + 1] * (not joins_next)]
        edges[index - joins_last : index + joins_next] = new
        return True

    def forget_from(self, number: int) -> None:
        index = bisect_right(self._edges, number - 1)
        self._edges[index:] = [number] * (index % 2)
