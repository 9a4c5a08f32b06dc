"""Reports as lines of text for a person."""

from __future__ import annotations

import functools
import json
import os
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.highlight import highlighted
from scriptdbg_editor.terminal.places import fold, place, stack_row
from scriptdbg_editor.terminal.plain import plain
from scriptdbg_editor.terminal.text import (
    Line,
    clipped,
    columns,
    line,
    paragraph,
    styled,
    titles,
    width,
)
from scriptdbg_editor.text import short
from scriptdbg_protocol import replies

_Lines = Iterator[Line]

_VERBS = {
    "breakpoint": "hit a breakpoint",
    "step": "stepped",
    "pause": "paused",
    "focus": "has the focus",
    "entry": "is starting",
    "error": "failed",
    "exception": "raised an exception",
    "deadlock": "is deadlocked",
}
_POST_MORTEM = "has an uncaught exception"
_STATE_STYLES = {
    "focused": "bold green",
    "alert": "bold yellow",
    "blocked": "magenta",
    "native": "magenta",
}
_OUTPUT_STYLES = {"warning": "yellow", "error": "red", "stderr": "red", "log": "cyan"}
_ERROR_FRAMES = 5
_THREADS_AT_A_STOP = 12
_USAGE_WIDTH = 30


@dataclass(frozen=True)
class Page:
    """What rendering needs besides the report."""

    width: int
    sources: Mapping[str, replies.Source]
    has_python: bool


@functools.singledispatch
def render(report: reports.Report, page: Page) -> _Lines:
    raise NotImplementedError(report.TYPE)


@render.register
def _stop(report: reports.Stop, page: Page) -> _Lines:
    trouble = report.reason in ("error", "exception", "deadlock")
    is_post_mortem = report.reason == "error" and report.frame and report.frame.language == "python"
    verb = styled(_POST_MORTEM if is_post_mortem else _verb(report), "red" if trouble else "")
    yield line(_thread(report.thread, report.thread_name), " ", verb, _within(report.frame))
    if report.text not in _verb(report):
        yield from paragraph(report.text, "red" if trouble else "yellow", "  ")
    yield from _activity(report)
    yield from _source(report.frame, report.source, page)
    if report.threads:
        yield from _thread_table(report.threads[:_THREADS_AT_A_STOP], report.thread, page)
    if (rest := len(report.threads) - _THREADS_AT_A_STOP) > 0:
        yield styled(f"  … {rest} more; `threads` lists them", "dim")
    if report.frame is None and report.can_continue:
        yield styled("`next` goes to the next statement that it runs.", "dim")
    if is_post_mortem:
        yield styled("Post-mortem: these frames have ended, and are as they were then.", "dim")
    if not report.can_continue:
        yield styled("Going on will end the program.", "yellow")


@render.register
def _alert(report: reports.Alert, page: Page) -> _Lines:
    waits = styled(f" {_verb(report)} and waits for the focus", "yellow")
    yield line(_thread(report.thread, report.thread_name), waits)
    if report.text not in _verb(report):
        yield from paragraph(report.text, "yellow", "  ")


@render.register
def _selection(report: reports.Selection, page: Page) -> _Lines:
    viewing = "" if report.focused else "Viewing "
    who = line(viewing, _thread(report.thread, report.thread_name, capital=report.focused))
    yield line(who, f", frame {report.frame.index}," if report.frame else "", _within(report.frame))
    yield from _activity(report)
    yield from _source(report.frame, report.source, page)


@render.register
def _listing(report: reports.Source, page: Page) -> _Lines:
    yield styled(short(report.path), "cyan")
    yield from _source(report, report.source, page)


@render.register
def _threads(report: reports.Threads, page: Page) -> _Lines:
    yield from _thread_table(report.threads, report.selected, page)


