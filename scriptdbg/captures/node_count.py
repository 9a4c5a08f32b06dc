"""How many nodes a Python program's scene has. Only its own code can say what a node's children
are, so a large scene is walked a little on each frame."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

NODES_A_FRAME = 500
MAX_COUNTED = 1_000_000
"""A scene may make up children without end."""

_END = object()


class NodeCount:
    """Main alone uses it."""

    def __init__(self, root: object, children: Callable[[Any], Iterable[object]]) -> None:
        self.last: int | None = None
        """From the latest walk that was finished."""
        self._root = root
        self._children = children
        self._levels: list[Iterator[object]] = []
        self._seen: dict[int, object] = {}
        """A node counts once. It is kept until the walk ends, so that no other gets its id."""

    def forget(self) -> None:
        self.last, self._levels, self._seen = None, [], {}

    def walk_on(self) -> None:
        """Runs the program's code."""
        levels, seen = self._levels, self._seen
        if not levels:
            levels.append(iter([self._root]))
        for _ in range(NODES_A_FRAME):
            while levels and (node := next(levels[-1], _END)) is _END:
                levels.pop()
            if not levels or len(seen) >= MAX_COUNTED:
                self.last, self._levels, self._seen = len(seen), [], {}
                return
            if id(node) not in seen:
                seen[id(node)] = node
                # A copy, since the program changes its own between frames.
                if children := [*islice(self._children(node), MAX_COUNTED - len(seen))]:
                    levels.append(iter(children))
