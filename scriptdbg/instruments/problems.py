"""A program's mistakes in using the instruments. Each is told once, and none stops it."""

from __future__ import annotations

import math
from collections.abc import Callable

from scriptdbg.core.stderr import say

MAX_PROBLEMS = 200
_MAX_TEXT = 1000


class Misuse(Exception):
    """An instrument refuses a call. The language catches it, and reports it with its place."""


class Problems:
    def __init__(self) -> None:
        self.tell: Callable[[str], None] = say
        """A debugger replaces it. It is called on the thread that erred."""
        self._told: dict[str, object] = {}

    def report(self, text: str, place: str) -> None:
        """`place` is `FILE:LINE`. A place is told of once, whatever the later texts."""
        mine = object()
        if len(self._told) < MAX_PROBLEMS and self._told.setdefault(place, mine) is mine:
            self.tell(f"{text[:_MAX_TEXT]} (at {place})")


def checked_number(value: object, what: str) -> float:
    """A subclass's methods are not run."""
    try:
        if isinstance(value, float):
            number = float.__float__(value)
        elif isinstance(value, int):
            number = int.__float__(value)
        else:
            raise Misuse(f"{what} must be a number, not a {type(value).__name__}")
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise Misuse(f"{what} must be finite, not {'NaN' if math.isnan(number) else 'infinity'}")
    return number


def checked_text(value: object, what: str) -> str:
    """Plain, and fit for a file or the wire."""
    if not isinstance(value, str):
        raise Misuse(f"{what} must be a string, not a {type(value).__name__}")
    return encodable(str.__str__(value))


def encodable(text: str) -> str:
    """With any lone surrogate spelled out."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
