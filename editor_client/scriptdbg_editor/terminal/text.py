"""Styled lines. Every string passes through `styled`, which is what keeps a program's text from
acting on the terminal: nothing is read as markup, and control characters are spelled out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rich.segment import Segment
from rich.style import Style

from scriptdbg_editor.text import safe

Line = list[Segment]


def styled(text: object, style: str = "") -> Line:
    return [Segment(safe(str(text)), Style.parse(style) if style else None)]


def line(*parts: str | Line) -> Line:
    return [each for part in parts for each in (styled(part) if isinstance(part, str) else part)]


def paragraph(text: str, style: str = "", prefix: str | Line = "") -> Iterator[Line]:
    """Text that may have several lines. Each gets the prefix, so none can pass for ours."""
    for each in text.split("\n"):
        yield line(prefix, styled(each, style))


def titles(*names: str) -> list[Line]:
    return [styled(name, "dim") for name in names]


def width(measured: Line) -> int:
    return Segment.get_line_length(measured)


def clipped(whole: Line, room: int) -> Line:
    if width(whole) <= room:
        return whole
    return line(Segment.adjust_line_length(whole, max(room - 1, 0)), "…")


def columns(rows: Iterable[Sequence[str | Line]]) -> Iterator[Line]:
    """Align cells. An empty column takes no room, and no line ends in spaces."""
    table = [[line(cell) for cell in row] for row in rows]
    widths = [max(map(width, cells)) for cells in zip(*table, strict=True)]
    for row in table:
        aligned: Line = []
        start = 0
        for cell, room in zip(row, widths, strict=True):
            if width(cell):
                aligned += line(" " * (start - width(aligned)), cell)
            start += room + 2 if room else 0
        yield aligned
