"""A program that runs seeded or from a tape, and that can go back."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scriptdbg_vm.engine.launch import Launch, prepare_launch
from scriptdbg_vm.engine.program import EXIT_DEADLOCK, Options, Program
from scriptdbg_vm.engine.roster import Deadlocked, see_off
from scriptdbg_vm.engine.scene_tree import SceneTree
from scriptdbg_vm.engine.state import FRAMES_PER_SECOND
from scriptdbg_vm.hooks import Aborted, Wait
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.seeded.checkpoints import Checkpoint, Checkpoints, Copier
from scriptdbg_vm.seeded.copying import Fillings, Uncopyable
from scriptdbg_vm.seeded.runner import NEVER, Ending
from scriptdbg_vm.seeded.scheduler import Scheduler
from scriptdbg_vm.seeded.strategies import Following, Shuffling, Strategy
from scriptdbg_vm.seeded.take import Take
from scriptdbg_vm.tapes.tape import End, Setup, Tape, sources_of

COLLECT_FRAMES = 600
"""Python's collector runs only this often, or the death of a cycle would be left to chance."""
_COLLECT_RUNS = 64
_LEAST_SLACK = 1_000_000
"""How many statements changed scripts may run beyond twice a cut tape's, if no frame ends them."""
_SPARE_FRAMES = 600
"""How long changed scripts may go on past the end of a tape whose program ended by itself."""


