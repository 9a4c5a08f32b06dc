"""Where reports go: to a person as text, or to a program as JSON."""

from __future__ import annotations

import io
import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping

from rich.console import Console

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.plain import plain
from scriptdbg_editor.terminal.render import Page, render
from scriptdbg_editor.terminal.text import Line
from scriptdbg_protocol import replies

_PIPE_WIDTH = 1000  # Nothing is cut to fit.


def write_stdout(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def json_lines(objects: Iterable[object]) -> str:
    return "".join(json.dumps(plain(each)) + "\n" for each in objects)


class Output(ABC):
    def __init__(self) -> None:
        self.write: Callable[[str], None] = write_stdout
        self.sources: Mapping[str, replies.Source] = {}
        """Whole texts, for highlighting."""

    def show(self, shown: Iterable[reports.Report], command: str | None = None) -> None:
        """`command` names the command whose result this is."""
        if (batch := list(shown)) and (text := self._format(batch, command)):
            self.write(text)

    @abstractmethod
    def write_lines(self, lines: Iterable[Line]) -> None:
        """Say something that only a person needs."""

    @abstractmethod
    def _format(self, batch: list[reports.Report], command: str | None) -> str: ...


class JsonOutput(Output):
    def write_lines(self, lines: Iterable[Line]) -> None:
        pass

    def _format(self, batch: list[reports.Report], command: str | None) -> str:
        named = {} if command is None else {"command": command}
        return json_lines({"type": report.TYPE} | named | vars(report) for report in batch)


class TextOutput(Output):
    def __init__(self) -> None:
        super().__init__()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        self._console = Console()
        self._coloured = self._console.color_system is not None and not self._console.no_color

    def write_lines(self, lines: Iterable[Line]) -> None:
        self.write("".join(map(self._finish, lines)))

    def _format(self, batch: list[reports.Report], command: str | None) -> str:
        page = Page(self._console.width if self._console.is_terminal else _PIPE_WIDTH, self.sources)
        return "".join(self._finish(each) for report in batch for each in render(report, page))

    def _finish(self, finished: Line) -> str:
        parts = (
            style.render(text) if style and self._coloured else text for text, style, _ in finished
        )
        return "".join(parts) + "\n"
