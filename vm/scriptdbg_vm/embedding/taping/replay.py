"""The program that replays a mod's tape. Its main loop is the host's main thread."""

from __future__ import annotations

from typing import cast

from scriptdbg_vm.embedding.errors import ModError
from scriptdbg_vm.embedding.taping import journal, offer
from scriptdbg_vm.embedding.taping.player import PlayedMachine
from scriptdbg_vm.engine.launch import Launch, UsageError
from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.engine.roster import see_off
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.seeded.checkpoints import Checkpoint
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import Ending
from scriptdbg_vm.tapes.fields import Invalid
from scriptdbg_vm.tapes.tape import Tape, TapeError


class ModReplay(SeededProgram):
    machine: PlayedMachine

    def __init__(self, options: Options, tape: Tape) -> None:
        """Raises `TapeError`."""
        try:
            super().__init__(options, tape=tape)
        except Invalid as error:
            raise TapeError(f"cannot open the tape: {error}") from None
        self.setup = tape.setup
        self._engine.arguments, self._engine.threads.enabled = (), True
        self.machine.on_frame = self._end_frame

    @property
    def called(self) -> Object | None:
        return self.machine.instance

    def _new_machine(self) -> PlayedMachine:
        tape = cast(Tape, self.source)
        journal.check(tape.results)
        return PlayedMachine(self.options, tape, offer.read(tape.setup.host))

    def _supply_chance(self) -> None:
        self.take, self.scheduler = self.machine.journal, self.machine.turns

    def _prepare_launch(self) -> Launch:
        try:
            return self.machine.compile(self.options.file)
        except ModError as error:
            raise UsageError(error.message) from None

    def _play(self, checkpoint: Checkpoint | None) -> None:
        main, machine, usher = self._main, self.machine, self.machine.turns
        try:
            try:
                if checkpoint is None or checkpoint.frames is None:
                    usher.stay_out(main)
                    machine.play(main)
                    self._note_frame()
                else:
                    self._engine.threads.revive()
                self._rest_between_frames()
                while (entry := usher.stay_out(main)).kind != "unload":
                    is_last = entry.kind == "frame" and self._engine.frame >= self.last_frame
                    if is_last or self.is_halted:
                        usher.finish(main)
                    machine.play(main)
                usher.audience.ending(main)
            finally:
                if usher.ending is not Ending.REWIND:
                    machine.hooks.program_ending()
            usher.between_frames(main)
            machine.play(main)
            usher.between_frames(main)  # So that no journey runs off the end.
            usher.attend_goal(main)
        finally:
            if usher.ending is not Ending.REWIND:
                see_off(machine.visitors_threads)

    def _end_frame(self) -> None:
        self._note_frame()
        self.machine.hooks.frame_ended()
        self._rest_between_frames()

    def _rest_between_frames(self) -> None:
        self.scheduler.attend_goal(self._main)
        self.scheduler.audience.frame_ended(self._engine.frame)
        if tree := self._engine.tree:
            self._rest_while_frozen(tree)

    def _keep_checkpoint(self, frames: int) -> None:
        if self.machine.is_at_rest:
            super()._keep_checkpoint(frames)
