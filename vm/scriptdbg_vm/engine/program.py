"""Runs a script as a program, from compiling it to its exit code."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.engine.debugger import DEBUGGER
from scriptdbg_vm.engine.launch import Launch, UsageError, prepare_launch
from scriptdbg_vm.engine.live import live_of
from scriptdbg_vm.engine.roster import Deadlocked, see_off
from scriptdbg_vm.engine.scene_tree import SceneTree
from scriptdbg_vm.engine.staging import set_stage, strike_stage
from scriptdbg_vm.engine.state import FRAMES_PER_SECOND, engine_of
from scriptdbg_vm.hooks import Aborted, Hooks, Wait
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.tapes.flight import FlightRecorder

__all__ = ["Options", "Program", "UsageError"]

EXIT_SCRIPT_ERROR = 1
EXIT_DEADLOCK = 3


@dataclass(frozen=True)
class Options:
    file: Path
    args: Sequence[str] = ()
    frames: int | None = None
    """Run this many frames, rather than until nothing is left to do."""
    call: str | None = None
    """Call this method with `args`, on an instance outside the tree."""
    stubs: Sequence[Path] = ()
    threads: bool = True
    hooks: Hooks | None = None
    stdout: TextIO | None = None
    stderr: TextIO | None = None
    has_input: bool = True
    """If not, it finds stdin empty."""


class Program:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.machine = self._new_machine()
        self.machine.console.has_input = options.has_input
        self._supply_chance()
        self._main = self.machine.main
        self._engine = engine_of(self.machine)
        self._engine.arguments = tuple(options.args)
        self._engine.threads.enabled = options.threads
        self._called: Object | None = None  # The instance of `call`, which lives to the end.

    @property
    def called(self) -> Object | None:
        """The instance of `call`, or a mod's."""
        return self._called

    def _new_machine(self) -> Machine:
        options = self.options
        return new_machine(
            options.file,
            hooks=options.hooks,
            stubs=options.stubs,
            stdout=options.stdout,
            stderr=options.stderr,
        )

    def _supply_chance(self) -> None:
        self.machine.chance = FlightRecorder(self.machine, self.options)

    def run(self) -> int:
        """Makes the calling thread main, and returns the exit code.

        Raises `CompileFailed` or `UsageError` before any of the program runs.
        """
        options = self.options
        try:
            self._run(prepare_launch(self.machine, options.file, options.call, options.args))
        except Deadlocked:
            return EXIT_DEADLOCK
        except Aborted:
            pass
        return self._exit_code()

    def _exit_code(self) -> int:
        tree = self._engine.tree
        if tree is not None and tree.exit_code is not None:
            return tree.exit_code
        return EXIT_SCRIPT_ERROR if self.machine.failed else 0

    def _run(self, launch: Launch) -> None:
        self._main.begin()
        try:
            try:
                self.machine.hooks.program_ready()
                self._main.run(self.machine.loader.initialize(self._main))
                tree = self._start(launch)
                self._run_frames(tree)
            finally:
                self.machine.hooks.program_ending()
            self._tear_down(tree)
        finally:
            see_off(self._engine.threads.close())
            self._main.stop()  # After a deadlock, not even a destructor may run.
            with suppress(Aborted):
                self._main.end()

    def _start(self, launch: Launch) -> SceneTree:
        call = self.options.call
        tree, instance = set_stage(self._main, launch, as_scene=call is None)
        if call is not None:
            self._called = instance
            self._main.call(instance.method(call), launch.call_arguments)
        return tree

    def _run_frames(self, tree: SceneTree) -> None:
        clock = self.machine.chance.monotonic
        due = clock()
        wait = Wait("frame")
        while (was_frozen := self._is_frozen(tree)) or self._wants_frame(tree):
            if self._engine.frame or was_frozen:
                # After a long frame or a pause the next is due now, with no burst to catch up.
                due = max(due + 1 / FRAMES_PER_SECOND, clock())
                wait = Wait("thaw", deadline=due) if was_frozen else self._next(tree, due, wait)
                self._main.wait(wait, lambda: False)
            if was_frozen or self._is_frozen(tree):  # It may have been frozen during the wait.
                self.machine.hooks.frame_skipped(has_redrawn=tree.redraw(self._main))
                continue
            self._run_frame(tree)
            self.machine.hooks.frame_ended()
            if tree.quitting:
                return

    def _run_frame(self, tree: SceneTree) -> None:
        live = live_of(self.machine)
        self.machine.hooks.frame_began()
        live.begin_frame()
        tree.run_frame(self._main)
        self._main.collect()
        live.end_frame(self._main)
        self._engine.frame += 1

    def _next(self, tree: SceneTree, due: float, last: Wait) -> Wait:
        """The wait for the next frame."""
        now = time.monotonic()
        if self.options.frames is not None or self._has_work(tree) or self._expects_clients():
            return Wait("frame", deadline=due)
        since = now if last.idle_at is None else last.since
        return Wait("frame", deadline=due, since=since, idle_at=now)

    def _has_work(self, tree: SceneTree) -> bool:
        return tree.has_work() or live_of(self.machine).wants_frame

    def _expects_clients(self) -> bool:
        machine = self.machine
        return machine.singleton(DEBUGGER).expects_clients() or live_of(machine).expects_clients()

    def _is_frozen(self, tree: SceneTree) -> bool:
        return self.machine.hooks.is_world_frozen() and not tree.quitting

    def _wants_frame(self, tree: SceneTree) -> bool:
        if self.options.frames is not None:
            return self._engine.frame < self.options.frames
        # Threads are asked first, because one may leave work for the tree just as it ends.
        return bool(self._engine.threads.jobs()) or self._has_work(tree)

    def _tear_down(self, tree: SceneTree) -> None:
        self._engine.threads.begin_teardown()
        self._called = None
        strike_stage(self._main, tree)
