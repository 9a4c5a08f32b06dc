"""What tells the profiler of calls. As with the tracer, Python's versions differ in how."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from scriptdbg.instruments.profiler import Profiler
from scriptdbg.languages.python.timing.timed import Table


class CallHooks(ABC):
    """They are apart from the tracer's, so the two never change each other's events."""

    TICK_SECONDS: float | None = None

    def __init__(
        self, profiler: Profiler, table: Table, contain: Callable[[BaseException], bool]
    ) -> None:
        """`contain` is as `Events.contain`."""
        self._profiler = profiler
        self._table = table
        self._contain = contain

    @abstractmethod
    def install(self) -> None:
        """On every thread, and in the calls that are under way. Raises `Unavailable`."""

    @abstractmethod
    def remove(self) -> None:
        """It takes no lock."""

    def tick(self) -> None:  # noqa: B027
        """Called while they are installed, to repair what the program has undone."""

    def gap(self) -> str | None:
        """Why calls have been missed, if any have."""
        return None
