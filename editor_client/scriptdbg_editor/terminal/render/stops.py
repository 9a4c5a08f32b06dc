"""Stops, and the source around them."""

from __future__ import annotations

from collections.abc import Sequence

from scriptdbg_editor.features.stops import FAILURES
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.highlight import highlighted
from scriptdbg_editor.terminal.places import margin, place
from scriptdbg_editor.terminal.render.nodes import node_rows
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.render.threads import thread_table, thread_title
from scriptdbg_editor.terminal.text import (
    Line,
    line,
    paragraph,
    styled,
)
from scriptdbg_editor.text import short

_VERBS = {
    "breakpoint": "hit a breakpoint",
    "step": "stepped",
    "pause": "paused",
    "focus": "has the focus",
    "entry": "is starting",
    "error": "failed",
    "exception": "raised an exception",
    "deadlock": "is deadlocked",
    "race": "races",
    "write": "is back at a write",
    "start": "is at the start of the run",
}
_POST_MORTEM = "has an uncaught exception"
_THREADS_AT_A_STOP = 12


@render.register
def _stop(report: reports.Stop, page: Page) -> Lines:
    trouble = report.reason in FAILURES
    is_post_mortem = report.reason == "error" and report.frame and report.frame.language == "python"
    verb = styled(_POST_MORTEM if is_post_mortem else _verb(report), "red" if trouble else "")
    if report.frame is None and report.reason in ("seek", "end"):
        yield from _between_frames(report)
        return
    when = styled(f" (frame {report.tape_frame})", "dim") if report.tape_frame is not None else ""
    who = thread_title(report.thread, report.thread_name)
    yield line(who, " ", verb, _within(report.frame), when)
    yield from _cause(report, "red" if trouble else "yellow")
    yield from _activity(report)
    yield from _source(report.frame, report.source, page)
    yield from node_rows(report.nodes, page)
    if report.threads:
        yield from thread_table(report.threads[:_THREADS_AT_A_STOP], report.thread, page)
    if (rest := len(report.threads) - _THREADS_AT_A_STOP) > 0:
        yield styled(f"  … {rest} more; `threads` lists them", "dim")
    if report.frame is None and report.can_continue and report.finding is None:
        yield styled("`next` goes to the next statement that it runs.", "dim")
    if is_post_mortem:
        yield styled("Post-mortem: these frames have ended, and are as they were then.", "dim")
    if report.finding is not None:
        yield styled(f"`findings {report.finding}` shows each thread's stack and locks.", "dim")
    if not report.can_continue:
        yield styled("Going on will end the program.", "yellow")


def _between_frames(report: reports.Stop) -> Lines:
    frame = styled(f"frame {report.tape_frame}", "bold")
    if report.reason == "seek":
        yield line("At ", frame, ". Main is between frames, so it has no stack.")
        hint = "`print`, `scene` and `screenshot` show the world; `next` goes to a statement."
    else:
        yield line("At ", frame, f": {report.text}.")
        hint = "`reverse-next`, `reverse-continue` and `seek` go back; `continue` ends the program."
    yield styled(hint, "dim")


@render.register
def _alert(report: reports.Alert, page: Page) -> Lines:
    waits = styled(f" {_verb(report)} and waits for the focus", "yellow")
    yield line(thread_title(report.thread, report.thread_name), waits)
    yield from _cause(report, "yellow")


@render.register
def _selection(report: reports.Selection, page: Page) -> Lines:
    viewing = "" if report.focused else "Viewing "
    who = line(viewing, thread_title(report.thread, report.thread_name, capital=report.focused))
    yield line(who, f", frame {report.frame.index}," if report.frame else "", _within(report.frame))
    yield from _activity(report)
    yield from _source(report.frame, report.source, page)
    yield from node_rows(report.nodes, page)


@render.register
def _listing(report: reports.Source, page: Page) -> Lines:
    yield styled(short(report.path), "cyan")
    yield from _source(report, report.source, page)
    yield from node_rows(report.nodes, page)


@render.register
def _running(report: reports.Running, page: Page) -> Lines:
    yield styled("The program is running.", "dim")


@render.register
def _exit(report: reports.Exit, page: Page) -> Lines:
    yield styled(f"The program ended with code {report.code}.", "red" if report.code else "dim")


@render.register
def _lost(report: reports.Lost, page: Page) -> Lines:
    yield styled(f"Lost the program: {report.message}.", "red")


def _verb(report: reports.Stop | reports.Alert) -> str:
    if report.breakpoints:
        return f"hit breakpoint {', '.join(map(str, report.breakpoints))}"
    if report.watchpoint is not None:
        return f"hit watchpoint {report.watchpoint}"
    if report.reason in ("seek", "end"):
        return f"has come to {report.text}"
    verb = _VERBS.get(report.reason, f"stopped ({report.reason})")
    return verb if report.finding is None else f"{verb} (finding {report.finding})"


def _cause(report: reports.Stop | reports.Alert, style: str) -> Lines:
    """A finding has been explained already, when it came."""
    if report.finding is None and report.text not in _verb(report):
        yield from paragraph(report.text, style, "  ")


def _within(frame: reports.Frame | None) -> Line:
    return (
        line(f" in {frame.function} at ", place(frame)) if frame else line(", outside any script")
    )


def _activity(report: reports.Stop | reports.Selection) -> Lines:
    """What the thread is doing below the frame that is shown."""
    call = report.inside
    inside = line(f"inside {call.function} at ", place(call)) if call else []
    waits = styled(f"waiting for {report.waiting_on}", "magenta") if report.waiting_on else []
    if inside or waits:
        yield line("  ", waits, ", " if inside and waits else "", inside)


def _source(
    file: reports.Frame | reports.Source | None, lines: Sequence[reports.SourceLine], page: Page
) -> Lines:
    if file is None or not lines:
        return
    whole = page.sources.get(file.path)
    digits = max(3, len(str(lines[-1].line)))
    for each in lines:
        text = highlighted(file.path, whole.text).line(each.line) if whole else each.text
        yield line(
            margin(each),
            styled(f"{each.line:>{digits}}", "bold" if each.current else "dim"),
            line("  ", text) if each.text else "",
        )
