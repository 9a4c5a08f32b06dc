"""The statistics of debug events."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import cast, get_args

import trio

from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.commands.events import (
    known_events,
    listening,
    name_of,
    names_in,
    require_known,
    without,
)
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol.measuring import DebugEvent, GetSeries, Point, Series, Span, WatchSeries

GROUP = Group("Graphs", yields_prefixes=True, yields_to_variables=True)

SPANS: tuple[str, ...] = get_args(Span)
OPTIONS = (*SPANS, "children", "live")

_FIRST_SECONDS = 1.0
_REDRAW_SECONDS = 0.2


@GROUP.command("graph", "[EVENT...] [SPAN] [children] [live]", completes=("graph",), offline=True)
async def graph(shell: Shell, text: str) -> reports.Report:
    """Draw the minimum, mean and maximum.

    SPAN is `second`, the default, `minute` or `hour`. It draws these events, or all that are
    watched, and with `children` theirs too. Any that was not watched is from now on, and a running
    program first gets a second to give it values. `live` redraws until Ctrl-C or a stop.
    """
    words, watched = arguments.tokens(text), shell.following.watched
    if len(spans := {each for each in words if each in SPANS} or {"second"}) > 1:
        raise UsageError("give only one span")
    span = cast(Span, spans.pop())
    known = {} if shell.session.ended else await known_events(shell)
    if "live" in words:
        _check_live(shell)
    families = _families(shell, words, known)
    new = [each for each in _members(families) if each not in watched]
    await set_watched(shell, [*watched, *new])
    if "live" in words:
        return await _draw_live(shell, families, span)
    if shell.model.started and not all(known[each].always_on for each in new):
        await _let_run(shell, _FIRST_SECONDS)
    return await _graphs(shell, families, span)


@GROUP.command("graph on", "EVENT...", completes=("event",))
async def on(shell: Shell, text: str) -> reports.Report:
    """Watch events, to draw them later.

    Only a watched event is recorded, unless the program has marked it always on. They need not
    exist yet.
    """
    if not text:
        raise UsageError("the event is missing")
    await set_watched(shell, [*shell.following.watched, *await names_in(shell, text)])
    return await listening(shell)


@GROUP.command("graph off", "[EVENT...]", completes=("watched event",))
async def off(shell: Shell, text: str) -> reports.Report:
    """Stop watching these, or all."""
    await set_watched(shell, await without(shell, shell.following.watched, text, "watched"))
    return await listening(shell)


async def set_watched(shell: Shell, names: Iterable[str]) -> None:
    request = WatchSeries(names=tuple(dict.fromkeys(names)))
    if request.names != shell.following.watched:
        await shell.ask(request)
        shell.following.watched = request.names


def _families(shell: Shell, words: list[str], known: dict[str, DebugEvent]) -> dict[str, list[str]]:
    """The events to draw, each with the children that are wanted."""
    watched = shell.following.watched
    names = [name_of(each, known) for each in words if each not in OPTIONS] or watched
    if shell.session.ended and not (names and set(names) <= set(watched)):
        raise CommandError("the program has ended, so only what was watched can be drawn", "ended")
    if not names:
        raise UsageError("no event is watched yet, so name one; `events` lists them")
    there = list(dict.fromkeys([*known, *watched]))
    for name in names:
        require_known(name, there, "`events` lists them, and `graph on` takes later ones")
    children = there if "children" in words else []
    return {name: [it for it in children if it.rpartition("/")[0] == name] for name in names}


def _check_live(shell: Shell) -> None:
    if not shell.output.can_redraw:
        raise CommandError("`live` needs a terminal; use `wait SECONDS` and then `graph`")
    if shell.session.ended:
        raise CommandError("the program has ended", "ended")
    if shell.model.stop or not shell.model.started:
        raise CommandError("`live` needs a running program; `continue &` sets it going")


async def _draw_live(shell: Shell, families: dict[str, list[str]], span: Span) -> reports.Graphs:
    """Ctrl-C ends only the view, and the program runs on."""
    drawn = await _graphs(shell, families, span)
    try:
        with shell.interruptible():
            while True:
                shell.output.set_status("Ctrl-C ends this view.", below=drawn)
                await _let_run(shell, _REDRAW_SECONDS)
                if shell.model.stop or shell.session.ended:
                    break
                drawn = await _graphs(shell, families, span)
    finally:
        shell.output.set_status("")
    return drawn


async def _let_run(shell: Shell, seconds: float) -> None:
    with trio.move_on_after(seconds):
        await shell.session.until(lambda: shell.model.stop)


def _members(families: dict[str, list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(it for name in families for it in (name, *families[name])))


async def _graphs(shell: Shell, families: dict[str, list[str]], span: Span) -> reports.Graphs:
    found = {each.name: each for each in await _fetch(shell, _members(families), span)}
    described = (
        _series(found[name], [found[each] for each in children])
        for name, children in families.items()
    )
    return reports.Graphs(span=span, series=tuple(described))


async def _fetch(shell: Shell, names: tuple[str, ...], span: Span) -> Sequence[Series]:
    try:
        return (await shell.ask(GetSeries(names=names, span=span))).series
    except (ConnectionLost, RequestError):  # A program that is ending cancels the request.
        if not all((each, span) in shell.last_series for each in names):
            raise
        return [shell.last_series[each, span] for each in names]


def _series(series: Series, children: Sequence[Series] = ()) -> reports.Series:
    points = series.unpacked()
    return reports.Series(
        name=series.name,
        unit=series.unit,
        step=series.step,
        time=series.time,
        overall=_figures(points),
        points=tuple(_figures([each]) for each in points),
        children=tuple(map(_series, children)),
    )


def _figures(points: Iterable[Point]) -> reports.Figures:
    filled = [each for each in points if each.samples]
    count, total = sum(each.samples for each in filled), sum((each.sum for each in filled), 0.0)
    return reports.Figures(
        count=count,
        sum=total,
        min=min((each.min for each in filled), default=None),
        mean=total / count if count else None,
        max=max((each.max for each in filled), default=None),
    )
