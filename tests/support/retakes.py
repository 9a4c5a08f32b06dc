"""Runs a program straight through, and then again from each of its checkpoints."""

import io
import pickle
import sys
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from scriptdbg_vm.engine.picture import Picture
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.seeded import checkpoints, surveying
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import Audience, Ending
from scriptdbg_vm.seeded.take import Take

AT_EVERY_FRAME = {"FIRST_SPACING": 1, "_POINTS_PER_BYTE": 0}


class Retake(NamedTuple):
    frames: int | None
    """Those of the checkpoint that it began at."""
    events: list[tuple]
    """Each begins with its point."""


class Retakes(SeededProgram, Audience):
    def __init__(self, options, seed=0, tape=None):
        super().__init__(replace(options, stdout=io.StringIO(), stderr=io.StringIO()), seed, tape)
        self.takes = []
        self.pending = None
        """The checkpoints yet to be run from. By default they are those of the first pass."""
        self.scheduler.audience, self.keeps_checkpoints = self, True
        self.take.is_news = self._note_output

    def note(self, *event):
        if self.scheduler.ending is not Ending.REWIND:
            self.takes[-1].events.append((self.scheduler.point, *event))

    def _note_output(self, text):
        is_news = Take.is_news(self.take, text)
        self.note("output", text)
        return is_news

    def frame_ended(self, frames):
        tree = engine_of(self.machine).tree
        self.note("frame", frames, self.scheduler.statements, Picture(tree).commands)

    def switching(self, runner, chosen, default):
        self.note("switch", runner.number, runner.rest, chosen.number)

    def _play(self, checkpoint):
        self.takes.append(Retake(checkpoint and checkpoint.frames, []))
        try:
            super()._play(checkpoint)
        finally:
            if self.scheduler.ending is not Ending.REWIND:
                self.note("end", self.scheduler.statements, self._exit_code(), self.take.left)
                self._go_to_the_next()

    def _go_to_the_next(self):
        self.keeps_checkpoints = False
        if self.pending is None:
            self.pending = self.checkpoints._kept.copy()
        if self.pending:
            self.rewind(self.pending.pop())

    def check(self, straight=None):
        """Give the frames from which it was run again."""
        self.run()
        straight = straight or self.takes[0].events
        begins = {event[2]: at for at, event in enumerate(straight) if event[1] == "frame"}
        for frames, events in self.takes[1:]:
            for got, wanted in zip_longest(events, straight[begins.get(frames, 0) :]):
                assert got == wanted, f"{self.options.file} from {frames}: {got} is not {wanted}"
        return [take.frames for take in reversed(self.takes[1:])]


class Newcomer(Retakes):
    """Leaves its own first pass at once, for checkpoints that another machine made."""

    def frame_ended(self, frames):
        if len(self.takes) == 1:
            self._go_to_the_next()
        else:
            super().frame_ended(frames)


def survey(tape):
    sent = []
    surveying.survey(surveying.Order(tape, allows_new_scripts=False), sent.append)
    return pickle.loads(pickle.dumps(sent))


if __name__ == "__main__":
    vars(checkpoints).update(AT_EVERY_FRAME)
    pickle.dump([survey(tape) for tape in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
