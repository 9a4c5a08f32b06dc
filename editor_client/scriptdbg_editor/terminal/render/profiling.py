"""The profiler."""

from __future__ import annotations

from collections.abc import Sequence

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import saved
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import Line, clipped, columns, line, styled, titles
from scriptdbg_editor.text import short, spot

_FIGURES = ("calls", "own", "total", "waiting")
_DEEPEST = 16


@render.register
def _profiling(report: reports.Profiling, page: Page) -> Lines:
    if report.functions:
        yield line(f"Timing {'sections and ' * report.sections}every function.")
    elif report.sections:
        yield line(
            "Timing sections.", styled(" `profile on functions` adds every function.", "dim")
        )
    else:
        yield line("The profiler is off.")


@render.register
def _table(report: reports.Profile, page: Page) -> Lines:
    if report.rows:
        rows: list[list[str | Line]] = [
            [*_figures(each), _thread(each), line(each.name, " ", _where(each))]
            for each in report.rows
        ]
        has_threads = report.rows[0].thread is not None
        heading = [*_heading(report.sort), *titles("Thread" * has_threads, "Name")]
        yield from _fitted([heading, *rows], page)
    part = f" The first {len(report.rows)} of {report.total}." * (len(report.rows) < report.total)
    yield from _remarks(report, part, is_empty=not report.rows)


@render.register
def _tree(report: reports.ProfileTree, page: Page) -> Lines:
    rows: list[Sequence[str | Line]] = []
    thread = None
    for branch in report.branches:
        timing, depth = branch.timing, branch.depth
        if timing.thread != thread:
            thread = timing.thread
            name = f"Thread {thread} ({timing.thread_name})" if thread else timing.thread_name
            rows.append([*[""] * len(_FIGURES), styled(name, "bold")])
        label = line(
            "  " * min(depth + 1, _DEEPEST),
            styled(f"[{depth}] ", "dim") if depth >= _DEEPEST else "",
            line(timing.name, " ", _where(timing)),
            styled(f" +{branch.omitted} more", "dim") if branch.omitted else "",
        )
        rows.append([*_figures(timing), label])
    if rows:
        yield from _fitted([[*_heading("total"), ""], *rows], page)
    more = f" {report.omitted} more outermost calls are left out." * bool(report.omitted)
    yield from _remarks(report, more, is_empty=not rows)


@render.register
def _saved(report: reports.SavedProfile, page: Page) -> Lines:
    threads = "1 thread" if report.threads == 1 else f"{report.threads} threads"
    yield line(f"Saved {report.seconds:.1f} s of {threads} to ", saved(report.path))
    yield from _notes(report.notes)


def _heading(sort: str) -> list[Line]:
    return [styled(each.title(), "bold" if each == sort else "dim") for each in _FIGURES]


def _figures(timing: reports.Timing) -> list[str]:
    """One unit for all, so that a column can be read down."""
    times = timing.own, timing.total, timing.waiting
    return [str(timing.calls), *(f"{each / 1e6:.2f}" if each else "" for each in times)]


def _thread(timing: reports.Timing) -> str:
    return f"{timing.thread or ''} {timing.thread_name or ''}".strip()


def _where(timing: reports.Timing) -> Line:
    if timing.path is None:
        return styled(f"({timing.kind})", "magenta")
    return styled(spot(short(timing.path), timing.line, timing.anchor), "cyan")


def _fitted(rows: Sequence[Sequence[str | Line]], page: Page) -> Lines:
    return (clipped(row, page.width) for row in columns(rows, right=range(len(_FIGURES))))


def _remarks(report: reports.Profile | reports.ProfileTree, more: str, *, is_empty: bool) -> Lines:
    if is_empty:
        yield styled("Nothing has been timed; `profile on functions` times every function.", "dim")
    else:
        yield styled(f"Times are in ms, over {report.seconds:.1f} s.{more}", "dim")
    yield from _notes(report.notes)


def _notes(notes: Sequence[str]) -> Lines:
    return (styled(f"note: {each}", "yellow") for each in notes)
