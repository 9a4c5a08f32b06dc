"""Python's feed of the execution trace. The plan asks it which code is observed, and `Events` tells
it what that code does. Python has no event for a write, so there are none."""

from __future__ import annotations

import threading
from _thread import get_ident
from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, cast

from scriptdbg.analysis.trace import Trace
from scriptdbg.analysis.trace.feed import NO_VALUE, PREVIEW_CHARACTERS, Audience, Feed, Interests
from scriptdbg.analysis.trace.tracks import CALL, FAIL, LINE, RETURN
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Location
from scriptdbg.languages.python import files, statements, waits
from scriptdbg.languages.python.frame_locals import is_function, read_slot
from scriptdbg.languages.python.glance import Place
from scriptdbg.languages.python.language import NAME
from scriptdbg.languages.python.snapshots import outwards
from scriptdbg.languages.python.stack import PythonContext
from scriptdbg.languages.python.threads import Roster
from scriptdbg.languages.python.values import static

PARTS_OF_STATEMENTS = frozenset({"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"})
_SIZED = (list, tuple, dict, set, frozenset, bytearray)
_MAX_INT_BITS = 256
_START, _JOIN = threading.Thread.start.__code__, threading.Thread.join.__code__
_WAIT = threading.Condition.wait.__code__
"""Events, semaphores, barriers, queues and futures all block in it."""


class PythonFeed(Feature, Feed):
    language = NAME
    roster: Roster
    observed: Observed | None = None
    """The next plan takes it up."""

    def changed(self, interests: Interests | None) -> None:
        self.observed = None if interests is None else Observed(self, interests)

    def files_of(self, node: object) -> Iterable[Path]:
        for cls in static.lineage(type(node)):
            for member in [*static.class_dict(cls).values()]:
                function = member.fget if type(member) is property else member
                if type(function) is FunctionType and (file := files.of(function.__code__)).is_own:
                    yield Path(file.real_path)
        if script := self.roster.language.script_defining(node):  # Its methods may be wrapped.
            yield Path(files.named(script).real_path)

    def self_of(self, frame: FrameType) -> object:
        code = frame.f_code
        has_self = "self" in code.co_varnames or "self" in code.co_freevars
        return _argument(frame, "self") if has_self and is_function(code) else None

    def show(self, value: Any) -> str:
        """Only built-in types are looked into, since a `__repr__` is the program's code."""
        cls = type(value)
        if cls is str or cls is bytes:
            return repr(value[:PREVIEW_CHARACTERS]) + "…" * (len(value) > PREVIEW_CHARACTERS)
        if value is None or cls is bool or cls is float:
            return repr(value)
        if cls is int and value.bit_length() <= _MAX_INT_BITS:
            return repr(value)
        name = static.name(cls)[:PREVIEW_CHARACTERS]
        return f"<{name} of {len(value)}>" if any(cls is it for it in _SIZED) else f"<{name}>"


class Observed:
    """Which code is, until the interests change. Any thread may ask."""

    def __init__(self, feed: PythonFeed, interests: Interests) -> None:
        self._feed = feed
        self._interests = interests
        self._audiences: dict[files.File, Audience | None] = {}

    def concerns(self, file: files.File) -> bool:
        return self._audience(file) is not None or file is files.of(_JOIN)

    def code(self, code: CodeType) -> Traced | None:
        audience = self._audience(files.of(code))
        if audience is not None and code.co_name not in PARTS_OF_STATEMENTS:
            return _TracedCode(self._feed.roster, audience, code)
        return _TracedWait(self._feed.roster, code) if code is _JOIN or code is _WAIT else None

    def _audience(self, file: files.File) -> Audience | None:
        if file not in self._audiences:
            found = self._interests.audience(self._feed, Path(file.real_path))
            self._audiences[file] = None if file.is_hidden else found
        return self._audiences[file]


class Traced(ABC):
    """One code object."""

    def __init__(self, roster: Roster, code: CodeType) -> None:
        self._roster = roster
        self._starts = statements.starts(code)

    @abstractmethod
    def note(
        self, kind: int, frame: FrameType, line: int = 0, value: object = NO_VALUE
    ) -> None: ...

    def line(self, frame: FrameType, offset: int, line: int) -> bool:
        """Says whether a statement starts there."""
        if is_start := offset in self._starts:
            self.note(LINE, frame, line)
        return is_start

    def returned(self, frame: FrameType, value: object) -> None:
        self.note(RETURN, frame, value=NO_VALUE if value is None else value)

    def unwound(self, frame: FrameType, error: BaseException) -> None:
        if type(error) is GeneratorExit:  # That is how a generator is closed, and no failure.
            self.note(RETURN, frame)
        else:
            self.note(FAIL, frame, value=error)


class _TracedWait(Traced):
    """The wait-for graph finds these waits only once they have lasted, so they are timed here."""

    def __init__(self, roster: Roster, code: CodeType) -> None:
        super().__init__(roster, code)
        self._trace = roster.debugger.feature(Trace)

    def note(self, kind: int, frame: FrameType, line: int = 0, value: object = NO_VALUE) -> None:
        if kind == LINE or (member := self._roster.available()) is None:
            return
        if kind != CALL:
            self._trace.wait_ended(member.thread, frame)
        elif _is_meant_as_wait(frame):
            self._trace.wait_begun(member.thread, frame, lambda: self._describe(frame))

    def _describe(self, frame: FrameType) -> str:
        if frame.f_code is _JOIN:
            number = self._roster.number_of(_argument(frame, "self"))
            return "a thread to end" if number is None else f"thread {number} to end"
        found = waits.find(cast(Iterable[Place], outwards(frame)))
        return found(get_ident(), self._roster.number_of).describe() if found else "a condition"


def _argument(frame: FrameType, name: str) -> object:
    try:
        return read_slot(frame, name)
    except KeyError:  # It has been deleted, or the program has patched the function.
        return None


def _is_meant_as_wait(frame: FrameType) -> bool:
    """Not the start of a thread, nor a mere try, such as a pool makes for each task."""
    timeout = _argument(frame, "timeout")
    if (type(timeout) is int or type(timeout) is float) and timeout <= 0:
        return False
    return not any(each.f_code is _START for each in islice(outwards(frame), 3))


class _TracedCode(Traced):
    def __init__(self, roster: Roster, audience: Audience, code: CodeType) -> None:
        super().__init__(roster, code)
        self._audience = audience
        self._file = file = files.of(code)
        self._start = Location(
            code.co_qualname, file.path, code.co_firstlineno, NAME, not file.is_own
        )
        self._places: dict[int, Location] = {}

    def note(self, kind: int, frame: FrameType, line: int = 0, value: object = NO_VALUE) -> None:
        member = self._roster.available()
        if member is None:
            return
        thread = member.thread
        if not self._file.is_own:  # A library also works for the debugger and the VM.
            context = thread.segments[-1]
            if not isinstance(context, PythonContext) or context.is_ours(frame):
                return
        line = line or frame.f_lineno or self._start.line
        if (where := self._places.get(line)) is None:
            where = self._places[line] = self._start._replace(line=line)
        self._audience.note(thread, kind, frame, where, "", value)
