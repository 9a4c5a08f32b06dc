"""The execution trace."""

from __future__ import annotations

from collections.abc import Sequence

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import place
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import Line, clipped, columns, line, styled, titles
from scriptdbg_editor.text import short

_STYLES = {
    "call": "bold",
    "resume": "bold",
    "return": "dim",
    "suspend": "dim",
    "write": "green",
    "wait": "magenta",
    "wake": "magenta",
    "fail": "red",
    "gap": "yellow",
}
_INSIDE_A_CALL = ("line", "write", "wait", "wake")
_DEEPEST = 16


@render.register
def _tracing(report: reports.Tracing, page: Page) -> Lines:
    files = (short(it) + " (not loaded yet)" * (it in report.pending) for it in report.paths)
    observed = ", ".join([*files, *(f"node #{each}" for each in report.nodes)])
    kept = "1 entry is kept" if report.entries == 1 else f"{report.entries} entries are kept"
    yield line(
        line("Tracing ", styled(observed, "cyan"), ".") if observed else "Nothing is traced.",
        styled(f" {kept}.", "dim") if report.entries else "",
        "" if report.autoclear else styled(" `restart` does not clear the trace.", "dim"),
    )


@render.register
def _trace(report: reports.Trace, page: Page) -> Lines:
    if not report.entries:
        yield styled("The trace has no such entries; `trace FILE` observes a script.", "dim")
        return
    yield from (clipped(row, page.width) for row in columns(_rows(report.entries)))
    remarks = {
        f"The last {len(report.entries)} of {report.total}.": len(report.entries) < report.total,
        f"{report.lost} were lost in gaps.": report.lost,
        f"The oldest {report.forgotten} are no longer kept.": report.forgotten,
    }
    if text := " ".join(remark for remark, holds in remarks.items() if holds):
        yield styled(text, "dim")


def _rows(entries: Sequence[reports.TraceEntry]) -> list[Sequence[str | Line]]:
    """A frame is named only where it begins, and a change of thread stands out."""
    has_frames = any(each.frame for each in entries)
    digits = len(_milliseconds(max(each.time for each in entries)))
    floors = {
        each.thread: each.depth
        for each in sorted(entries, key=lambda it: -it.depth)
        if each.kind != "gap"
    }
    rows: list[Sequence[str | Line]] = [
        titles("ms".rjust(digits), "Frame" * has_frames, "Thread", "Where", "")
    ]
    frame = thread = None
    for each in entries:
        is_new_frame = has_frames and each.kind != "gap" and each.frame != frame
        rows.append(
            [
                styled(_milliseconds(each.time).rjust(digits), "dim"),
                str(each.frame) if is_new_frame else "",
                styled(each.thread or "ended", "bold" if each.thread != thread else "dim"),
                place(each.where, base=True) if each.where else "",
                _indented(each, floors.get(each.thread, 0)),
            ]
        )
        frame, thread = each.frame if is_new_frame else frame, each.thread
    return rows


def _milliseconds(nanoseconds: int) -> str:
    return f"{nanoseconds / 1e6:.3f}"


def _indented(entry: reports.TraceEntry, floor: int) -> Line:
    text = styled(entry.code or entry.text, _STYLES.get(entry.kind, ""))
    if entry.kind == "gap":
        return line(styled("⋯ ", "yellow"), text)
    depth = entry.depth - floor + (entry.kind in _INSIDE_A_CALL)
    beyond = styled(f"[{depth}] ", "dim") if depth > _DEEPEST else ""
    mark = styled("↳ ", "green") if entry.kind == "write" else ""
    return line("  " * min(depth, _DEEPEST), beyond, mark, text)
