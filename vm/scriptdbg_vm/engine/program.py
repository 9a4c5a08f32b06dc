"""Runs a script as a program, from compiling it to its exit code."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.engine.launch import Launch, UsageError, prepare_launch
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.roster import Deadlocked
from scriptdbg_vm.engine.scene_tree import SCENE_TREE, SceneTree
from scriptdbg_vm.engine.state import FRAMES_PER_SECOND, engine_of
from scriptdbg_vm.hooks import Aborted, Hooks, Wait
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.objects import Object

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


class Program:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.machine = new_machine(
            options.file,
            hooks=options.hooks,
            stubs=options.stubs,
            stdout=options.stdout,
            stderr=options.stderr,
        )
        self._main = self.machine.main
        self._engine = engine_of(self.machine)
        self._engine.arguments = tuple(options.args)
        self._engine.threads.enabled = options.threads
        self._called: Object | None = None  # The instance of `call`, which lives to the end.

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
            self._engine.threads.stop_all()
            self._main.stop()  # After a deadlock, not even a destructor may run.
            with suppress(Aborted):
                self._main.end()

    def _start(self, launch: Launch) -> SceneTree:
        main, cls = self._main, launch.main_class
        is_tree = cls.native is SCENE_TREE
        tree = cls.allocate() if is_tree else SCENE_TREE.create(self.machine)
        assert isinstance(tree, SceneTree)
        self._engine.tree = tree
        if is_tree:
            main.run(cls.construct(tree, ()))
        self._add_autoloads(tree, launch)
        if self.options.call is not None:
            main.run(tree.root.enter(main, tree))
            self._called = tree if is_tree else self._instance(cls)
            main.call(self._called.method(self.options.call), launch.call_arguments)
            return tree
        if is_tree:
            main.run(tree.call_virtual("_initialize"))
        else:
            tree.current_scene = self._node(cls, _scene_name(self.options.file))
            main.run(tree.root.attach(main, tree.current_scene))
        main.run(tree.root.enter(main, tree))
        return tree

    def _add_autoloads(self, tree: SceneTree, launch: Launch) -> None:
        for autoload, cls in launch.autoloads:
            node = self._node(cls, autoload.name)
            if autoload.is_global:
                self.machine.autoloads[autoload.name] = node
            self._main.run(tree.root.attach(self._main, node))

    def _instance(self, cls: ScriptClass) -> Object:
        instance = cls.allocate()
        self._main.run(cls.construct(instance, ()))
        return instance

    def _node(self, cls: ScriptClass, default_name: str) -> Node:
        node = self._instance(cls)
        assert isinstance(node, Node)
        node.rename(node.name or default_name)
        return node

    def _run_frames(self, tree: SceneTree) -> None:
        clock = self.machine.chance.monotonic
        due = clock()
        while self._wants_frame(tree):
            if self._engine.frame:
                # After a long frame or a pause the next is due now, with no burst to catch up.
                due = max(due + 1 / FRAMES_PER_SECOND, clock())
                self._main.wait(Wait("frame", deadline=due), lambda: False)
            tree.run_frame(self._main)
            self._main.collect()
            self._engine.frame += 1
            self.machine.hooks.frame_ended()
            if tree.quitting:
                return

    def _wants_frame(self, tree: SceneTree) -> bool:
        if self.options.frames is not None:
            return self._engine.frame < self.options.frames
        # Threads are asked first, because one may leave work for the tree just as it ends.
        return bool(self._engine.threads.jobs()) or tree.has_work()

    def _tear_down(self, tree: SceneTree) -> None:
        self._engine.threads.begin_teardown()
        self._called = None
        self._main.collect()
        tree.tear_down(self._main)
        self._engine.threads.abandon_jobs(self._main)


def _scene_name(file: Path) -> str:
    """`map_maker.gd` runs as the node `MapMaker`."""
    return "".join(word[:1].upper() + word[1:] for word in file.stem.split("_")) or "Main"
