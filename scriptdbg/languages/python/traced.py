"""Python's feed of the execution trace. The plan asks it which code is observed, and `Events` tells
it what that code does. Python has no event for a write, so there are none."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any

from scriptdbg.analysis.trace import NO_VALUE, PREVIEW_CHARACTERS, Audience, Feed, Interests
from scriptdbg.analysis.trace_tracks import FAIL, RETURN
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Location
from scriptdbg.languages.python import files
from scriptdbg.languages.python.frame_locals import is_function, read_slot
from scriptdbg.languages.python.language import NAME
from scriptdbg.languages.python.stack import PythonContext
from scriptdbg.languages.python.threads import Roster
from scriptdbg.languages.python.values import static

_PARTS_OF_STATEMENTS = frozenset({"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"})
_SIZED = (list, tuple, dict, set, frozenset, bytearray)
_MAX_INT_BITS = 256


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
        try:
            return read_slot(frame, "self") if has_self and is_function(code) else None
        except KeyError:
            return None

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

    def audience(self, file: files.File) -> Audience | None:
        if file not in self._audiences:
            found = self._interests.audience(self._feed, Path(file.real_path))
            self._audiences[file] = None if file.is_hidden else found
        return self._audiences[file]

    def code(self, code: CodeType) -> TracedCode | None:
        audience = self.audience(files.of(code))
        if audience is None or code.co_name in _PARTS_OF_STATEMENTS:
            return None
        return TracedCode(self._feed.roster, audience, code)


class TracedCode:
    def __init__(self, roster: Roster, audience: Audience, code: CodeType) -> None:
        self._roster = roster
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

    def returned(self, frame: FrameType, value: object) -> None:
        self.note(RETURN, frame, value=NO_VALUE if value is None else value)

    def unwound(self, frame: FrameType, error: BaseException) -> None:
        if type(error) is GeneratorExit:  # That is how a generator is closed, and no failure.
            self.note(RETURN, frame)
        else:
            self.note(FAIL, frame, value=error)
