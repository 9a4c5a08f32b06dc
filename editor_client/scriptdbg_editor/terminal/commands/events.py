"""Listing debug events, logging them, and tying them to console messages."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.commands.console import MAX_VERBOSITY
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol.console import TieEvent
from scriptdbg_protocol.measuring import DebugEvent, GetDebugEvents, LogDebugEvents

GROUP = Group("Debug events", yields_prefixes=True, yields_to_variables=True)


@GROUP.command("events", "[EVENT]", aliases=("info events",), completes=("event",))
async def events(shell: Shell, text: str) -> reports.Report:
    """List the debug events, or a branch.

    Each has a number, its last value and a unit. EVENT is a number, or a name such as
    `frame_time/work`, in double quotes if it has spaces.
    """
    known, root = await known_events(shell), ""
    if text:
        root = name_of(text, known)
        require_known(root, known)
    following = shell.following
    listed = (
        reports.DebugEvent(
            id=each.event_id,
            name=each.name,
            unit=each.unit,
            last=each.last,
            always_on=each.always_on,
            watched=each.name in following.watched,
            logged=any(is_within(each.name, it) for it in following.logged),
        )
        for each in known.values()
        if is_within(each.name, root)
    )
    return reports.DebugEvents(events=tuple(listed))


@GROUP.command("events log", "[EVENT...]", completes=("event",))
async def log(shell: Shell, text: str) -> reports.Report:
    """Show each value as it comes.

    That covers the events below these too, and they need not exist yet. With none, it says what is
    logged, watched and tied.
    """
    names = await names_in(shell, text)
    await set_logged(shell, [*shell.following.logged, *names])
    return await listening(shell)


@GROUP.command("events log off", "[EVENT...]", completes=("logged event",))
async def log_off(shell: Shell, text: str) -> reports.Report:
    """Stop logging these, or all."""
    await set_logged(shell, await without(shell, shell.following.logged, text, "logged"))
    return await listening(shell)


@GROUP.command(
    "events tie",
    "EVENT [channel CHANNEL] [verbosity LEVEL] [color COLOR] [TEXT]",
    completes=("event", "tie option"),
)
async def tie(shell: Shell, text: str) -> reports.Report:
    """Say each value on the console.

    `{name}` and `{value}` in TEXT are filled in, and the channel is `events` unless you give one.
    With only the event, it is untied.
    """
    word, rest = arguments.first_token(text)
    if not word:
        raise UsageError("the event is missing")
    name, ties = name_of(word, await known_events(shell)), shell.following.ties
    if rest:
        await shell.ask(request := _read_tie(name, rest))
        ties[name] = request
    elif name in ties:
        await shell.ask(TieEvent(name=name))
        del ties[name]
    else:
        raise UsageError(f"{name} is not tied, so give the message's text")
    return await listening(shell)


def _read_tie(name: str, text: str) -> TieEvent:
    request = TieEvent(name=name)
    while (split := arguments.first_token(text))[0] in ("channel", "verbosity", "color"):
        option, (value, text) = split[0], arguments.first_word(split[1])
        if option == "verbosity":
            level = arguments.number(value, "the verbosity", least=0, most=MAX_VERBOSITY)
            request = replace(request, verbosity=level)
        elif option == "channel":
            request = replace(request, channel=value)
        else:
            request = replace(request, color=value)
    if not (message := arguments.unquoted(text)):
        raise UsageError("the message's text is missing")
    return replace(request, text=message)


async def set_logged(shell: Shell, names: Iterable[str]) -> None:
    request = LogDebugEvents(names=tuple(dict.fromkeys(names)))
    await shell.ask(request)
    shell.following.logged = request.names


async def listening(shell: Shell) -> reports.Listening:
    following, known = shell.following, await known_events(shell)
    ties = (
        reports.Tie(
            event=each.name,
            text=each.text or "",
            channel=each.channel,
            verbosity=each.verbosity,
            color=each.color,
        )
        for each in following.ties.values()
    )
    named = dict.fromkeys([*following.logged, *following.watched, *following.ties])
    return reports.Listening(
        logged=following.logged,
        watched=following.watched,
        ties=tuple(ties),
        pending=tuple(each for each in named if each not in known),
    )


async def known_events(shell: Shell) -> dict[str, DebugEvent]:
    """By name, each followed by those below it."""
    listed = (await shell.ask(GetDebugEvents())).events
    lineages: dict[str, tuple[int, ...]] = {}
    for each in listed:
        lineages[each.name] = *lineages.get(each.name.rpartition("/")[0], ()), each.event_id
    return {each.name: each for each in sorted(listed, key=lambda it: lineages[it.name])}


def name_of(word: str, known: dict[str, DebugEvent]) -> str:
    """A name in quotes is never taken for a number. Nor is it checked: its event may yet come."""
    if not arguments.is_number(word):
        if not (name := arguments.unquoted(word).removesuffix("/")):
            raise UsageError("an event's name cannot be empty")
        return name
    for event in known.values():
        if event.event_id == int(word):
            return event.name
    raise CommandError(f"there is no event number {word}; `events` lists them")


async def names_in(shell: Shell, text: str) -> list[str]:
    known = await known_events(shell)
    return [name_of(each, known) for each in arguments.tokens(text)]


async def without(shell: Shell, names: Sequence[str], text: str, state: str) -> list[str]:
    """What is left of `names` without those in the text. No text stands for all of them."""
    unwanted = await names_in(shell, text) or names
    for name in unwanted:
        if name not in names:
            others = f"these are: {', '.join(names)}" if names else "none is"
            raise CommandError(f"{name} is not {state} by that name; {others}")
    return [each for each in names if each not in unwanted]


def require_known(name: str, known: Iterable[str], hint: str = "`events` lists them") -> None:
    if name not in (names := list(known)):
        ending = [each for each in names if each.endswith(f"/{name}")]
        if close := ending or difflib.get_close_matches(name, names, n=1, cutoff=0.7):
            hint = f"did you mean {close[0]}?"
        raise CommandError(f"there is no event {name!r}; {hint}")


def is_within(name: str, root: str) -> bool:
    return not root or f"{name}/".startswith(f"{root}/")
