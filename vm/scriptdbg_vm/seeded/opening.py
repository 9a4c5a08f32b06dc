"""From a tape to the program that replays it."""

from __future__ import annotations

from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes.tape import Tape


def replay_of(tape: Tape, options: Options | None = None) -> SeededProgram:
    """`options` are `SeededProgram.options_for(tape)`, with other hooks or streams.

    Raises `TapeError`."""
    options = options or SeededProgram.options_for(tape)
    if tape.setup.host is None:
        return SeededProgram(options, tape=tape)
    from scriptdbg_vm.embedding.taping.replay import ModReplay

    return ModReplay(options, tape)
