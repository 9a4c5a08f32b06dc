"""Which function serves which request. A handler is given the request and its `Exchange`."""

from __future__ import annotations

import importlib

from scriptdbg.core.jobs import Job
from scriptdbg.core.leash import Leash
from scriptdbg.server.exchange import Exchange

# Importing these fills the table.
from scriptdbg.server.handlers import breakpoints, control, evaluation, reads, threads  # noqa: F401
from scriptdbg.server.handlers.table import HANDLERS, Served
from scriptdbg_protocol.captures import capture_data
from scriptdbg_protocol.message import Request


def begin(exchange: Exchange) -> None:
    """Serve an OTHER request, or pass it to the thread that will. A failure is its answer."""
    debugger = exchange.debugger
    try:
        request = exchange.request()
        served, handler = HANDLERS[type(request)]
        with debugger.lock:
            match served:
                case Served.AT_ONCE:
                    outcome = handler(request, exchange)
                    debugger.settle()
                    exchange.answer(outcome)
                case Served.AS_RUN_CONTROL:
                    exchange.answer(handler(request, exchange))
                case Served.BY_FOCUS:
                    job = exchange.job(lambda leash: handler(request, exchange))
                    debugger.jobs.submit_read(job)
                case _:
                    handler(request, exchange)
    except Exception as error:  # Our own faults too: they must not end the connection.
        exchange.answer(error)


def is_run_control(exchange: Exchange) -> bool:
    kind = Request.BY_NAME.get(exchange.frame.name)
    return kind in HANDLERS and HANDLERS[kind][0] is Served.AS_RUN_CONTROL


def capture_job(exchange: Exchange) -> Job:
    """Even a bad capture waits its turn, so that answers keep the order of their channel."""
    name = exchange.frame.name
    if name not in Request.BY_NAME:
        deliver = exchange.session.hub.captures.deliver
        return exchange.job(lambda leash: deliver(name, capture_data(exchange.frame), leash))

    # A built-in prefix has a module of its name, which most programs never need.
    importlib.import_module(f"{__name__}.{name.partition(':')[0]}")
    served, handler = HANDLERS[Request.BY_NAME[name]]

    def serve(leash: Leash) -> object:
        return handler(exchange.request(), exchange, leash)

    return exchange.job(serve, runs_script=served is Served.BY_MAIN_WITH_SCRIPT)
