"""Files and lines, as the editor writes them and as the target does."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path, PurePath
from urllib.parse import urlsplit

from scriptdbg_editor.connection.stale_builds import remote_path
from scriptdbg_editor.dap.arguments import Arguments, Refusal
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.text import spot
from scriptdbg_protocol.structs import StackFrame


class Places:
    def __init__(self, abilities: Arguments) -> None:
        self.first_column = int(abilities.get("columnsStartAt1", True))
        self._line_offset = 0 if abilities.get("linesStartAt1", True) else 1
        self._uses_uris = abilities.get("pathFormat", "path") == "uri"
        self._mappings: list[tuple[PurePath, PurePath]] = []
        self._references: dict[str, int] = {}
        """For the files that only the target has. The editor keeps these from stop to stop."""

    def map_folders(self, mappings: Iterable[tuple[str, str]], target_folder: str | None) -> None:
        """A remote folder that is relative, as `.` often is, lies in the target's own."""
        base = target_folder or "/"
        self._mappings = [
            (PurePath(local), remote_path(base) / remote) for local, remote in mappings
        ]

    def editor_line(self, line: int) -> int:
        return max(line - self._line_offset, 0)

    def target_line(self, line: int) -> int:
        return line + self._line_offset

    def read_source(self, source: Arguments) -> str:
        """What names the file, until `target_path` makes the target's path of it."""
        if reference := source.get("sourceReference", 0):
            return self.referenced_path(reference)
        path = source.need("path", str)
        if path.startswith("file://"):
            from urllib.request import url2pathname  # Slow to import.

            return url2pathname(urlsplit(path).path)
        return path

    def referenced_path(self, reference: int) -> str:
        for path, known in self._references.items():
            if known == reference:
                return path
        raise Refusal(f"there is no source with the reference {reference}")

    def target_path(self, path: str) -> str:
        if path in self._references:
            return path
        return _translate(PurePath(path), self._mappings) or path

    def editor_path(self, target_path: str) -> str:
        mappings = [pair[::-1] for pair in self._mappings]
        return _translate(remote_path(target_path), mappings) or target_path

    def call(self, frame: StackFrame) -> str:
        """As a line of a stack trace."""
        return f"{frame.function} ({spot(self.editor_path(frame.path), frame.line, frame.anchor)})"

    def source(self, target_path: str) -> Json:
        remote = remote_path(target_path)
        if not remote.is_absolute():  # Code with no file, such as `<string>`.
            return {"name": target_path, "presentationHint": "deemphasize"}
        path = self.editor_path(target_path)
        if os.path.isfile(path):
            return {"name": remote.name, "path": Path(path).as_uri() if self._uses_uris else path}
        reference = self._references.setdefault(target_path, len(self._references) + 1)
        return {"name": remote.name, "path": target_path, "sourceReference": reference}


def _translate(path: PurePath, mappings: Iterable[tuple[PurePath, PurePath]]) -> str | None:
    """By the innermost folder that holds it."""
    for old, new in sorted(mappings, key=lambda pair: -len(pair[0].parts)):
        if type(old) is type(path) and path.is_relative_to(old):
            return str(new.joinpath(*path.relative_to(old).parts))
    return None
