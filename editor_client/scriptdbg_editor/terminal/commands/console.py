"""The program's console: its messages, and its own commands."""

from __future__ import annotations

from dataclasses import replace

from scriptdbg_editor.features.console import COMMAND_PREFIX
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol.console import (
    ConsoleFilter,
    GetCommands,
    GetConsole,
    RunCommand,
    WatchConsole,
)

GROUP = Group("Console", yields_prefixes=True, yields_to_variables=True)

MAX_VERBOSITY = ConsoleFilter().verbosity
FILTER_WORDS = ("channel", "mute", "verbosity", "text")

_MESSAGES_SHOWN = 20


@GROUP.command("console", "[COUNT] [FILTER]", aliases=("console show",), completes=("filter",))
async def history(shell: Shell, text: str) -> reports.Report:
    """Show the last 20 messages, or COUNT.

    FILTER is any of `channel CHANNEL` and `mute CHANNEL`, which may be repeated and cover the
    channels below; `verbosity LEVEL`, the highest to show, from 0 to 9; and last `text TEXT`.
    """
    word, rest = arguments.first_token(text)
    count = _MESSAGES_SHOWN
    if word[:1].isdigit():
        count, text = arguments.number(word, "the count"), rest
    found = await shell.ask(GetConsole(filter=_read_filter(text), count=count))
    messages = tuple(map(describe.console_message, found.messages))
    return reports.ConsoleHistory(messages=messages, channels=found.channels)


@GROUP.command("console on", "[FILTER]", completes=("filter",))
async def on(shell: Shell, text: str) -> reports.Report:
    """Show messages as they come.

    That is so to begin with. FILTER is as for `console`, and takes the place of the last one.
    """
    only = _read_filter(text)
    await shell.ask(WatchConsole(filter=only))
    shell.following.console, shell.following.shows_console = only, True
    return _state(shell)


@GROUP.command("console off")
async def off(shell: Shell, text: str) -> reports.Report:
    """Show them only when asked."""
    await shell.ask(WatchConsole())
    shell.following.shows_console = False
    return _state(shell)


@GROUP.command("console commands")
async def commands(shell: Shell, text: str) -> reports.Report:
    """List the program's own commands."""
    found = await shell.ask(GetCommands())
    patterns = (
        reports.Pattern(pattern=each.pattern, help=each.help, place=each.place)
        for each in found.commands
    )
    return reports.ConsoleCommands(commands=tuple(patterns), has_default=found.has_default)


@GROUP.command("console run", "LINE", aliases=(COMMAND_PREFIX,))
async def run(shell: Shell, text: str) -> reports.Report:
    """Run one of them, as in `/spawn gull 3`.

    Main runs it between two frames, or at a stop, and it is withdrawn if main has not begun it
    within 5 seconds. The patterns that fit show as you type, and a wrong line gives the nearest.
    """
    if not text:
        raise UsageError("the line is missing, and `console commands` lists the patterns")
    if not shell.model.started:
        raise CommandError("the program has not begun; `run &` starts it", "not_stopped")
    try:
        return reports.Answer(text=(await shell.ask(RunCommand(line=text))).text)
    finally:
        shell.console.flush()  # It may have said something that it had said before.


def _state(shell: Shell) -> reports.ConsoleFilter:
    shell.console.flush()
    only = shell.following.console
    return reports.ConsoleFilter(
        on=shell.following.shows_console,
        channels=only.channels,
        muted=only.muted,
        verbosity=only.verbosity,
        text=only.text,
    )


def _read_filter(text: str) -> ConsoleFilter:
    only = ConsoleFilter()
    while text:
        option, rest = arguments.first_token(text)
        if option not in FILTER_WORDS:
            raise UsageError(f"{option!r} is none of {', '.join(FILTER_WORDS)}")
        value, text = arguments.first_word(rest)
        if not value:
            raise UsageError(f"nothing follows `{option}`")
        if option == "text":
            return replace(only, text=arguments.unquoted(rest))
        if option == "channel":
            only = replace(only, channels=(*only.channels, value))
        elif option == "mute":
            only = replace(only, muted=(*only.muted, value))
        else:
            level = arguments.number(value, "the verbosity", least=0, most=MAX_VERBOSITY)
            only = replace(only, verbosity=level)
    return only
