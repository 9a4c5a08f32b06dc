"""The timeline of a program whose threads run freely. It can be dumped, and no more."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import NoReturn

from scriptdbg.core.errors import BadRequest
from scriptdbg.core.timeline import TapeFile, TapeInput, TapeState, Timeline
from scriptdbg_vm.tapes.flight import FlightRecorder


class FlightTimeline(Timeline):
    def __init__(self, recorder: FlightRecorder) -> None:
        self._recorder = recorder

    def refuse(self) -> NoReturn:
        raise BadRequest(
            "only a seeded run or a tape can go back; start the program with --seed or --record"
        )

    def state(self) -> TapeState:
        recorder = self._recorder
        return TapeState("free", recorder.frames, recorder.frames, inexact=recorder.inexact())

    def input(self) -> TapeInput:
        return TapeInput(self._recorder.action_names(), self._recorder.runs())

    def dump(self) -> TapeFile:
        from scriptdbg_vm.tapes import files

        tape = self._recorder.tape()
        return TapeFile(files.encode(tape), tape.end.frames, tape.inexact)

    def changing(self, how: str) -> AbstractContextManager[object]:
        self._recorder.spoil("a client ran script, which may have changed it")
        return nullcontext()
