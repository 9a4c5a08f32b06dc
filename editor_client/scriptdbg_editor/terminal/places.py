"""How files, lines and stacks are written for a person."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import groupby

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.text import Line, line, styled
from scriptdbg_editor.text import short, spot


def place(frame: reports.Frame, *, base: bool = False) -> Line:
    file = os.path.basename(frame.path) if base and not frame.library else short(frame.path)
    return styled(spot(file, frame.line, frame.anchor), "dim" if frame.library else "cyan")


def margin(row: reports.SourceLine | reports.GraphNode) -> Line:
    return line(
        styled("●", "red") if row.breakpoint else " ",
        styled("→", "bold green") if row.current else " ",
    )


def saved(path: str) -> Line:
    """A file that we wrote. Unlike a script's, its name alone would not say where it is."""
    return styled(path.removeprefix(os.path.join(os.getcwd(), "")), "cyan")


def fold(frames: Sequence[reports.Frame], selected: int | None) -> Iterator[list[reports.Frame]]:
    """The frames for each row. A run of library frames shares one, so the program's stand out."""
    has_own = not all(frame.library for frame in frames)

    def folds(frame: reports.Frame) -> tuple[bool, bool]:
        return has_own and frame.library and frame.index != selected, frame.awaiting

    for (is_folded, _), run in groupby(frames, folds):
        whole = list(run)
        yield from [whole] if is_folded else ([frame] for frame in whole)


def stack_row(
    run: Sequence[reports.Frame], *, selected: int | None, languages: bool
) -> list[str | Line]:
    """A folded run goes by its outermost frame, which is the one that the program called."""
    frame = run[-1]
    indexes = f"#{frame.index}" if len(run) == 1 else f"#{run[0].index}-{frame.index}"
    return [
        line("→ " if frame.index == selected else "  ", styled(indexes, "dim")),
        styled(frame.function, "dim" if frame.library else ""),
        place(frame),
        styled(frame.language, "dim") if languages else "",
        styled(f"+{len(run) - 1} in libraries", "dim") if len(run) > 1 else "",
    ]
