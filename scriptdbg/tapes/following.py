"""Following a replay frame by frame, beside any debugger that it has."""

from __future__ import annotations

import io
from collections.abc import Callable
from dataclasses import replace

from scriptdbg.languages.gdscript.supply import supply_instruments
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.program import UsageError
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes.tape import Tape, TapeError


def at_each_frame(program: SeededProgram, look: Callable[[int], None]) -> None:
    """`look` is told how many have ended, from 0 on. The audience stays, and hears all it did."""
    audience = program.scheduler.audience
    frame_ended = audience.frame_ended

    def look_first(frames: int) -> None:
        look(frames)
        frame_ended(frames)

    audience.frame_ended = look_first  # type: ignore[method-assign]


def when_stuck(program: SeededProgram, last_deed: Callable[[], None]) -> None:
    """A debugger ends the process of such a run, which therefore never returns."""
    audience = program.scheduler.audience
    stuck = audience.stuck

    def do_first() -> bool:
        last_deed()
        return stuck()

    audience.stuck = do_first  # type: ignore[method-assign]


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


class QuietReplay:
    """One with no debugger and no output. It raises `TapeError` if it cannot start."""

    def __init__(self, tape: Tape, new_scripts: bool) -> None:
        supply_instruments()
        options = replace(SeededProgram.options_for(tape), stdout=_Nowhere(), stderr=_Nowhere())
        self.program = replay_of(tape, options)
        self.program.take.allows_new_scripts = new_scripts
        self.frames: int | None = None
        """The last frame that it came to."""
        self.left: str | None = None
        """How it had left its tape by then, or by its end."""

    def run(self, goes_on: Callable[[int], bool]) -> None:
        program, is_done = self.program, False

        def look(frames: int) -> None:
            nonlocal is_done
            if not is_done:
                self.frames, self.left = frames, program.take.left
                if is_done := not goes_on(frames):
                    program.halt()

        at_each_frame(program, look)
        try:
            program.run()
        except (UsageError, CompileFailed) as error:
            raise TapeError(str(error)) from None
        if not is_done:
            self.left = program.take.left


def ended_before(frame: int, reached: int | None) -> str:
    when = "before its scene was ready" if reached is None else f"at frame {reached}"
    return f"The replay ended {when}, and so has no frame {frame}."
