"""What `tape replay` does beside replaying."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from scriptdbg.core.stderr import say
from scriptdbg.tapes.following import at_each_frame, ended_before, when_stuck
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes.tape import TapeError

if TYPE_CHECKING:
    from scriptdbg.tapes.verdict import Verdict


class Extras:
    def __init__(self, hashes: bool, png: tuple[int, Path] | None, verdict: Path | None) -> None:
        self.lacks_png = png is not None
        self._wants_hashes = hashes
        self._png = png
        self._verdict_path = verdict
        self._verdict: Verdict | None = None
        self._frames: int | None = None

    def prepare(self, program: SeededProgram) -> None:
        if self._verdict_path is not None:
            from scriptdbg.tapes.verdict import Verdict

            self._verdict = Verdict(program, self._verdict_path)
        if self._wants_hashes:
            from scriptdbg.tapes.hashes import Hasher

            hasher = Hasher(program)
            emit = self._verdict.hashes.append if self._verdict else program.machine.console.print
            at_each_frame(program, lambda frames: emit(str(hasher.frame(frames))))
        if self._png is not None:
            at_each_frame(program, lambda frames: self._maybe_draw(program, frames))
            when_stuck(program, self._miss_png)

    def finish(self, exit_code: int) -> None:
        self._miss_png()
        if self._verdict is not None:
            self._verdict.write(exit_code)

    def _maybe_draw(self, program: SeededProgram, frames: int) -> None:
        self._frames = frames
        if self._png is None or self._png[0] != frames:
            return
        from scriptdbg.tapes.png import save_png

        (_, path), self._png = self._png, None
        try:
            save_png(program, str(path))
        except TapeError as error:
            say(str(error))
        else:
            self.lacks_png = False
            say(f"Drew frame {frames} in {path}.")

    def _miss_png(self) -> None:
        if self._png is not None:
            say(ended_before(self._png[0], self._frames))
            self._png = None
