"""Every class that the engine offers to scripts."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from scriptdbg_vm.engine.canvas_item import CANVAS_ITEM
from scriptdbg_vm.engine.debugger import DEBUGGER, PROFILER
from scriptdbg_vm.engine.drawing import FONT, THEME_DB
from scriptdbg_vm.engine.input import INPUT, INPUT_EVENT_KEY, INPUT_MAP
from scriptdbg_vm.engine.live import LIVE
from scriptdbg_vm.engine.locks import MUTEX, SEMAPHORE
from scriptdbg_vm.engine.node2d import NODE_2D
from scriptdbg_vm.engine.node_class import NODE
from scriptdbg_vm.engine.pool import POOL
from scriptdbg_vm.engine.scene_tree import MAIN_LOOP, SCENE_TREE, WINDOW
from scriptdbg_vm.engine.state import ENGINE
from scriptdbg_vm.engine.system import OS, RANDOM, TIME
from scriptdbg_vm.engine.thread import THREAD
from scriptdbg_vm.engine.timers import SCENE_TREE_TIMER, TIMER
from scriptdbg_vm.hooks import Hooks
from scriptdbg_vm.runtime.machine import Machine

CLASSES = (
    *(THREAD, MUTEX, SEMAPHORE, POOL),
    *(NODE, CANVAS_ITEM, NODE_2D, WINDOW, TIMER),
    *(MAIN_LOOP, SCENE_TREE, SCENE_TREE_TIMER),
    *(ENGINE, OS, TIME, RANDOM),
    *(INPUT, INPUT_MAP, INPUT_EVENT_KEY, FONT, THEME_DB),
    *(DEBUGGER, PROFILER, LIVE),
)


def new_machine(
    entry: Path,
    *,
    hooks: Hooks | None = None,
    stubs: Sequence[Path] = (),
    stdout: TextIO | None = None,
    stderr: TextIO | None = None,
) -> Machine:
    """A machine that knows the engine's classes. The user's stubs win over the shipped ones."""
    return Machine(entry, classes=CLASSES, hooks=hooks, stubs=stubs, stdout=stdout, stderr=stderr)
