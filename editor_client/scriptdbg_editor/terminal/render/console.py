"""The program's console."""

from __future__ import annotations

from scriptdbg_editor.features.console import COMMAND_PREFIX, repeats
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import colour_style, columns, line, paragraph, styled
from scriptdbg_editor.text import short
from scriptdbg_protocol.console import ConsoleFilter


@render.register
def _said(report: reports.Said, page: Page) -> Lines:
    return _message(report.message)


@render.register
def _history(report: reports.ConsoleHistory, page: Page) -> Lines:
    for message in report.messages:
        yield from _message(message)
    if not report.channels:
        yield styled("The console is empty.", "dim")
    elif not report.messages:
        yield styled(f"No message matches. The channels: {', '.join(report.channels)}.", "dim")


@render.register
def _filter(report: reports.ConsoleFilter, page: Page) -> Lines:
    limits = {
        f"on {' or '.join(report.channels)}": report.channels,
        f"not on {' or '.join(report.muted)}": report.muted,
        f"up to verbosity {report.verbosity}": report.verbosity < ConsoleFilter().verbosity,
        f"with {report.text!r} in them": report.text,
    }
    if not report.on:
        yield line("Messages do not show as they come; `console` has the last ones.")
    elif text := ", ".join(limit for limit, holds in limits.items() if holds):
        yield line(f"Showing messages {text}.")
    else:
        yield line("Showing every message.")


@render.register
def _commands(report: reports.ConsoleCommands, page: Page) -> Lines:
    yield from columns(
        [
            styled(COMMAND_PREFIX + each.pattern, "bold"),
            each.help,
            styled(short(each.place), "cyan"),
        ]
        for each in report.commands
    )
    if report.has_default:
        yield styled("Any other line goes to the program's default handler.", "dim")
    elif not report.commands:
        yield styled("The program has registered no command.", "dim")


@render.register
def _answer(report: reports.Answer, page: Page) -> Lines:
    if report.text:
        yield from paragraph(report.text)


def _message(message: reports.Message) -> Lines:
    prefix = styled(f"[{message.channel}] ", "dim")
    *first, last = paragraph(message.text, colour_style(message.color), prefix)
    yield from first
    yield line(last, styled(repeats(message.count), "bold"))
