"""Threads and their stacks."""

from __future__ import annotations

from collections.abc import Sequence

from scriptdbg_editor.features.stops import shown_state, wait_for_focus
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import fold, place, stack_row
from scriptdbg_editor.terminal.render.data import variable_row
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import (
    Line,
    columns,
    line,
    styled,
    titles,
    width,
)

_STATE_STYLES = {
    "focused": "bold green",
    "alert": "bold yellow",
    "blocked": "magenta",
    "native": "magenta",
}


@render.register
def _threads(report: reports.Threads, page: Page) -> Lines:
    yield from thread_table(report.threads, report.selected, page)


@render.register
def _stacks(report: reports.Stacks, page: Page) -> Lines:
    for stack in report.stacks:
        thread = stack.thread
        waits = f": {_wait(thread)}" if _wait(thread) else ""
        yield line(thread_title(thread.number, thread.name), " ", _state(thread), waits)
        selected = report.selected_frame if thread.number == report.selected else None
        yield from frame_rows(stack.frames, page, selected, report.folded, stack.locals)
        if not stack.frames:
            why = "not readable yet" if thread.state == "running" else "running no script"
            yield styled(f"  {why}", "dim")
        if stack.omitted:
            whole = len(stack.frames) + stack.omitted
            yield styled(f"  … {stack.omitted} more; a count of {whole} shows them", "dim")


def thread_title(number: int, name: str, *, capital: bool = True) -> Line:
    return line(styled(f"{'Thread' if capital else 'thread'} {number}", "bold"), f" ({name})")


def thread_table(threads: Sequence[reports.Thread], selected: int | None, page: Page) -> Lines:
    digits = max((len(str(thread.number)) for thread in threads), default=1)
    rows: list[Sequence[str | Line]] = [
        titles("#".rjust(digits + 2), "Name", "State", "Where", "", "Waits for")
    ]
    for thread in threads:
        viewed = ">" if thread.number == selected else " "
        mark = "*" if thread.has_focus else viewed
        number = styled(f"{mark} {thread.number:>{digits}}", "bold")
        frame = thread.where
        where = (place(frame, base=True), frame.function) if frame else ("", "")
        rows.append([number, thread.name, _state(thread), *where, _why(thread)])
    if max(map(width, columns(rows))) > page.width:
        rows = [[*row[:4], *row[5:]] for row in rows]  # The function is the first thing to go.
    yield from columns(rows)


def frame_rows(
    frames: Sequence[reports.Frame],
    page: Page,
    selected: int | None = None,
    folded: bool = True,
    variables: Sequence[Sequence[reports.Variable]] = (),
) -> Lines:
    runs = list(fold(frames, selected)) if folded else [[each] for each in frames]
    is_mixed = len({frame.language for frame in frames}) > 1
    rows = columns(stack_row(run, selected=selected, languages=is_mixed) for run in runs)
    first_awaiting = next((frame for frame in frames if frame.awaiting), None)
    for run, row in zip(runs, rows, strict=True):
        if run[0] is first_awaiting:
            yield styled("  -- awaited by --", "dim")
        yield row
        if len(run) == 1 and run[0].index < len(variables):
            yield from (
                variable_row(each, "      ", page.width) for each in variables[run[0].index]
            )


def _state(thread: reports.Thread) -> Line:
    frozen = styled(", frozen", "cyan") if thread.frozen else ""
    state = shown_state(thread.state, thread.waiting_on)
    return line(styled(state, _STATE_STYLES.get(state, "")), frozen)


def _why(thread: reports.Thread) -> str:
    if thread.state == "alert":
        return wait_for_focus(thread.reason)
    return _wait(thread)


def _wait(thread: reports.Thread) -> str:
    return thread.waiting_on or (f"`{thread.code}`" if thread.code else "")