@render.register
def _stacks(report: reports.Stacks, page: Page) -> _Lines:
    for stack in report.stacks:
        thread = stack.thread
        waits = f": {_wait(thread)}" if _wait(thread) else ""
        yield line(_thread(thread.number, thread.name), " ", _state(thread), waits)
        selected = report.selected_frame if thread.number == report.selected else None
        yield from _frames(stack, selected, report.folded, page)
        if not stack.frames:
            why = "not readable yet" if thread.state == "running" else "running no script"
            yield styled(f"  {why}", "dim")
        if stack.omitted:
            whole = len(stack.frames) + stack.omitted
            yield styled(f"  … {stack.omitted} more; a count of {whole} shows them", "dim")


@render.register
def _variables(report: reports.Variables, page: Page) -> _Lines:
    if not report.total:
        yield styled(f"No {report.scope}s.", "dim")
    yield from (_variable(each, "", page.width) for each in report.variables)
    yield from _rest(report.total - report.start - len(report.variables), "")
    if report.live:
        yield styled("The thread is native, so these may be changing.", "yellow")


@render.register
def _value(report: reports.Value, page: Page) -> _Lines:
    value = report.value
    if report.start == 0:
        yield _variable(value, "", page.width if report.children else None)
    yield from (_variable(each, "  ", page.width) for each in report.children)
    yield from _rest(report.total - report.start - len(report.children), "  ")


@render.register
def _breakpoints(report: reports.Breakpoints, page: Page) -> _Lines:
    if not report.breakpoints:
        yield styled("No breakpoints.", "dim")
    yield from columns(
        [
            styled(f"{'Breakpoint' if each.log is None else 'Log point'} {each.id}", "bold"),
            _breakpoint_place(each),
            "" if each.state == "enabled" else styled(each.state, "yellow"),
            ", ".join(_breakpoint_details(each)),
        ]
        for each in report.breakpoints
    )


@render.register
def _settings(report: reports.Settings, page: Page) -> _Lines:
    settings = {
        "mode": report.mode,
        "skip": "on" if report.skip_breakpoints else "off",
        "errors": "on" if report.stop_on_errors else "off",
        "frozen": ", ".join(map(str, report.frozen)) or "none",
    }
    if page.has_python:
        settings["catch"] = " ".join([report.catch, *report.catch_types])
        settings["libraries"] = "on" if report.step_into_libraries else "off"
    parts = [line(styled(f"{name} ", "dim"), value) for name, value in settings.items()]
    yield from columns([parts])


@render.register
def _scene(report: reports.Scene, page: Page) -> _Lines:
    yield from columns(_branch(report.root, "", ""))


@render.register
def _properties(report: reports.Properties, page: Page) -> _Lines:
    yield line(styled(report.node_type, "bold"), styled(f" #{report.id}", "dim"))
    yield from (_variable(each, "  ", page.width) for each in report.properties)


@render.register
def _world(report: reports.World, page: Page) -> _Lines:
    at = "" if report.frame is None else f" at frame {report.frame}"
    yield line(f"The world is frozen{at}." if report.frozen else "The world is thawed.")


@render.register
def _picture(report: reports.Picture, page: Page) -> _Lines:
    size = styled(f" ({report.width} by {report.height})", "dim")
    yield line(f"Saved frame {report.frame} to ", styled(short(report.path), "cyan"), size)
    if report.omitted:
        yield styled(f"{report.omitted} shapes are missing: the program draws too many.", "yellow")


