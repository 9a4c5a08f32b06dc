"""Finding the functions that are too brief to time.

Two hooks take most of a microsecond. A function that does less than that, and is called without
pause, would slow the program many times over, and its figures would be mostly our own.
"""

from __future__ import annotations

from collections.abc import Collection

from scriptdbg.instruments.profiler.tree import Node, Subject

BATCH = 1000
"""The hooks ask about a node after each so many of its calls."""
MANY_CALLS = 100_000
WITHIN_SECONDS = 2.0
OWN_SECONDS = 2e-6
"""Of a call, on average. It includes a part of the hooks' time."""

_MAX_NAMED = 10


class BriefCalls:
    """Any thread may use it. A batch that is lost in a race only delays the verdict."""

    def __init__(self) -> None:
        self._counts: dict[Subject, tuple[float, int]] = {}
        """Since when each function's have been counted, and how many there were."""

    def are_too_many(self, node: Node, now: float) -> bool:
        """The node has had another batch of calls."""
        if node.own >= node.calls * OWN_SECONDS:
            return False
        since, calls = self._counts.get(node.subject, (now, 0))
        if now - since > WITHIN_SECONDS:
            since, calls = now, 0
        self._counts[node.subject] = since, calls + BATCH
        return calls + BATCH >= MANY_CALLS


def note_on(functions: Collection[Subject]) -> str | None:
    names = sorted(each.name for each in functions)
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED:] = [f"and {len(names) - _MAX_NAMED:,} more"]
    if not names:
        return None
    return (
        f"Called too often and too briefly to time: {', '.join(names)}. The figures of each stop "
        f"after a burst of {MANY_CALLS:,} calls, and its time since then is its callers' own."
    )