class SeededProgram(Program):
    """Give it a seed, or the tape to replay. `scheduler.audience` follows it from outside."""

    def __init__(self, options: Options, seed: int = 0, tape: Tape | None = None) -> None:
        self._seed, self.source = tape.seed if tape else seed, tape
        super().__init__(options)
        self._engine.threads.turns = None
        self.machine.objects.knows_all = True
        self.setup = Setup.of(options, self.machine)
        self.keeps_checkpoints = False
        """Any thread may change it. There is always the one at the start."""
        self.checkpoints: Checkpoints | None = None
        """There once it has compiled."""
        self.copier: Copier | None = None
        """Likewise."""
        self.altered_at = NEVER
        """The point at which a debugger changed the run."""
        self.last_frame = NEVER
        """The run is cut once this many frames have ended."""
        self.is_halted = False
        self.exit_code: int | None = None
        self._launch: Launch | None = None
        self._first_scripts: list[Script] = []
        self._due = 0.0
        self._rewind_to: Checkpoint | None = None
        self._door = threading.Lock()  # Guards `_rewind_to` and `_is_over`, and any copying.
        self._is_over = False
        self._runs = 0

    @classmethod
    def options_for(cls, tape: Tape) -> Options:
        """Those that it was recorded with. Replace the hooks and the streams as needed."""
        setup = tape.setup
        stubs = [setup.folder / each for each in setup.stubs]
        file = setup.folder / setup.script
        return Options(file, setup.args, setup.frames, setup.call, stubs, setup.threads)

    def _supply_chance(self) -> None:
        self.take = Take(self.machine, self._seed, self.source)
        strategy = Following(self.source.switches) if self.source else Shuffling(self._seed)
        self.scheduler = Scheduler(self.machine, self.take, strategy)

    def compile(self) -> None:
        """Raises `CompileFailed` or `UsageError`. `run` does this if it has not been done."""
        if self._launch is not None:
            return
        self._launch = self._prepare_launch()
        self._first_scripts = self.machine.loader.scripts()
        self.copier = Copier(self.machine, [(self, ("_called", "_due", "_launch"))])
        self.checkpoints = Checkpoints(self.copier.take(None))
        if self.source is not None and self.source.end.is_cut:
            self._cut_as(self.source)
        elif self.source is not None:
            self.last_frame = self.source.end.frames + _SPARE_FRAMES

    def _prepare_launch(self) -> Launch:
        options = self.options
        return prepare_launch(self.machine, options.file, options.call, options.args)

    def _cut_as(self, tape: Tape) -> None:
        """A count of statements means nothing once the scripts have changed."""
        end, now = tape.end, sources_of(self.machine)
        if end.statements is None:
            self.last_frame = end.frames
        elif all(tape.sources.get(name) == found for name, found in now.items()):
            self.last_frame = end.frames + 1
            self.scheduler.cut_at(end.statements)
        else:
            self.last_frame = max(end.frames, len(tape.input))
            self.scheduler.cut_at(2 * end.statements + _LEAST_SLACK)

    def run(self) -> int:
        self.compile()
        main = self._main
        main.begin()
        try:
            with _collector_off():
                self.machine.hooks.program_ready()
                self.exit_code = self._play_to_the_end()
                return self.exit_code
        finally:
            main.stop()
            with suppress(Aborted):
                main.end()

    def run_again(self, seed: int, strategy: Strategy) -> int:
        """From the start, with no compiling. It may also be the first run."""
        self.compile()
        assert self.checkpoints is not None
        assert self.copier is not None
        self.scheduler.join_threads()
        start = self.checkpoints.before(0)
        self.scheduler.audience.restored(self._restore(self.copier.load(start)))
        self.take.start_over(seed)
        self.scheduler.strategy, self._is_over = strategy, False
        self._runs += 1
        if self._runs % _COLLECT_RUNS == 0:
            gc.collect()
        return self.run()

    # For any thread.

    def rewind(self, checkpoint: Checkpoint) -> bool:
        """Unwind every thread, and go on from there. Return false if the run is over."""
        with self._door:
            if not self._is_over:
                self._rewind_to = checkpoint
                self.scheduler.unwind(Ending.REWIND)
            return not self._is_over

    def halt(self) -> None:
        """Cut the run before its next statement or frame."""
        self.is_halted, self.last_frame = True, 0
        self.scheduler.cut_at(0)

    def alter(self, how: str) -> None:
        """A debugger has changed the program's state. Going back undoes that."""
        if self.altered_at == NEVER and self.checkpoints is not None:
            self.altered_at = self.scheduler.point
            if self.source is None:  # A tape's future is the same again once the change is undone.
                self.checkpoints.forget_from(self.altered_at + 1)
            self.take.alter(how)

    def tape(self, end: End | None = None) -> Tape:
        """By default it ends as the run did, or else is cut where the run has got to."""
        if end is None:
            code = self.exit_code
            is_cut = code is None or self.scheduler.ending is Ending.CUT
            end = self.take.end_here(self._exit_code() if code is None else code, is_cut=is_cut)
        return self.take.tape(self.setup, end)

    # On main.

    def _play_to_the_end(self) -> int:
        checkpoint = None
        while True:
            is_deadlocked = False
            try:
                self._play(checkpoint)
            except Deadlocked:
                is_deadlocked = True
            except Aborted:
                pass
            stopped = self._engine.threads.close()
            with self._door:
                self._is_over = self._rewind_to is None
            if self._is_over:
                see_off(stopped)
                return self._conclude(is_deadlocked)
            self.scheduler.join_threads()
            checkpoint = self._go_back()

    def _conclude(self, is_deadlocked: bool) -> int:
        ending, source = self.scheduler.ending, self.source
        code = EXIT_DEADLOCK if is_deadlocked or ending is Ending.STUCK else self._exit_code()
        if source is None:
            return code
        if ending is not Ending.CUT and not (ending is None and self._has_reached_the_cut()):
            # A check that fails ends a recording with that code, whatever the program's own.
            self.take.compare_end(EXIT_DEADLOCK if source.end.exit_code == EXIT_DEADLOCK else code)
            return code
        if not source.end.is_cut and not self.is_halted:
            self.take.leave(f"it goes on, and the tape ends at frame {source.end.frames}")
        # Scripts that have been mended must not be given the failure that the tape ended in.
        return source.end.exit_code if self.is_cut_as_recorded else code

    def _has_reached_the_cut(self) -> bool:
        return self.scheduler.statements == self.scheduler.cut

    @property
    def is_cut_as_recorded(self) -> bool:
        """Of a replay that is over: its tape was cut, and it kept to that tape all the way."""
        source = self.source
        is_same_cut = source is not None and self.scheduler.cut == source.end.statements
        return is_same_cut and self.take.left is None

    def _play(self, checkpoint: Checkpoint | None) -> None:
        main, machine = self._main, self.machine
        assert self._launch is not None
        try:
            if checkpoint is None or checkpoint.frames is None:
                main.run(machine.loader.initialize(main, self._first_scripts))
                self._start(self._launch)
                self._due = machine.chance.monotonic()
                self._note_frame()
            else:
                self._engine.threads.revive()
            tree = self._engine.tree
            assert tree is not None
            self._run_frames(tree)
            self.scheduler.audience.ending(main)
        finally:
            if self.scheduler.ending is not Ending.REWIND:
                machine.hooks.program_ending()
        self.scheduler.between_frames(main)
        self._tear_down(tree)
        self.scheduler.between_frames(main)  # So that no journey runs off the end.
        self.scheduler.attend_goal(main)

    def _run_frames(self, tree: SceneTree) -> None:
        engine, main, scheduler = self._engine, self._main, self.scheduler
        wait = Wait("frame")
        while True:
            scheduler.attend_goal(main)
            scheduler.audience.frame_ended(engine.frame)
            self._rest_while_frozen(tree)
            if (tree.quitting and engine.frame) or not self._wants_frame(tree):
                return
            if engine.frame >= self.last_frame or self._is_at_the_cut():
                scheduler.finish(main)
            if engine.frame:
                self._due = max(self._due + 1 / FRAMES_PER_SECOND, self.take.monotonic())
                wait = self._next(tree, self._due, wait)
                main.wait(wait, lambda: False)
            self._run_frame(tree)
            self._note_frame()
            self.machine.hooks.frame_ended()

    def _is_at_the_cut(self) -> bool:
        scheduler = self.scheduler
        return scheduler.statements >= scheduler.cut and self._engine.frame + 1 >= self.last_frame

    def _rest_while_frozen(self, tree: SceneTree) -> None:
        """Main keeps the turn and draws nothing, so that freezing changes nothing."""
        while self._is_frozen(tree) and not self.is_halted:
            self._main.sleep(Wait("thaw", deadline=time.monotonic() + 1 / FRAMES_PER_SECOND))
            self.machine.hooks.frame_skipped(has_redrawn=False)

    def _note_frame(self) -> None:
        frames, scheduler = self._engine.frame, self.scheduler
        scheduler.between_frames(self._main)
        self.take.frame_ended(frames)
        if frames and frames % COLLECT_FRAMES == 0:
            gc.collect()
        if self.keeps_checkpoints and self.altered_at == NEVER:
            self._keep_checkpoint(frames)

    def _keep_checkpoint(self, frames: int) -> None:
        checkpoints, point = self.checkpoints, self.scheduler.point
        assert checkpoints is not None
        assert self.copier is not None
        if not checkpoints.is_due(point, frames):
            return
        try:
            with self._door:  # A rewind would unwind the threads as they were being copied.
                if self.scheduler.ending is None:
                    checkpoints.add(self.copier.take(frames))
        except Uncopyable as error:
            if error.was_slow:
                checkpoints.put_off(point, frames)

    def _go_back(self) -> Checkpoint:
        gc.collect()  # The last era's objects. Afterwards it would take this one's cycles too soon.
        while True:
            wanted = self._rewind_to
            assert wanted is not None
            checkpoint, loaded = self._load(wanted)  # It may compile, which a debugger hears of.
            with self._door:  # A later request waits, and then unwinds the threads put back.
                if self._rewind_to is wanted:
                    self._rewind_to = None
                    copies = self._restore(loaded)
                    break
        self.scheduler.audience.restored(copies)
        if checkpoint.left is not None and self.take.left is None:  # Another process passed there.
            self.take.left = checkpoint.left
            self.scheduler.audience.left_tape(checkpoint.left)
        return checkpoint

    def _load(self, checkpoint: Checkpoint) -> tuple[Checkpoint, Fillings]:
        """This one, or else the nearest earlier one that loads: a run from there passes here."""
        assert self.checkpoints is not None
        assert self.copier is not None
        while checkpoint.frames is not None:
            with suppress(Exception):
                return checkpoint, self.copier.load(checkpoint)
            self.checkpoints.discard(checkpoint)
            checkpoint = self.checkpoints.before(checkpoint.point - 1)
        return checkpoint, self.copier.load(checkpoint)

    def _restore(self, loaded: Fillings) -> list[object]:
        assert self.checkpoints is not None
        assert self.copier is not None
        self.take.before_rewind()
        copies = self.copier.put_back(loaded)
        self.checkpoints.rewound()
        self.scheduler.ending, self.altered_at, self.exit_code = None, NEVER, None
        return copies


@contextmanager
def _collector_off() -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
