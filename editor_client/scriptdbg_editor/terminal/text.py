"""Styled lines. Every string passes through `styled`, which is what keeps a program's text from
acting on the terminal: nothing is read as markup, and control characters are spelled out."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Container, Iterable, Iterator, Sequence

from rich.segment import Segment
from rich.style import Style

from scriptdbg_editor.text import safe
from scriptdbg_protocol.console import COLORS

Line = list[Segment]


def styled(text: object, style: str = "") -> Line:
    return [Segment(safe(str(text)), Style.parse(style) if style else None)]


def colour_style(colour: str | None) -> str:
    """The style for a colour that a program has named. Any other word must not be read as one."""
    if colour in COLORS or re.fullmatch("#[0-9a-f]{6}", colour or ""):
        return "bright_black" if colour == "gray" else colour or ""
    return ""


def figure(value: float | None) -> str:
    """To four digits, but with no exponent for the likes of a count of bytes."""
    if value is None:
        return ""
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def line(*parts: str | Line) -> Line:
    return [each for part in parts for each in (styled(part) if isinstance(part, str) else part)]


def paragraph(text: str, style: str = "", prefix: str | Line = "") -> Iterator[Line]:
    """Text that may have several lines. Each gets the prefix, so none can pass for ours."""
    for each in text.split("\n"):
        yield line(prefix, styled(each, style))


def wrapped(lead: Line, text: str, style: str, room: int) -> Iterator[Line]:
    """One line of prose, broken between words. What goes on is indented further."""
    hanging = " " * min(width(lead) + 2, 4)
    first, *rest = textwrap.wrap(
        safe(text),
        max(room, 40),
        initial_indent=" " * width(lead),
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    ) or [""]
    yield line(lead, styled(first[width(lead) :], style))
    yield from (styled(each, style) for each in rest)


def titles(*names: str) -> list[Line]:
    return [styled(name, "dim") for name in names]


def width(measured: Line) -> int:
    return Segment.get_line_length(measured)


def clipped(whole: Line, room: int) -> Line:
    if width(whole) <= room:
        return whole
    return line(Segment.adjust_line_length(whole, max(room - 1, 0)), "…")


def columns(rows: Iterable[Sequence[str | Line]], *, right: Container[int] = ()) -> Iterator[Line]:
    """Align cells, to the `right` in the columns with those indexes. An empty column takes no room,
    and no line ends in spaces."""
    table = [[line(cell) for cell in row] for row in rows]
    widths = [max(map(width, cells)) for cells in zip(*table, strict=True)]
    for row in table:
        aligned: Line = []
        start = 0
        for index, (cell, room) in enumerate(zip(row, widths, strict=True)):
            if width(cell):
                at = start + room - width(cell) if index in right else start
                aligned += line(" " * (at - width(aligned)), cell)
            start += room + 2 if room else 0
        yield aligned
