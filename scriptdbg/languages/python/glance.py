"""Where threads are, as plain data that keeps none of their variables alive."""

from __future__ import annotations

import _thread
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from types import CodeType, FrameType
from typing import Any, NamedTuple

from scriptdbg.languages.python import snapshots


class Place(NamedTuple):
    """A copy of these parts of a frame."""

    f_code: CodeType
    f_lasti: int
    f_lineno: int | None
    f_globals: dict[str, Any]


class _Survey(_thread._local):
    looks: list[dict[int, list[Any]]] | None = None


_copy = attrgetter(*Place._fields)
_survey = _Survey()


def places(stack: Iterable[FrameType]) -> list[Place]:
    return [*map(Place._make, map(_copy, stack))]


@contextmanager
def surveying() -> Iterator[None]:
    """A look takes time in proportion to the threads. In this block, one serves for all of them."""
    _survey.looks = []
    try:
        yield
    finally:
        _survey.looks = None


def stack_of(ident: int, *, again: bool = False) -> Iterator[Place]:
    """Innermost first. `again` asks for a later look than the first, even in a survey."""
    if (looks := _survey.looks) is None:
        return map(Place._make, snapshots.copy_stacks(_copy, only=ident)[ident])
    while len(looks) <= again:
        looks.append(snapshots.copy_stacks(_copy))
    return map(Place._make, looks[again].get(ident, ()))
