"""A thread's calls as a tree that can be trusted, whatever a peer sent as its lists."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from scriptdbg_protocol.profiling import Profile, ThreadProfile


@dataclass(slots=True, eq=False)
class Node:
    """`what` is an index in `Profile.profiled`. No number is negative, and the times add up."""

    what: int
    calls: int
    own: int
    waiting: int
    total: int = 0
    children: list[Node] = field(default_factory=list, repr=False)


def roots_of(thread: ThreadProfile, profile: Profile) -> list[Node]:
    """A node that makes no sense is left out, with all below it."""
    roots: list[Node] = []
    nodes: dict[int, Node] = {}
    items = zip(thread.parents, thread.what, thread.calls, thread.own, thread.waiting, strict=False)
    for index, (parent, what, calls, own, waiting) in enumerate(items):
        if (parent == -1 or parent in nodes) and 0 <= what < len(profile.profiled):
            nodes[index] = Node(what, max(calls, 0), max(own, 0), max(waiting, 0))
            (roots if parent == -1 else nodes[parent].children).append(nodes[index])
    for node in reversed(nodes.values()):
        node.total = node.own + node.waiting + sum(child.total for child in node.children)
    return roots


def walk(roots: list[Node]) -> Iterator[tuple[bool, Node]]:
    """Each node twice: with True before its children, and False after. No depth is too great."""
    to_do = [(True, root) for root in reversed(roots)]
    while to_do:
        is_entering, node = to_do.pop()
        yield is_entering, node
        if is_entering:
            to_do.append((False, node))
            to_do.extend((True, child) for child in reversed(node.children))
