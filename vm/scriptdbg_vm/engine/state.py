"""The `Engine` singleton, which holds what the engine's classes share."""

from __future__ import annotations

import itertools
import threading
from typing import TYPE_CHECKING

from scriptdbg_vm.engine.actions import Actions
from scriptdbg_vm.engine.declaring import add_field
from scriptdbg_vm.engine.roster import Roster
from scriptdbg_vm.project.settings import read_actions, read_display
from scriptdbg_vm.runtime.core_classes import OBJECT
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object

if TYPE_CHECKING:
    from scriptdbg_vm.engine.pool import WorkerThreadPool
    from scriptdbg_vm.engine.scene_tree import SceneTree

FRAMES_PER_SECOND = 60


class Engine(Object):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.threads = Roster()
        self.tree: SceneTree | None = None
        self.pool: WorkerThreadPool | None = None
        """Once a script has used it."""
        self.frame = 0
        """How many frames have ended."""
        self.in_physics_frame = False
        self.frame_seconds = 1 / FRAMES_PER_SECOND
        self.time_scale = 1.0
        self.started_at = machine.chance.monotonic()
        self.arguments: tuple[str, ...] = ()
        settings = machine.loader.project.settings.text
        self.display = read_display(settings)
        self.actions = Actions(read_actions(settings))
        self._lock = threading.Lock()
        self._node_numbers = itertools.count(2)

    def new_node_number(self) -> int:
        """For the name of a node that has none."""
        with self._lock:
            return next(self._node_numbers)

    def count_nodes(self) -> int | None:
        return None if self.tree is None else self.tree.node_count

    def count_threads(self) -> int:
        return 1 + len(self.threads.contexts())

    @property
    def delta(self) -> float:
        return self.time_scale * self.frame_seconds


def engine_of(machine: Machine) -> Engine:
    return machine.singleton(ENGINE)


ENGINE = NativeClass("Engine", OBJECT, Engine, singleton=True)
add_field(ENGINE, "time_scale: float")
ENGINE.add_property("physics_ticks_per_second: int", lambda _: FRAMES_PER_SECOND, None)
ENGINE.methods.add("get_physics_ticks_per_second() -> int", lambda _: FRAMES_PER_SECOND)
ENGINE.methods.add("get_frames_per_second() -> float", lambda _: float(FRAMES_PER_SECOND))
ENGINE.methods.add("get_process_frames() -> int", lambda engine: engine.frame)
ENGINE.methods.add("get_physics_frames() -> int", lambda engine: engine.frame)
ENGINE.methods.add("get_frames_drawn() -> int", lambda engine: engine.frame)
ENGINE.methods.add("is_in_physics_frame() -> bool", lambda engine: engine.in_physics_frame)
ENGINE.methods.add("get_main_loop() -> MainLoop", lambda engine: engine.tree)
ENGINE.methods.add("is_editor_hint() -> bool", lambda _: False)