@render.register
def _help(report: reports.Help, page: Page) -> _Lines:
    if len(report.topics) == 1:
        topic = report.topics[0]
        yield line(styled(topic.name, "bold"), f" {topic.arguments}".rstrip())
        for text in textwrap.wrap(f"{topic.summary} {topic.details}", min(page.width, 100) - 3):
            yield line("  ", text)
        if topic.aliases:
            yield styled(f"  Also: {', '.join(topic.aliases)}", "dim")
        return
    for group, topics in groupby(report.topics, lambda topic: topic.group):
        yield styled(group, "bold")
        for topic in topics:
            name = ", ".join([topic.name, *(each for each in topic.aliases if len(each) == 1)])
            room = _USAGE_WIDTH - len(name) - 1
            arguments = textwrap.shorten(topic.arguments, room, placeholder=" …").ljust(room)
            yield line("  ", name, " ", styled(arguments, "dim"), "  ", topic.summary)
    yield styled("`help COMMAND` says more. Any unique prefix will do, and Tab completes.", "dim")


@render.register
def _output(report: reports.Output, page: Page) -> _Lines:
    prefix = "" if report.thread is None else styled(f"[{report.thread}] ", "dim")
    label = f"{report.kind}: " if report.kind in ("warning", "error") else ""
    yield from paragraph(label + report.text, _OUTPUT_STYLES.get(report.kind, ""), prefix)
    for frame in report.stack[:_ERROR_FRAMES]:
        yield line(prefix, styled(f"  in {frame.function} at ", "dim"), place(frame))
    if (rest := len(report.stack) - _ERROR_FRAMES) > 0:
        yield line(prefix, styled(f"  … {rest} more", "dim"))


@render.register
def _capture(report: reports.Capture, page: Page) -> _Lines:
    yield line(styled(report.name, "cyan"), " ", json.dumps(plain(report.data), ensure_ascii=False))


@render.register
def _child(report: reports.Child, page: Page) -> _Lines:
    command = f"`scriptdbg attach {report.pid}`"
    yield styled(f"New process {report.name}: {command} debugs it.", "yellow")


@render.register
def _dropped(report: reports.Dropped, page: Page) -> _Lines:
    yield styled(f"… {report.count} dropped in a flood", "yellow")


@render.register
def _notice(report: reports.Notice, page: Page) -> _Lines:
    yield from paragraph(f"note: {report.text}", "yellow")


@render.register
def _running(report: reports.Running, page: Page) -> _Lines:
    yield styled("The program is running.", "dim")


@render.register
def _exit(report: reports.Exit, page: Page) -> _Lines:
    yield styled(f"The program ended with code {report.code}.", "red" if report.code else "dim")


@render.register
def _lost(report: reports.Lost, page: Page) -> _Lines:
    yield styled(f"Lost the program: {report.message}.", "red")


@render.register
def _done(report: reports.Done, page: Page) -> _Lines:
    if report.message:
        yield line(report.message)


@render.register
def _failure(report: reports.Failure, page: Page) -> _Lines:
    yield from paragraph(f"error: {report.message}", "red")


def _thread(number: int, name: str, *, capital: bool = True) -> Line:
    return line(styled(f"{'Thread' if capital else 'thread'} {number}", "bold"), f" ({name})")


def _verb(report: reports.Stop | reports.Alert) -> str:
    if report.breakpoints:
        return f"hit breakpoint {', '.join(map(str, report.breakpoints))}"
    return _VERBS.get(report.reason, f"stopped ({report.reason})")


def _within(frame: reports.Frame | None) -> Line:
    return (
        line(f" in {frame.function} at ", place(frame)) if frame else line(", outside any script")
    )


def _activity(report: reports.Stop | reports.Selection) -> _Lines:
    """What the thread is doing below the frame that is shown."""
    call = report.inside
    inside = line(f"inside {call.function} at ", place(call)) if call else []
    waits = styled(f"waiting for {report.waiting_on}", "magenta") if report.waiting_on else []
    if inside or waits:
        yield line("  ", waits, ", " if inside and waits else "", inside)


def _thread_table(threads: Sequence[reports.Thread], selected: int | None, page: Page) -> _Lines:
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


