"""Which function serves which request. A handler is given the request and its `Exchange`."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from typing import Any

from scriptdbg.core import own_threads
from scriptdbg.core.errors import disowned
from scriptdbg.core.jobs import Job
from scriptdbg.core.leash import Leash
from scriptdbg.server.exchange import Exchange

# Importing these fills the table.
from scriptdbg.server.handlers import (  # noqa: F401
    breakpoints,
    console,
    control,
    diagrams,
    evaluation,
    findings,
    locks,
    measuring,
    profiling,
    reads,
    snapshot,
    sources,
    tapes,
    threads,
    tracing,
    watching,
)
from scriptdbg.server.handlers.table import ADMISSIONS, HANDLERS, Served
from scriptdbg_protocol.captures import capture_data
from scriptdbg_protocol.message import Request


def begin(exchange: Exchange) -> None:
    """Serve an OTHER request, or pass it to the thread that will. A failure is its answer."""
    debugger = exchange.debugger
    try:
        request = exchange.request()
        _load_handler(request.NAME)
        served, handler = HANDLERS[type(request)]
        with debugger.lock:
            match served:
                case Served.AT_ONCE:
                    outcome = handler(request, exchange)
                    debugger.settle()
                    exchange.answer(outcome)
                case Served.AS_RUN_CONTROL:
                    exchange.answer(handler(request, exchange))
                case Served.ASIDE:
                    _set_aside(exchange, handler(request, exchange))
                case Served.BY_FOCUS:
                    job = exchange.job(lambda leash: handler(request, exchange))
                    debugger.jobs.submit_read(job)
                case _:
                    handler(request, exchange)
    except Exception as error:  # Our own faults too: they must not end the connection.
        exchange.answer(error)


def _set_aside(exchange: Exchange, work: Any) -> None:
    if not callable(work):  # The answer was quick after all.
        exchange.answer(work)
    elif exchange.debugger.may_start_threads:
        own_threads.start(functools.partial(_answer_with, work, exchange))
        exchange.is_aside = True
    else:
        _answer_with(work, exchange)


def _answer_with(work: Callable[[], object], exchange: Exchange) -> None:
    try:
        outcome = work()
    except Exception as error:
        outcome = disowned(error)
    exchange.answer(outcome)


def how_served(exchange: Exchange) -> Served | None:
    kind = Request.BY_NAME.get(exchange.frame.name)
    return HANDLERS[kind][0] if kind in HANDLERS else None


def admit_capture(exchange: Exchange) -> float | None:
    """After `capture_job`. Raises, or gives the seconds that it may wait for main, if limited."""
    kind = Request.BY_NAME.get(exchange.frame.name)
    return ADMISSIONS[kind](exchange.request(), exchange) if kind in ADMISSIONS else None


def capture_job(exchange: Exchange) -> Job:
    """Even a bad capture waits its turn, so that answers keep the order of their channel."""
    name = exchange.frame.name
    if name not in Request.BY_NAME:

        def deliver(leash: Leash) -> None:
            with exchange.debugger.timeline.changing("a client's message changed the program"):
                exchange.session.hub.captures.deliver(name, capture_data(exchange.frame), leash)

        return exchange.job(deliver)

    _load_handler(name)
    served, handler = HANDLERS[Request.BY_NAME[name]]

    def serve(leash: Leash) -> object:
        return handler(exchange.request(), exchange, leash)

    return exchange.job(serve, runs_script=served is Served.BY_MAIN_WITH_SCRIPT)


def _load_handler(name: str) -> None:
    """A built-in prefix has a module of its name, which most programs never need."""
    if ":" in name:
        importlib.import_module(f"{__name__}.{name.partition(':')[0]}")
