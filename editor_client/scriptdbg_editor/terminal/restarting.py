"""What a program's next run takes over from the one before it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Self, cast

from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.features.breakpoints import lasting_place
from scriptdbg_editor.model import Model, Point, is_same_point
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands.tracing import observe
from scriptdbg_editor.terminal.following import Following
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_protocol import events, measuring, profiling, requests, structs, tracing, watching
from scriptdbg_protocol.message import Request


class Legacy(NamedTuple):
    """It can be pickled, for a next run that replaces this process."""

    model: Model
    traced: tracing.Tracing
    following: Following

    @classmethod
    def of(cls, shell: Shell) -> Self:
        return cls(shell.model, shell.traced, shell.following)


async def take_over(shell: Shell, old: Legacy) -> None:
    """Threads, nodes and objects are a run's own, so whatever names one is left behind."""
    points, there = _points_of(old.model), _points_of(shell.model)
    survivors = [number for number in points if is_same_point(points[number], there.get(number))]
    left = [f"the trace of node #{each}" for each in old.traced.node_ids]
    shell.following = old.following
    with suppress(ConnectionLost):
        for request in _settings(old.model.settings, shell.model.settings):
            with suppress(RequestError):  # A program that is ending cancels it.
                await shell.ask(request)
        given = [it for it in shell.model.watchpoints.values() if it.watchpoint_id not in survivors]
        for number, point in sorted(points.items()):
            if number in survivors:
                continue
            try:
                if isinstance(point, structs.Breakpoint):
                    left += [] if await _set_breakpoint(shell, point) else [f"breakpoint {number}"]
                elif not await _set_watchpoint(shell, point, given):
                    left.append(f"watchpoint {number} on {point.target}")
            except RequestError as error:
                _notice(shell, f"number {number} cannot be set again: {error}")
        try:
            if old.traced.paths:
                await observe(shell, old.traced.paths)
        except RequestError as error:
            _notice(shell, f"the trace cannot be set again: {error}")
        for what, request in _instruments(old, shell):
            try:
                await shell.ask(request)
            except RequestError as error:
                _notice(shell, f"{what} cannot be set again: {error}")
        shell.has_taken_over = not shell.session.ended
    if left:
        _notice(shell, f"gone with the last run's threads and objects: {', '.join(left)}")
    _show_points(shell, shell.model)


def _points_of(model: Model) -> dict[int, Point]:
    return {**model.breakpoints, **model.watchpoints}


def _settings(wanted: events.Settings, now: events.Settings) -> Iterator[Request[Any]]:
    def as_requests(settings: events.Settings) -> list[Request[Any]]:
        when = cast(Any, settings.break_on_raise)
        return [
            requests.SetMode(mode=cast(Any, settings.mode)),
            requests.SetSkipBreakpoints(skip=settings.skip_breakpoints),
            requests.SetBreakOnError(enabled=settings.break_on_error),
            requests.SetBreakOnRaise(when=when, types=settings.raise_types),
            requests.SetStepIntoLibraries(enabled=settings.step_into_libraries),
        ]

    return (each for each in as_requests(wanted) if each not in as_requests(now))


def _instruments(old: Legacy, shell: Shell) -> Iterator[tuple[str, Request[Any]]]:
    following, timed = old.following, old.model.profiling
    if timed != shell.model.profiling:
        request = profiling.SetProfiling(sections=timed.sections, functions=timed.functions)
        yield "the profiler", request
    if following.logged:
        yield "the log of events", measuring.LogDebugEvents(names=following.logged)
    if following.watched:
        yield "the graphs", measuring.WatchSeries(names=following.watched)
    for name, tie in following.ties.items():
        yield f"the tie of {name}", tie


async def _set_breakpoint(shell: Shell, old: structs.Breakpoint) -> bool:
    if old.tid is not None or old.node_id is not None:
        return False
    request = requests.AddBreakpoint(
        **lasting_place(old),
        condition=old.condition,
        hit_condition=old.hit_condition,
        log=old.log,
        enabled=old.enabled,
        temporary=old.temporary,
    )
    await shell.ask(request)
    return True


async def _set_watchpoint(
    shell: Shell, old: watching.Watchpoint, given: list[watching.Watchpoint]
) -> bool:
    """Those that are `given` on the command line are there already, and each serves once."""
    if not old.every_instance:
        return False
    if new := next((each for each in given if each.target == old.target), None):
        given.remove(new)
    else:
        (new,) = (await shell.ask(watching.AddWatchpoint(target=old.target))).watchpoints
    change = watching.ChangeWatchpoint(
        watchpoint_id=new.watchpoint_id,
        on=cast(Any, old.on),
        condition=old.condition,
        hit_condition=old.hit_condition,
        logs=old.logs,
        enabled=old.enabled,
    )
    await shell.ask(change)
    return True


def _show_points(shell: Shell, model: Model) -> None:
    """They have new numbers."""
    if model.breakpoints or model.watchpoints:
        listed = describe.breakpoints(model, model.breakpoints.values(), model.watchpoints.values())
        shell.output.show([listed])


def _notice(shell: Shell, text: str) -> None:
    shell.output.show([reports.Notice(text=text)])
