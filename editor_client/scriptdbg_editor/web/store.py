"""What the editor keeps between launches, as versioned JSON in the user's own folder."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic, TypeVar

import platformdirs

from scriptdbg_protocol.errors import BadMessage
from scriptdbg_protocol.schema import Struct

VERSION = 1

_Kept = TypeVar("_Kept", bound=Struct)


class KeptBreakpoint(Struct):
    path: str | None = None
    line: int | None = None
    function: str | None = None
    condition: str | None = None
    hit_condition: str | None = None
    log: str | None = None
    enabled: bool = True


class KeptProgram(Struct):
    program: str = ""
    breakpoints: tuple[KeptBreakpoint, ...] = ()
    watches: tuple[str, ...] = ()


class KeptLayout(Struct):
    layout: Any = None


class KeptFile(Generic[_Kept]):
    """One that cannot be read is never written over: a damaged file is moved aside, and a newer
    version's is left alone."""

    def __init__(self, name: str, kind: type[_Kept], complain: Callable[[str], None]) -> None:
        self._path = platformdirs.user_state_path("scriptdbg", appauthor=False) / "editor" / name
        self._complain = complain
        self._may_write = True
        self._has_failed = False
        self.content = self._read(kind) or kind()

    def write(self, content: _Kept) -> None:
        if content == self.content and not self._has_failed:
            return
        self.content = content
        if not self._may_write:
            return
        try:
            self._replace(json.dumps({"version": VERSION, **content.to_wire()}, indent=1))
            self._has_failed = False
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

    def _read(self, kind: type[_Kept]) -> _Kept | None:
        try:
            fields = json.loads(self._path.read_bytes())
            version = fields.get("version") if isinstance(fields, dict) else None
            if not isinstance(version, int):
                raise BadMessage("it has no version")
            if version <= VERSION:
                return kind.from_wire(fields, "it")
            self._leave_alone(f"it is of version {version}, and this scriptdbg reads {VERSION}")
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self._leave_alone(str(error.strerror))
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


class Notebook:
    """The breakpoints and watches of the program at hand."""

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
