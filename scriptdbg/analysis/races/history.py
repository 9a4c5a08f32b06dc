"""The recent accesses to one variable, and which of them a new one races with.

A history is a plain list, which threads share with no lock. Each adds its own access and only then
looks at the others, so of two that come at once at least one sees the other.
"""

from __future__ import annotations

from typing import Any, Final, TypeAlias

from scriptdbg.analysis.races.order import Moment, Strand

# The kinds of access. A container has a history of its own beside those of its elements, in which
# the first two stand for any access to an element. One kind `covers` another if it has its bits,
# and two conflict if together they have the lowest three.
PEEK: Final = 0b0001
"""Reads a container's size, or one of its elements."""
POKE: Final = 0b0011
"""Writes one of a container's elements."""
READ: Final = 0b0101
WRITE: Final = 0b1111
_CONFLICT: Final = 0b0111

MAX_ACCESSES = 32
"""Beyond this many, the oldest of the same kind as a new one is forgotten."""

Access: TypeAlias = tuple[Moment, int, Any, Any, tuple[object, ...]]
"""Its moment, its kind, its place, that place's callers, and the locks that were held."""
History: TypeAlias = list[Access]
Race: TypeAlias = tuple[Access, Access]
"""The earlier access, and the new one."""


def is_covered(history: History, moment: Moment, kind: int) -> bool:
    """Tell whether it has an access of this moment that races with all that this kind would."""
    for access in history:  # noqa: SIM110
        if access[0] is moment and access[1] & kind == kind:
            return True
    return False


def add(history: History, strand: Strand, new: Access) -> list[Race]:
    """An access replaces only earlier ones from its own place, so that the pairs of places that are
    found do not depend on which thread came first."""
    history.append(new)
    races: list[Race] = []
    if len(history) == 1:
        return races
    kind, place, who, known = new[1], new[2], strand.who, strand.clock.get
    last_joint = None
    for access in history.copy():
        if access[0] is new[0]:
            continue
        is_conflict = access[1] | kind >= _CONFLICT
        is_alike = access[1] == kind and access[2] == place
        if not (is_conflict or is_alike):
            continue
        moment = access[0]
        joint = moment.joint
        placed = joint or moment
        is_spent = moment.who is who or placed.time <= known(placed.chain, 0)
        if not is_spent and is_conflict:
            races.append((access, new))
        if is_alike:
            # The ended strands of one job are all the same to whoever comes later.
            if is_spent or (joint is not None and joint is last_joint):
                _forget(history, access)
            last_joint = joint or last_joint
    if len(history) > MAX_ACCESSES:
        oldest = next((each for each in history.copy() if each[1] == kind), new)
        if oldest is not new:
            _forget(history, oldest)
    return races


def conflicts(history: History, strand: Strand, new: Access) -> list[Race]:
    """As `add`, for an access that is kept in some other history."""
    who, known = strand.who, strand.clock.get
    return [
        (access, new)
        for access in history.copy()
        if access[1] | new[1] >= _CONFLICT
        and access[0].who is not who
        and (placed := access[0].joint or access[0]).time > known(placed.chain, 0)
    ]


def _forget(history: History, access: Access) -> None:
    try:  # noqa: SIM105
        history.remove(access)
    except ValueError:  # Another thread was quicker.
        pass
