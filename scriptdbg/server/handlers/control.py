"""Run control and settings."""

from __future__ import annotations

import os
import signal
from dataclasses import replace

from scriptdbg.core import control
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.settings import Raises
from scriptdbg.core.state import MAIN, Mode
from scriptdbg.core.stepping import StepKind
from scriptdbg.core.triggers import check_length
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.breakpoints import spot_in
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg_protocol import requests

_STEP_KINDS: dict[type[requests.Resume], StepKind] = {
    requests.Step: StepKind.INTO,
    requests.Next: StepKind.OVER,
    requests.Out: StepKind.OUT,
}


@handles(Served.AT_ONCE, requests.Hello)
def _hello(request: requests.Hello, exchange: Exchange) -> None:
    raise BadRequest("this connection has already said hello")


@handles(Served.AS_RUN_CONTROL, requests.Start)
def _start(request: requests.Start, exchange: Exchange) -> None:
    control.start(exchange.debugger, request.stop_on_entry)


@handles(Served.AS_RUN_CONTROL, requests.Break)
def _break(request: requests.Break, exchange: Exchange) -> None:
    if exchange.debugger.machine.is_travelling:
        exchange.debugger.timeline.end_journey()
        return
    step = exchange.debugger.machine.step
    default = step.thread if step and step.thread else MAIN
    number = default if request.tid is None else convert.thread_number(request.tid)
    exchange.debugger.machine.pause(exchange.debugger.thread(number).number)


@handles(Served.AS_RUN_CONTROL, requests.Continue, requests.Release, requests.RunTo, *_STEP_KINDS)
def _resume(request: requests.Resume, exchange: Exchange) -> None:
    debugger = exchange.debugger
    if request.stop is not None and debugger.machine.is_past(request.stop):
        return
    match request:
        case requests.Release():
            debugger.machine.release(convert.thread_or_focus(debugger, request.tid).number)
        case requests.RunTo():
            goal = spot_in(exchange, request.path, request.line, request.anchor)
            control.step(debugger, StepKind.TO_LINE, goal, request.alone)
        case requests.Stepping():
            control.step(debugger, _STEP_KINDS[type(request)], alone=request.alone)
        case _:
            debugger.machine.resume()


@handles(Served.AS_RUN_CONTROL, requests.Thread)
def _thread(request: requests.Thread, exchange: Exchange) -> None:
    debugger = exchange.debugger
    hand_over = debugger.machine.pass_focus if request.at_once else debugger.machine.focus_on
    hand_over(convert.thread_or_focus(debugger, request.tid).number)


@handles(Served.AT_ONCE, requests.Terminate)
def _terminate(request: requests.Terminate, exchange: Exchange) -> None:
    force = getattr(signal, "SIGKILL", signal.SIGTERM)  # On Windows, any of them is final.
    os.kill(os.getpid(), force if request.force else signal.SIGTERM)


@handles(Served.AT_ONCE, requests.Freeze, requests.Thaw)
def _freeze(request: requests.Freeze | requests.Thaw, exchange: Exchange) -> None:
    thread = convert.thread_or_focus(exchange.debugger, request.tid)
    control.set_frozen(exchange.debugger, thread.number, isinstance(request, requests.Freeze))


@handles(Served.AT_ONCE, requests.SetMode)
def _set_mode(request: requests.SetMode, exchange: Exchange) -> None:
    control.set_mode(exchange.debugger, Mode(request.mode))


@handles(Served.AT_ONCE, requests.SetBreakOnError)
def _set_break_on_error(request: requests.SetBreakOnError, exchange: Exchange) -> None:
    settings = replace(exchange.debugger.settings, break_on_error=request.enabled)
    control.change_settings(exchange.debugger, settings)


@handles(Served.AT_ONCE, requests.SetBreakOnRaise)
def _set_break_on_raise(request: requests.SetBreakOnRaise, exchange: Exchange) -> None:
    check_length(" ".join(request.types))
    for name in request.types:
        if not all(part.isidentifier() for part in name.split(".")):
            raise BadRequest(f"{name!r:.80} is not the name of a class")
    when, types = Raises(request.when), request.types
    settings = replace(exchange.debugger.settings, break_on_raise=when, raise_types=types)
    control.change_settings(exchange.debugger, settings)


@handles(Served.AT_ONCE, requests.SetStepIntoLibraries)
def _set_step_into_libraries(request: requests.SetStepIntoLibraries, exchange: Exchange) -> None:
    settings = replace(exchange.debugger.settings, step_into_libraries=request.enabled)
    control.change_settings(exchange.debugger, settings)


@handles(Served.AT_ONCE, requests.AllowOutput)
def _allow_output(request: requests.AllowOutput, exchange: Exchange) -> None:
    if request.entries < 0:
        raise BadRequest("entries cannot be negative")
    exchange.session.outbox.allow_output(request.entries)


@handles(Served.AT_ONCE, requests.SetStreamCopies)
def _set_stream_copies(request: requests.SetStreamCopies, exchange: Exchange) -> None:
    exchange.session.wants_stream_copies = request.enabled
    exchange.session.hub.review_wishes()


@handles(Served.AT_ONCE, requests.SetBatching)
def _set_batching(request: requests.SetBatching, exchange: Exchange) -> None:
    exchange.session.wants_batching = request.enabled
