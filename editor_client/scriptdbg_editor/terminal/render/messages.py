"""What the program says, and what the debugger says of itself."""

from __future__ import annotations

import json
import textwrap
from itertools import groupby

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import place, saved
from scriptdbg_editor.terminal.plain import plain
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import (
    line,
    paragraph,
    styled,
    wrapped,
)

_OUTPUT_STYLES = {"warning": "yellow", "error": "red", "stderr": "red", "log": "cyan"}
_ERROR_FRAMES = 5
_USAGE_WIDTH = 30


@render.register
def _help(report: reports.Help, page: Page) -> Lines:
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
def _output(report: reports.Output, page: Page) -> Lines:
    prefix = "" if report.thread is None else styled(f"[{report.thread}] ", "dim")
    label = f"{report.kind}: " if report.kind in ("warning", "error") else ""
    yield from paragraph(label + report.text, _OUTPUT_STYLES.get(report.kind, ""), prefix)
    for frame in report.stack[:_ERROR_FRAMES]:
        yield line(prefix, styled(f"  in {frame.function} at ", "dim"), place(frame))
    if (rest := len(report.stack) - _ERROR_FRAMES) > 0:
        yield line(prefix, styled(f"  … {rest} more", "dim"))


@render.register
def _capture(report: reports.Capture, page: Page) -> Lines:
    yield line(styled(report.name, "cyan"), " ", json.dumps(plain(report.data), ensure_ascii=False))


@render.register
def _child(report: reports.Child, page: Page) -> Lines:
    command = f"`scriptdbg attach {report.pid}`"
    yield styled(f"New process {report.name}: {command} debugs it.", "yellow")


@render.register
def _waiting(report: reports.Waiting, page: Page) -> Lines:
    yield from paragraph(report.text)


@render.register
def _stale_build(report: reports.StaleBuild, page: Page) -> Lines:
    yield from wrapped([], report.message, "bold yellow", page.width)


@render.register
def _dropped(report: reports.Dropped, page: Page) -> Lines:
    yield styled(f"… {report.count} dropped in a flood", "yellow")


@render.register
def _notice(report: reports.Notice, page: Page) -> Lines:
    yield from paragraph(f"note: {report.text}", "yellow")


@render.register
def _done(report: reports.Done, page: Page) -> Lines:
    if report.message:
        yield line(report.message)


@render.register
def _failure(report: reports.Failure, page: Page) -> Lines:
    yield from paragraph(f"error: {report.message}", "red")


@render.register
def _exported(report: reports.Exported, page: Page) -> Lines:
    rows = "1 record" if report.count == 1 else f"{report.count} records"
    yield line(f"Saved {rows} to ", saved(report.path))
    if report.lost:
        yield styled(f"{report.lost} more were no longer kept.", "yellow")
