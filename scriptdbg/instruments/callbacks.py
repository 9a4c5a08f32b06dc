"""The program's own code, in whichever language, as the instruments keep it and call it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple


class Failed(Exception):
    """A callback raised, erred or ran out of time."""

    def __init__(self, text: str, place: str) -> None:
        super().__init__(f"{text} (at {place})")
        self.text = text
        self.place = place


class Bound(NamedTuple):
    """A debugger is behind a call, which has a deadline and hits no breakpoint."""

    leash: Any
    run_python: Callable[[Callable[[], Any]], Any]
    """Calls a Python function on that leash."""


class Callback(ABC):
    owner: Hashable = None
    """A guest, such as one load of a mod, or None for the program itself."""
    place: str
    """Where it is defined, as `FILE:LINE`."""

    @abstractmethod
    def call(self, bound: Bound | None, *arguments: Any) -> Any:
        """On main alone. It takes and gives plain data: None, booleans, numbers and strings, and
        lists and dicts of those. With no bound, the program itself is behind it. Raises `Failed`.
        """
