"""The watch log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import place
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import Line, columns, line, styled, titles, width


@render.register
def _log(report: reports.WatchLog, page: Page) -> Lines:
    if not report.hits:
        yield styled("No hit in the log matches." if report.total else "The log is empty.", "dim")
        return
    yield from _table(report.hits, page)
    if len(report.hits) < report.total:
        lost = f"; the oldest {report.lost} are no longer kept" if report.lost else ""
        yield styled(f"{len(report.hits)} of {report.total} hits{lost}.", "dim")


def _table(hits: Sequence[reports.WatchHit], page: Page) -> Lines:
    for has_names in (True, False):
        rows = list(_rows(hits, has_names=has_names))
        table = list(columns(rows))
        if max(map(width, table)) <= page.width:
            yield from table
            return
    # The terminal would break a value anywhere, even within a number.
    heading, *places = columns(row[:-1] for row in rows)
    yield heading
    for where, hit in zip(places, hits, strict=True):
        yield where
        yield line("  ", _value(hit))


def _rows(hits: Sequence[reports.WatchHit], *, has_names: bool) -> Iterator[Sequence[str | Line]]:
    """A frame is named only at its first hit, so that the frames stand apart."""

    def call(frame: reports.Frame | None) -> Line:
        return line(place(frame, base=True), f" {frame.function}" * has_names) if frame else []

    has_frames = any(hit.frame for hit in hits)
    has_labels = any(hit.label for hit in hits)
    yield titles("Frame" * has_frames, "Thread", "Where", "Caller", "Label" * has_labels, "Value")
    for before, hit in zip([None, *hits], hits, strict=False):
        is_first = has_frames and (before is None or before.frame != hit.frame)
        yield [
            styled(hit.frame, "bold") if is_first else "",
            f"{hit.thread} {hit.thread_name}" if has_names else str(hit.thread),
            call(hit.where),
            call(hit.caller),
            styled(hit.label or "", "magenta"),
            _value(hit),
        ]


def _value(hit: reports.WatchHit) -> Line:
    name = line(
        styled(hit.target, "bold"), styled(f" of {hit.object}" if hit.object else "", "dim")
    )
    if hit.access == "read":
        return line(name, styled(" read as ", "dim"), hit.new or "")
    return line(name, ": ", hit.old or "(unset)", styled(" → ", "dim"), hit.new or "(unset)")
