"""A bounded tree of calls. One thread writes it, and any may copy it."""

from __future__ import annotations

import weakref
from typing import Literal

MAX_DEPTH = 128
MAX_NODES = 20_000
"""For each thread. The last fifth is for calls that have lost their place in the tree."""

TOO_DEEP = f"Calls more than {MAX_DEPTH} deep are shown side by side at that depth."
TOO_WIDE = (
    "There were too many paths of calls, so some calls are shown with no caller. Counts and own "
    "times are whole, but the totals of their callers are short."
)
TOO_MANY = "There were too many functions and sections, so some are summed as (others)."

Kind = Literal["section", "function"]


class Subject:
    """A section or a function. Get it from `subject`, since it is compared by identity."""

    __slots__ = ("__weakref__", "anchor", "kind", "line", "name", "path")

    def __init__(
        self, kind: Kind, name: str, path: str | None, line: int | None, anchor: str | None
    ) -> None:
        self.kind = kind
        self.name = name
        self.path = path
        self.line = line
        self.anchor = anchor


_subjects: weakref.WeakValueDictionary[object, Subject] = weakref.WeakValueDictionary()


def subject(
    kind: Kind,
    name: str,
    path: str | None = None,
    line: int | None = None,
    anchor: str | None = None,
) -> Subject:
    """It is slow, so keep the result."""
    key = kind, name, path, line, anchor
    return _subjects.setdefault(key, Subject(*key))


_OTHERS = subject("section", "(others)")


class Node:
    """Times are in seconds. A total is not kept: it is the sum of a subtree."""

    __slots__ = ("callees", "calls", "depth", "own", "parent", "spent", "subject", "waiting")

    def __init__(self, subject: Subject, parent: Node | None) -> None:
        self.subject = subject
        self.parent = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.callees: dict[Subject, Node] = {}
        """Where a call from here goes. That is a child, unless the tree was cut."""
        self.calls = 0
        self.own = 0.0
        self.waiting = 0.0
        self.spent = 0.0
        """In the fast lane, which leaves it in the parent's `own` too. A copy has none."""


class Tree:
    def __init__(self, limit: int = MAX_NODES) -> None:
        self.root = Node(_OTHERS, None)
        """It stands for being in no call, and is not shown."""
        self.nodes: list[Node] = []
        """It only grows, and a parent comes before its children."""
        self.notes: set[str] = set()
        self._limit = limit
        self._links = 0

    def callee(self, caller: Node, called: Subject) -> Node:
        if (node := caller.callees.get(called)) is not None:
            return node
        if caller.depth == MAX_DEPTH and caller.parent is not None:
            self.notes.add(TOO_DEEP)
            node = self.callee(caller.parent, called)
        elif len(self.nodes) < self._limit * (1 if caller is self.root else 0.8) or (
            caller is self.root and called is _OTHERS
        ):
            self.nodes.append(node := Node(called, caller))
            caller.callees[called] = node  # Only now, lest an interrupt leave it unlisted.
            return node
        elif caller is self.root:
            self.notes.add(TOO_MANY)
            return self.callee(caller, _OTHERS)
        else:
            self.notes.add(TOO_WIDE)
            node = self.callee(self.root, called)
        if self._links < self._limit and node.subject is called:
            self._links += 1
            caller.callees[called] = node
        return node

    def absorb(self, other: Tree) -> None:
        """Add its figures, while its thread may be writing it."""
        twins: dict[Node | None, Node] = {other.root: self.root}
        for node in other.nodes.copy():
            twins[node] = twin = self.callee(twins[node.parent], node.subject)
            twin.calls += node.calls
            spent = node.spent
            twin.own += node.own + spent
            twins[node.parent].own -= spent
            twin.waiting += node.waiting
        self.notes |= other.notes.copy()
