"""Where threads are, as plain data that keeps none of their variables alive."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter, itemgetter
from types import CodeType
from typing import Any, NamedTuple, TypeVar

from scriptdbg.languages.python import snapshots


class Place(NamedTuple):
    """A copy of these parts of a frame."""

    f_code: CodeType
    f_lasti: int
    f_lineno: int | None
    f_globals: dict[str, Any]


Stack = tuple[Place, ...]
"""Innermost first. In a survey, threads that are at the same places share one."""

T = TypeVar("T")


class _Survey:
    def __init__(self) -> None:
        self.looks: list[dict[int, Stack]] = []
        self.answers: dict[Hashable, tuple[Any, Stack]] = {}  # The stack keeps its id its own.


class _Current(_thread._local):
    survey: _Survey | None = None


_copy = attrgetter(*Place._fields)
_code, _offset = itemgetter(0), itemgetter(1)
_current = _Current()


@contextmanager
def surveying() -> Iterator[None]:
    """A look takes time in proportion to the threads. In this block, one serves for all of them."""
    outer = _current.survey
    _current.survey = outer or _Survey()
    try:
        yield
    finally:
        _current.survey = outer


def stack_of(ident: int, *, again: bool = False) -> Stack:
    """`again` asks for a later look than the first, even in a survey."""
    if (survey := _current.survey) is None:
        if ident == _thread.get_ident():  # A look would hold its own frame, and so all the callers.
            return _stack(map(_copy, snapshots.outwards(sys._getframe(1))))
        return _stack(snapshots.copy_stacks(_copy, only=ident)[ident])
    while len(survey.looks) <= again:
        survey.looks.append(_look())
    return survey.looks[again].get(ident, ())


def stack_from(holder: object, *path: str) -> Stack:
    """From the frame at the end of some attributes, unless one of them is None."""
    return _stack(snapshots.copy_stack_at(_copy, holder, *path))


def once(question: Callable[..., T], stack: Stack, *arguments: Hashable) -> T:
    """Ask about a stack. In a survey, that is done once for all the threads that share it."""
    if (survey := _current.survey) is None:
        return question(stack, *arguments)
    key = question, id(stack), arguments
    if (known := survey.answers.get(key)) is None:
        known = survey.answers[key] = question(stack, *arguments), stack
    answer: T = known[0]
    return answer


def threads_in(code: CodeType) -> list[int]:
    """The idents of those that the survey, if there is one, has seen in a call of this code."""
    look = survey.looks[0] if (survey := _current.survey) and survey.looks else {}
    return [ident for ident, stack in look.items() if any(it.f_code is code for it in stack)]


def _stack(copies: Iterable[Any]) -> Stack:
    return tuple(map(Place._make, copies))


def _look() -> dict[int, Stack]:
    look: dict[int, Stack] = {}
    shared: dict[tuple[int, ...], Stack] = {}
    for ident, copies in snapshots.copy_stacks(_copy).items():
        # By id, since code from different files can compare equal.
        key = (*map(id, map(_code, copies)), *map(_offset, copies))
        look[ident] = shared.get(key) or shared.setdefault(key, _stack(copies))
    return look
