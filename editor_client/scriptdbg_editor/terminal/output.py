"""Where reports go: to a person as text, or to a program as JSON."""

from __future__ import annotations

import io
import json
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence

from rich.console import Console

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.plain import plain
from scriptdbg_editor.terminal.render import Page, render
from scriptdbg_editor.terminal.text import Line, clipped, styled
from scriptdbg_editor.text import safe
from scriptdbg_protocol import replies

_PIPE_WIDTH = 1000  # Nothing is cut to fit.
_RESET = "\x1b[0m\x1b[?25h"  # No colour, and a cursor that shows.
_ERASE_LINE = "\r\x1b[K"
_ERASE_LINE_ABOVE = "\x1b[A\x1b[K"
_CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


def write_stdout(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def leaves_line_open(text: str) -> bool:
    """What follows the last newline may only set a mode, and leave the cursor where it was."""
    return bool(_CONTROL_SEQUENCE.sub("", text.rpartition("\n")[2]))


def json_lines(objects: Iterable[object]) -> str:
    return "".join(json.dumps(plain(each)) + "\n" for each in objects)


class Output(ABC):
    def __init__(self) -> None:
        self.write: Callable[[str], None] = write_stdout
        self.catch_up: Callable[[], None] = lambda: None
        """Relays what the program has written, which comes ahead of whatever we say."""
        self.sources: Mapping[str, replies.Source] = {}
        """Whole texts, for highlighting."""
        self.has_python = False
        """Whether the settings that concern only Python are worth showing."""
        self.line_is_open = False
        """The program's last text had no newline."""
        self._needs_reset = False
        self.can_redraw = False
        """A line can be written over."""
        self._status_lines = 0

    def show(self, shown: Iterable[reports.Report], command: str | None = None) -> None:
        """`command` names the command whose result this is."""
        if batch := list(shown):
            self._say(self._format(batch, command))

    def relay(self, written: list[reports.Output]) -> None:
        """Show lines from one of the program's own streams."""
        self.relay_verbatim(self._format(written, None))

    def relay_verbatim(self, text: str) -> None:
        self.set_status("")
        self.line_is_open = leaves_line_open(text) or (self.line_is_open and "\n" not in text)
        self._needs_reset = self._needs_reset or "\x1b" in text
        self.write(text)

    def end_line(self) -> None:
        """Get to the start of a line, below all that the program has written."""
        self.catch_up()
        if text := _RESET * self._needs_reset + "\n" * self.line_is_open:
            self.line_is_open = self._needs_reset = False
            self.write(text)

    def set_status(self, text: str, below: reports.Report | None = None) -> None:
        """Show a passing line on a terminal, perhaps `below` a report that passes with it. Whatever
        is said next takes their place."""
        if self.can_redraw and (text or self._status_lines):
            if below is not None:
                self.end_line()
            lines = self._format_status(text, below) if text else []
            erasing = _ERASE_LINE + _ERASE_LINE_ABOVE * (self._status_lines - 1)
            self._status_lines = len(lines)
            self.write(erasing + "\n".join(lines))

    def _format_status(self, text: str, below: reports.Report | None) -> Sequence[str]:
        """No line may wrap or scroll away, or it could not be erased."""
        return ()

    def _say(self, text: str) -> None:
        if text:
            self.set_status("")
            self.end_line()
            self.write(text)

    @abstractmethod
    def write_lines(self, lines: Iterable[Line]) -> None:
        """Say something that only a person needs."""

    @abstractmethod
    def _format(self, batch: Iterable[reports.Report], command: str | None) -> str: ...


class JsonOutput(Output):
    def write_lines(self, lines: Iterable[Line]) -> None:
        pass

    def _format(self, batch: Iterable[reports.Report], command: str | None) -> str:
        named = {} if command is None else {"command": command}
        return json_lines({"type": report.TYPE} | named | report.fields() for report in batch)


class TextOutput(Output):
    def __init__(self) -> None:
        super().__init__()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        self._console = Console()
        self._coloured = self._console.color_system is not None and not self._console.no_color
        self.can_redraw = sys.stdout.isatty() and not self._console.is_dumb_terminal

    def relay(self, written: list[reports.Output]) -> None:
        if written[0].kind == "stdout":  # It has no style, and may be a flood.
            text = "".join(f"{safe(each.text)}\n" for each in written)
        else:
            text = self._format(written, None)
        self.relay_verbatim(text.removesuffix("\n") if written[-1].unfinished else text)

    def write_lines(self, lines: Iterable[Line]) -> None:
        self._say("".join(map(self._finish, lines)))

    def _format(self, batch: Iterable[reports.Report], command: str | None) -> str:
        page = self._page()
        return "".join(self._finish(each) for report in batch for each in render(report, page))

    def _format_status(self, text: str, below: reports.Report | None) -> Sequence[str]:
        page, height = self._page(), self._console.height
        lines = [*render(below, page)][: height - 1] if below else []
        fitted = (clipped(each, page.width - 1) for each in [*lines, styled(text)])
        return [self._finish(each).removesuffix("\n") for each in fitted]

    def _page(self) -> Page:
        width = self._console.width if self._console.is_terminal else _PIPE_WIDTH
        return Page(width, self.sources, self.has_python)

    def _finish(self, finished: Line) -> str:
        parts = (
            style.render(text) if style and self._coloured else text for text, style, _ in finished
        )
        return "".join(parts) + "\n"
