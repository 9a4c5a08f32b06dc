"""Tapes, and going back."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.core.errors import BadRequest, NotStopped
from scriptdbg.core.language import Context, Frame
from scriptdbg.core.leash import Leash
from scriptdbg.core.stepping import StepKind
from scriptdbg.core.timeline import TapeFile, TapeState
from scriptdbg.core.triggers import check_length
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.evaluation import submit_in_frame
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg.server.spellings import Spellings
from scriptdbg_protocol import tapes

PART_BYTES = 1 << 20
MAX_RUNS = 100_000

_STEP_KINDS = {"into": StepKind.INTO, "over": StepKind.OVER, "out": StepKind.OUT}


def _state(state: TapeState) -> tapes.TapeState:
    return tapes.TapeState(
        kind=state.kind,
        frame=state.frame,
        frames=state.frames,
        indexed=state.indexed,
        seed=state.seed,
        travelling=state.is_travelling,
        inexact=tuple(map(convert.bounded, state.inexact)),
        warnings=tuple(map(convert.bounded, state.warnings)),
    )


@convert.tells(TapeState)
def _changed(news: TapeState, spellings: Spellings) -> tapes.TapeChanged:
    return tapes.TapeChanged(state=_state(news))


@handles(Served.AT_ONCE, tapes.GetTape)
def _get_tape(request: tapes.GetTape, exchange: Exchange) -> tapes.TapeInput:
    if request.first < 0:
        raise BadRequest("first cannot be negative")
    timeline = exchange.debugger.timeline
    actions, runs = timeline.input()
    flat: list[int] = []
    end = 0
    for count, mask in runs:
        end += count
        if end > request.first and len(flat) < 2 * MAX_RUNS:
            flat += min(count, end - request.first), mask
    names = tuple(map(convert.bounded, actions))
    state = _state(timeline.state())
    return tapes.TapeInput(state=state, actions=names, first=request.first, runs=tuple(flat))


@handles(Served.ASIDE, tapes.DumpTape)
def _dump_tape(
    request: tapes.DumpTape, exchange: Exchange
) -> Callable[[], object] | tapes.TapeData:
    session = exchange.session

    def part_of(file: TapeFile) -> tapes.TapeData:
        data, size = file.data[request.offset : request.offset + PART_BYTES], len(file.data)
        session.tape_file = file if request.offset + PART_BYTES < size else None
        return tapes.TapeData(data=data, size=size, frames=file.frames, inexact=file.inexact)

    if request.offset == 0:
        return lambda: part_of(exchange.debugger.timeline.dump())
    if session.tape_file is None or not 0 < request.offset < len(session.tape_file.data):
        raise BadRequest(f"no dump that is under way has a byte {request.offset}; begin at 0")
    return part_of(session.tape_file)


@handles(Served.AS_RUN_CONTROL, tapes.StepBack, tapes.ReverseContinue)
def _go_back(request: tapes.StepBack | tapes.ReverseContinue, exchange: Exchange) -> None:
    machine, timeline = exchange.debugger.machine, exchange.debugger.timeline
    if not machine.is_scheduled:
        timeline.refuse()
    if request.stop is not None and machine.is_past(request.stop):
        return
    number = machine.focused()
    if isinstance(request, tapes.StepBack):
        timeline.step_back(number, _STEP_KINDS[request.kind])
    else:
        timeline.reverse_continue()


@handles(Served.BY_OWN_JOB, tapes.GoToWrite)
def _go_to_write(request: tapes.GoToWrite, exchange: Exchange) -> None:
    debugger = exchange.debugger
    machine, timeline, stop = debugger.machine, debugger.timeline, debugger.machine.stop
    if not machine.is_scheduled:
        timeline.refuse()
    if request.stop is not None and machine.is_past(request.stop):
        exchange.answer(None)
        return
    text = check_length(request.expression)

    def find(context: Context, frame: Frame | None, leash: Leash) -> object:
        return timeline.find_place(context, frame, text, leash)

    def set_off(place: object) -> None:
        with debugger.lock:
            if isinstance(place, Exception):
                exchange.answer(place)
            elif machine.is_past(stop):  # Another client was quicker.
                exchange.answer(NotStopped())
            else:
                try:
                    timeline.go_to_write(place)
                    exchange.answer(None)
                except Exception as error:  # Our own faults too: this may be a script thread.
                    exchange.answer(error)

    submit_in_frame(exchange, request.tid, request.frame, find, set_off)


@handles(Served.AS_RUN_CONTROL, tapes.Seek)
def _seek(request: tapes.Seek, exchange: Exchange) -> None:
    if request.frame < 0:
        raise BadRequest("a frame cannot be negative")
    exchange.debugger.timeline.seek(request.frame)
