"""What the editor keeps between launches, as versioned JSON in the user's own folder."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic, Literal, TypeVar

import platformdirs

from scriptdbg_protocol.errors import BadMessage
from scriptdbg_protocol.measuring import Span
from scriptdbg_protocol.schema import Struct

VERSION = 1

WatchedAccess = Literal["write", "change", "read", "access"]

_Kept = TypeVar("_Kept", bound=Struct)


class KeptBreakpoint(Struct):
    path: str | None = None
    line: int | None = None
    graph_node: str | None = None
    function: str | None = None
    condition: str | None = None
    hit_condition: str | None = None
    log: str | None = None
    enabled: bool = True
    anchor: tuple[str, ...] = ()


class KeptWatchpoint(Struct):
    target: str
    on: WatchedAccess = "write"
    condition: str | None = None
    hit_condition: str | None = None
    logs: bool = False
    enabled: bool = True


class KeptTie(Struct):
    name: str
    text: str
    channel: str = "events"
    verbosity: int = 1
    color: str = ""


class KeptStops(Struct):
    errors: bool = True
    raised: bool = False
    libraries: bool = False


class KeptProgram(Struct):
    program: str = ""
    breakpoints: tuple[KeptBreakpoint, ...] = ()
    watchpoints: tuple[KeptWatchpoint, ...] = ()
    watches: tuple[str, ...] = ()
    stops: KeptStops = KeptStops()
    graphs: tuple[str, ...] = ("frame_time", "threads", "nodes")
    unfolded_graphs: tuple[str, ...] = ()
    span: Span = "minute"
    logged: tuple[str, ...] = ()
    ties: tuple[KeptTie, ...] = ()


class KeptLayout(Struct):
    layout: Any = None


class KeptFile(Generic[_Kept]):
    """One that cannot be read is never written over: a damaged file is moved aside, and a newer
    version's is left alone. Another editor may have it too, so we write only our changes to it."""

    def __init__(self, name: str, kind: type[_Kept], complain: Callable[[str], None]) -> None:
        self._path = platformdirs.user_state_path("scriptdbg", appauthor=False) / "editor" / name
        self._kind = kind
        self._complain = complain
        self._may_write = True
        self._has_failed = False
        self.content = kind()
        try:
            self.content = self._read() or self.content
        except OSError as error:
            self._leave_alone(str(error.strerror))
        self._saved = self.content

    def write(self, content: _Kept) -> None:
        self.content = content
        if content == self._saved or not self._may_write:
            return
        try:
            merged = _merged(self._saved, content, self._read() or self._saved)
            if self._may_write:
                self._replace(json.dumps({"version": VERSION, **merged.to_wire()}, indent=1))
            self._saved, self._has_failed = content, False
        except OSError as error:
            if not self._has_failed:
                self._complain(f"Cannot save {self._path}: {error.strerror}")
            self._has_failed = True

    def _replace(self, text: str) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(".tmp", dir=self._path.parent)
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                file.write(text)
            os.replace(name, self._path)
        finally:
            with suppress(OSError):
                os.unlink(name)

    def _read(self) -> _Kept | None:
        try:
            fields = json.loads(self._path.read_bytes())
            version = fields.get("version") if isinstance(fields, dict) else None
            if not isinstance(version, int):
                raise BadMessage("it has no version")
            if version <= VERSION:
                return self._kind.from_wire(fields, "it")
            self._leave_alone(f"it is of version {version}, and this scriptdbg reads {VERSION}")
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (ValueError, RecursionError, BadMessage) as error:
            self._move_aside(str(error))
        return None

    def _leave_alone(self, why: str) -> None:
        self._may_write = False
        self._complain(f"Cannot read {self._path}: {why}. Changes will not be saved.")

    def _move_aside(self, why: str) -> None:
        try:
            descriptor, aside = tempfile.mkstemp(".damaged", self._path.name, self._path.parent)
            os.close(descriptor)
            os.replace(self._path, aside)
        except OSError:
            self._leave_alone(why)
        else:
            self._complain(f"{self._path} is damaged: {why}. It is now {aside}.")


def _merged(before: _Kept, ours: _Kept, theirs: _Kept) -> _Kept:
    """`theirs`, with the changes that led from `before` to `ours`."""
    changes = {}
    for name, new in vars(ours).items():
        old, other = getattr(before, name), getattr(theirs, name)
        if isinstance(new, tuple) and other != old:
            left = (each for each in other if each in new or each not in old)
            changes[name] = (*left, *(each for each in new if each not in (*old, *other)))
        elif new != old:
            changes[name] = new
    return type(theirs)(**vars(theirs) | changes)


class Notebook:
    """What is kept for the program at hand."""

    def __init__(self, complain: Callable[[str], None]) -> None:
        self.program: str | None = None
        self.kept = KeptProgram()
        self._complain = complain
        self._file: KeptFile[KeptProgram] | None = None

    def open(self, program: str) -> None:
        digest = hashlib.sha256(os.fsencode(program)).hexdigest()[:16]
        self._file = KeptFile(f"{digest}.json", KeptProgram, self._complain)
        self.program, self.kept = program, self._file.content

    def keep(self, **changes: Any) -> None:
        if all(getattr(self.kept, name) == value for name, value in changes.items()):
            return
        self.kept = replace(self.kept, program=self.program or "", **changes)
        if self._file:
            self._file.write(self.kept)
