"""Setting and listing breakpoints."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from scriptdbg.core import control
from scriptdbg.core.breakpoints import Breakpoint, Place, Spot
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.sources import FilePattern
from scriptdbg.core.triggers import check_length
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg_protocol import replies, requests


def spot_in(exchange: Exchange, path: str, line: int | None, anchor: str | None) -> Spot:
    return Spot(_file(exchange, path), _position(line, anchor))


def _position(line: int | None, anchor: str | None) -> int | str:
    """The anchor counts first, since a client may send back a breakpoint that has both."""
    if anchor:
        return check_length(anchor)
    if line is None:
        raise BadRequest("a place in a file needs a line or an anchor")
    return _line_number(line)


def _file(exchange: Exchange, path: str) -> FilePattern:
    pattern = exchange.debugger.sources.pattern(check_length(path))
    exchange.session.spellings.learn(path)
    return pattern


def _line_number(number: int) -> int:
    if number < 1:
        raise BadRequest(f"lines count from 1, so there is no line {number}")
    return number


def _listing(exchange: Exchange, breakpoints: Iterable[Breakpoint]) -> replies.Breakpoints:
    spellings = exchange.session.spellings
    return replies.Breakpoints(
        breakpoints=tuple(convert.breakpoint_struct(each, spellings) for each in breakpoints)
    )


@handles(Served.AT_ONCE, requests.SetBreakpoints)
def _set(request: requests.SetBreakpoints, exchange: Exchange) -> replies.Breakpoints:
    wanted = [(_position(it.line, it.anchor), convert.trigger(it)) for it in request.breakpoints]
    file = _file(exchange, request.path)
    return _listing(exchange, exchange.debugger.breakpoints.replace_file(file, wanted))


@handles(Served.AT_ONCE, requests.AddBreakpoint)
def _add(request: requests.AddBreakpoint, exchange: Exchange) -> replies.Breakpoints:
    place: Place
    match request.path, request.anchor or request.line, request.function:
        case str(path), int() | str(), None:
            place = spot_in(exchange, path, request.line, request.anchor)
        case None, None, str(function) if function:
            place = check_length(function)
        case _:
            raise BadRequest("a breakpoint needs either a path and a line or anchor, or a function")
    return _listing(exchange, [exchange.debugger.breakpoints.add(place, convert.trigger(request))])


@handles(Served.AT_ONCE, requests.ChangeBreakpoint)
def _change(request: requests.ChangeBreakpoint, exchange: Exchange) -> replies.Breakpoints:
    breakpoints = exchange.debugger.breakpoints
    breakpoint = breakpoints.get(request.breakpoint_id)
    current = convert.breakpoint_struct(breakpoint, exchange.session.spellings)
    changed = replace(current, **request.to_wire())
    breakpoints.change(breakpoint, convert.trigger(changed))
    return _listing(exchange, [breakpoint])


@handles(Served.AT_ONCE, requests.RemoveBreakpoint)
def _remove(request: requests.RemoveBreakpoint, exchange: Exchange) -> None:
    breakpoints = exchange.debugger.breakpoints
    breakpoints.remove(breakpoints.get(request.breakpoint_id))


@handles(Served.AT_ONCE, requests.GetBreakpoints)
def _get(request: requests.GetBreakpoints, exchange: Exchange) -> replies.Breakpoints:
    return _listing(exchange, exchange.debugger.breakpoints)


@handles(Served.AT_ONCE, requests.GetLines)
def _get_lines(request: requests.GetLines, exchange: Exchange) -> replies.Lines:
    file, first = _file(exchange, request.path), _line_number(request.first)
    return replies.Lines(lines=exchange.debugger.sources.lines(file, first, request.last))


@handles(Served.AT_ONCE, requests.SetSkipBreakpoints)
def _set_skip(request: requests.SetSkipBreakpoints, exchange: Exchange) -> None:
    control.set_skipping(exchange.debugger, request.skip)
