"""Replays a tape only for its checkpoints, on behalf of the process that has it open.

`main` reads a pickled `Order` from stdin, and writes pickled checkpoints to stdout, and at last the
count of frames. Both ends of those pipes are ours: no byte of a tape's file is ever unpickled.
"""

from __future__ import annotations

import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from scriptdbg_vm.seeded.checkpoints import Checkpoint, Checkpoints
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes.tape import Tape

_NICENESS = 10


class Order(NamedTuple):
    tape: Tape
    allows_new_scripts: bool


class _Sent(Checkpoints):
    """Only the latest is kept, by which to tell when the next is due."""

    def __init__(self, start: Checkpoint, send: Callable[[Checkpoint], None]) -> None:
        super().__init__(start)
        self._send = send

    def add(self, checkpoint: Checkpoint) -> None:
        self.forget_from(0)
        super().add(checkpoint)
        self._send(checkpoint)


def survey(order: Order, send: Callable[[Checkpoint], None]) -> None:
    with open(os.devnull, "w", encoding="utf-8", errors="replace") as nowhere:
        options = replace(SeededProgram.options_for(order.tape), stdout=nowhere, stderr=nowhere)
        program = replay_of(order.tape, options)
        program.take.allows_new_scripts = order.allows_new_scripts
        program.compile()
        copier, checkpoints = program.copier, program.checkpoints
        assert copier is not None
        assert checkpoints is not None
        program.checkpoints = _Sent(checkpoints.before(0), lambda it: send(copier.export(it)))
        program.keeps_checkpoints = True
        program.run()


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    order: Order = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    gc.freeze()
    survey(order, _write)
    _write(order.tape.end.frames)
    os._exit(0)


def _write(message: Checkpoint | int) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _end_with_the_parent() -> None:
    """However that ends, its end of the pipe is closed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