def _frames(stack: reports.Stack, selected: int | None, folded: bool, page: Page) -> _Lines:
    runs = list(fold(stack.frames, selected)) if folded else [[each] for each in stack.frames]
    is_mixed = len({frame.language for frame in stack.frames}) > 1
    rows = columns(stack_row(run, selected=selected, languages=is_mixed) for run in runs)
    first_awaiting = next((frame for frame in stack.frames if frame.awaiting), None)
    for run, row in zip(runs, rows, strict=True):
        if run[0] is first_awaiting:
            yield styled("  -- awaited by --", "dim")
        yield row
        if len(run) == 1 and run[0].index < len(stack.locals):
            yield from (
                _variable(each, "      ", page.width) for each in stack.locals[run[0].index]
            )


def _source(
    file: reports.Frame | reports.Source | None, lines: Sequence[reports.SourceLine], page: Page
) -> _Lines:
    if file is None or not lines:
        return
    whole = page.sources.get(file.path)
    digits = max(3, len(str(lines[-1].line)))
    for each in lines:
        text = highlighted(file.path, whole.text).line(each.line) if whole else each.text
        yield line(
            styled("●", "red") if each.breakpoint else " ",
            styled("→", "bold green") if each.current else " ",
            styled(f"{each.line:>{digits}}", "bold" if each.current else "dim"),
            line("  ", text) if each.text else "",
        )


def _state(thread: reports.Thread) -> Line:
    frozen = styled(", frozen", "cyan") if thread.frozen else ""
    return line(styled(thread.state, _STATE_STYLES.get(thread.state, "")), frozen)


def _why(thread: reports.Thread) -> str:
    if thread.state == "alert":
        return f"the focus ({thread.reason})"
    return _wait(thread)


def _wait(thread: reports.Thread) -> str:
    return thread.waiting_on or (f"`{thread.code}`" if thread.code else "")


def _variable(variable: reports.Variable, indent: str, room: int | None) -> Line:
    """Where the value is cut, by the target or to fit the room, its true size is given too."""

    def with_type(kind: str) -> Line:
        name = styled(variable.name, "bold")
        return line(indent, name, styled(f": {kind}", "dim"), " = ", variable.value)

    row = with_type(variable.type)
    is_cut = variable.value.endswith("…") or (room is not None and width(row) > room)
    if is_cut and variable.size:
        row = with_type(f"{variable.type} ({variable.size})")
    return row if room is None else clipped(row, room)


def _rest(count: int, indent: str) -> _Lines:
    if count > 0:
        yield styled(f"{indent}… {count} more; `more` shows the next page", "dim")


def _breakpoint_place(breakpoint: reports.Breakpoint) -> Line:
    place = f"{short(breakpoint.path)}:{breakpoint.line}" if breakpoint.path else None
    return styled(" at ".join(filter(None, [breakpoint.function, place])), "cyan")


def _breakpoint_details(breakpoint: reports.Breakpoint) -> Iterator[str]:
    details = {
        "temporary": breakpoint.temporary,
        "thread {}": breakpoint.thread,
        "node #{}": breakpoint.node,
        "if {}": breakpoint.condition,
        "on hit {}": breakpoint.hit_condition,
        'log "{}"': breakpoint.log,
        "1 hit" if breakpoint.hits == 1 else "{} hits": breakpoint.hits,
        "{}": breakpoint.message,
    }
    return (template.format(value) for template, value in details.items() if value)


def _branch(node: reports.Node, lead: str, trunk: str) -> Iterator[list[str | Line]]:
    script = styled(os.path.basename(node.script), "cyan") if node.script else ""
    yield [line(styled(lead, "dim"), node.name), node.type, styled(f"#{node.id}", "dim"), script]
    for index, child in enumerate(node.children, 1):
        last = index == len(node.children) and not node.omitted
        twig, below = ("└─ ", "   ") if last else ("├─ ", "│  ")
        yield from _branch(child, trunk + twig, trunk + below)
    if node.omitted:
        yield [styled(f"{trunk}└─ … {node.omitted} more", "dim"), "", "", ""]
