"""Which code is timed, and how. That of libraries is not, so its time goes to its caller."""

from __future__ import annotations

import dis
import inspect
import threading
from abc import ABC, abstractmethod
from types import CodeType, FrameType

from scriptdbg.instruments.profiler import Profiler
from scriptdbg.instruments.profiler.tree import Node, Subject, subject
from scriptdbg.languages.python import files
from scriptdbg.languages.python.snapshots import SUSPENDABLE
from scriptdbg.languages.python.timing.brief import BriefCalls
from scriptdbg.languages.python.traced import PARTS_OF_STATEMENTS

MAX_CODES = 50_000
"""A program may make code without end, so at this many all are forgotten."""

_WAITS = threading.Thread.join.__code__, threading.Condition.wait.__code__
"""Events, semaphores, barriers, queues and futures all block in the second."""
_ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_RESUME = dis.opmap["RESUME"]


class Special(ABC):
    """Code that is more than a plain function."""

    @abstractmethod
    def entered(self, frame: FrameType) -> None:
        """It starts, resumes or is thrown into."""

    @abstractmethod
    def left(self) -> None:
        """It returns or fails."""

    def yielded(self, frame: FrameType, value: object) -> None:
        self.left()


class _Wait(Special):
    def __init__(self, profiler: Profiler) -> None:
        self._local = profiler.local

    def entered(self, frame: FrameType) -> None:
        self._local.recorder.begin_wait(self)

    def left(self) -> None:
        self._local.recorder.end_wait(self)


class _Generator(Special):
    """It counts as one call, however often it resumes."""

    def __init__(self, profiler: Profiler, function: Subject, code: CodeType) -> None:
        self.function = function
        self._profiler, self._local = profiler, profiler.local
        self._start = 2 * code.co_code[::2].index(_RESUME)

    def entered(self, frame: FrameType) -> None:
        self._local.recorder.enter(self.function, frame.f_lasti == self._start)

    def left(self) -> None:
        self._local.recorder.leave(self.function)


class _Coroutine(_Generator):
    """Its open sections go with it while it awaits."""

    def entered(self, frame: FrameType) -> None:
        if frame.f_lasti == self._start:
            self._local.recorder.enter(self.function)
        else:
            self._profiler.resume(self.function, id(frame))

    def yielded(self, frame: FrameType, value: object) -> None:
        if type(value).__name__ == "async_generator_wrapped_value":  # Its task runs on.
            self.left()
        else:
            self._profiler.suspend(self.function, id(frame))


Timed = Subject | Special | None


class Table:
    """Any thread may use it."""

    def __init__(self, profiler: Profiler) -> None:
        self.known: dict[int, tuple[Timed, CodeType]] = {}
        """By id, since code is slow to hash. Keeping the code keeps the id its own."""
        self.too_brief: set[Subject] = set()
        self._brief_calls = BriefCalls()
        self._profiler, self._wait = profiler, _Wait(profiler)

    def of(self, code: CodeType) -> Timed:
        if (entry := self.known.get(id(code))) is None:
            if len(self.known) >= MAX_CODES:
                self.known.clear()
            entry = self.known.setdefault(id(code), (self._classify(code), code))
        return entry[0]

    def function_of(self, code: CodeType) -> Subject | None:
        timed = self.of(code)
        if isinstance(timed, _Generator):
            return timed.function
        return timed if isinstance(timed, Subject) else None

    def review(self, node: Node, now: float) -> None:
        """A function's node has had another `BATCH` of calls."""
        if self._brief_calls.are_too_many(node, now):
            self.too_brief.add(node.subject)
            for key, (timed, code) in self.known.copy().items():
                if timed is node.subject:
                    self.known[key] = None, code
            self._profiler.make_all_stale()

    def _classify(self, code: CodeType) -> Timed:
        if is_wait(code):
            return self._wait
        file = files.of(code)
        if not file.is_own or code.co_name in PARTS_OF_STATEMENTS:
            return None
        function = subject("function", code.co_qualname, file.path, code.co_firstlineno)
        if not code.co_flags & SUSPENDABLE:
            return None if function in self.too_brief else function
        kind = _Coroutine if code.co_flags & _ASYNC else _Generator
        return kind(self._profiler, function, code)


def is_wait(code: CodeType) -> bool:
    return any(code is each for each in _WAITS)
