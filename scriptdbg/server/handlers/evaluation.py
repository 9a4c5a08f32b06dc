"""Requests that run script on the thread that owns the frame."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.core.errors import BadRequest, Cancelled
from scriptdbg.core.jobs import Job
from scriptdbg.core.language import Context, Frame
from scriptdbg.core.leash import Leash
from scriptdbg.core.reading import Stack
from scriptdbg.core.state import Errand, Status
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg_protocol import replies, requests

DEFAULT_SECONDS = {Errand.TYPED: 10.0, Errand.WATCH: 1.0}
MAX_SECONDS = 3600.0
HOLD_QUEUE_SECONDS = 0.25
"""Later reads wait this long for an evaluation, so that they see what a quick one did."""
EVALUATED, ASSIGNED = "an evaluation changed the program", "a variable was set"


def checked_timeout(seconds: float) -> float:
    if not 0 < seconds <= MAX_SECONDS:
        raise BadRequest(f"timeout must be above 0 and at most {MAX_SECONDS:g} seconds")
    return seconds


@handles(Served.BY_OWN_JOB, requests.Evaluate)
def _evaluate(request: requests.Evaluate, exchange: Exchange) -> None:
    errand = Errand.TYPED if request.context == "repl" else Errand.WATCH
    timeout = request.timeout
    seconds = DEFAULT_SECONDS[errand] if timeout is None else checked_timeout(timeout)

    def run(context: Context, frame: Frame | None, leash: Leash) -> object:
        timeline, text = exchange.debugger.timeline, request.expression
        with timeline.looking(text) if errand is Errand.WATCH else timeline.changing(EVALUATED):
            return context.evaluate(frame, text, leash)

    _submit(request, exchange, run, errand, seconds)


@handles(Served.BY_OWN_JOB, requests.SetVariable)
def _set_variable(request: requests.SetVariable, exchange: Exchange) -> None:
    def run(context: Context, frame: Frame | None, leash: Leash) -> object:
        with exchange.debugger.timeline.changing(ASSIGNED):
            return context.assign(frame, request.name, request.value, leash)

    _submit(request, exchange, run, Errand.TYPED, DEFAULT_SECONDS[Errand.TYPED])


@handles(Served.AT_ONCE, requests.Cancel)
def _cancel(request: requests.Cancel, exchange: Exchange) -> None:
    exchange.session.cancel(request.request, Cancelled("the evaluation was cancelled"))


def _submit(
    request: requests.Evaluate | requests.SetVariable,
    exchange: Exchange,
    run: Callable[[Context, Frame | None, Leash], object],
    errand: Errand,
    seconds: float,
) -> None:
    handles_now = exchange.debugger.handles

    def work(context: Context, frame: Frame | None, leash: Leash) -> replies.Evaluation:
        value = run(context, frame, leash)
        return replies.Evaluation(**convert.value_fields(context.language, value, handles_now))

    submit_in_frame(exchange, request.tid, request.frame, work, exchange.answer, errand, seconds)
    exchange.debugger.timers.start(exchange.session, HOLD_QUEUE_SECONDS, exchange.release_queue)


def submit_in_frame(
    exchange: Exchange,
    tid: bytes | None,
    index: int,
    run: Callable[[Context, Frame | None, Leash], object],
    finish: Callable[[object], None],
    errand: Errand = Errand.WATCH,
    seconds: float = DEFAULT_SECONDS[Errand.TYPED],
) -> None:
    """Have a frame's own thread do something that may run script."""
    if exchange.cancelled is not None:
        raise exchange.cancelled
    debugger = exchange.debugger
    thread = convert.thread_or_focus(debugger, tid)
    is_native = not debugger.machine.is_readable(thread.number)

    def work(leash: Leash) -> object:
        stack = Stack(thread, thread.frames(), Status.PAUSED)
        # An idle thread has no frames, but the language may still have a scope for it.
        frame = stack.frame(index) if stack.frames or index else None
        context = frame.context if frame else thread.segments[-1]
        if is_native and not context.evaluates_on_any_thread:
            raise BadRequest(f"thread {thread.number} is native; only its own thread runs script")
        return run(context, frame, leash)

    job = Job(work, finish)
    debugger.jobs.submit_evaluation(job, thread.number, errand, seconds)
    exchange.evaluation = job
