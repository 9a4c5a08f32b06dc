"""What a tracer does."""

from __future__ import annotations

from abc import ABC, abstractmethod

from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.plan import Plan


class Unavailable(Exception):
    """Its text says why."""


class Tracer(ABC):
    """It reports to `Events` at least what its plan wants, on every thread and in frames that are
    running already. With an empty plan it leaves no hook behind."""

    def __init__(self, events: Events) -> None:
        self.plan = Plan()
        self._events = events

    @abstractmethod
    def apply(self, plan: Plan) -> None:
        """Any thread may call this, one at a time. Raises `Unavailable`."""

    @abstractmethod
    def tick(self) -> None:
        """Called now and then, as `apply` is, to repair what a race or the program has undone."""

    def trace_this_thread(self) -> None:  # noqa: B027
        """For a thread that the tracer may not have found yet."""
