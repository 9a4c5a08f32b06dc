"""SceneTree, and the order of things within a frame.

A frame latches the input, and then has a physics phase and a process phase, as in Godot. Each calls
the tree's own script, emits its frame signal, ticks the nodes, drains the deferred calls (redraws
among them), advances the tree's timers and frees what was queued. Every callback is a run of its
own, so an error in one spares the rest.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg_vm.engine import node as nodes
from scriptdbg_vm.engine.declaring import add_field, add_property
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.node_class import NODE, node_array
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.engine.timers import SCENE_TREE_TIMER, SceneTreeTimer
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import OBJECT
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import NOTIFICATION_PREDELETE, Object
from scriptdbg_vm.runtime.ordering import Past
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.conversion import convert
from scriptdbg_vm.values.equality import truth
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.types import INT

if TYPE_CHECKING:
    from scriptdbg_vm.engine.canvas_item import CanvasItem

WINDOW = NativeClass("Window", NODE, Node, instantiable=False)
"""The class of the root, which here is a plain node."""


class _Phase(NamedTuple):
    is_physics: bool
    callback: str
    signal: str
    ticks: tuple[int, int]
    priority: Callable[[Node], int]


_PHASES = (
    _Phase(
        True,
        "_physics_process",
        "physics_frame",
        (nodes.INTERNAL_PHYSICS_PROCESS, nodes.PHYSICS_PROCESS),
        attrgetter("process_physics_priority"),
    ),
    _Phase(
        False,
        "_process",
        "process_frame",
        (nodes.INTERNAL_PROCESS, nodes.PROCESS),
        attrgetter("process_priority"),
    ),
)


class SceneTree(Object):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.root = WINDOW.create(machine)
        self.root.name = "root"
        self.current_scene: Node | None = None
        self.node_count = 0
        self.version = 0
        """Goes up whenever a node in the tree is added, removed, moved or renamed."""
        self.has_drawn = False
        """Whether any node has ever drawn anything."""
        self.undrawn: dict[CanvasItem, None] = {}
        """The items whose redraw waits, among the deferred calls or for the next frame. Ordered."""
        self.redraws: dict[CanvasItem, int] = {}
        """How many each item has been queued for since this frame began."""
        self.paused = False
        self.quitting = False
        self.exit_code: int | None = None
        self._selections: dict[object, list[Node]] = {}
        self._doomed: deque[tuple[Object | None, Past]] = deque()
        self._timers_lock = threading.Lock()
        self._timers: dict[SceneTreeTimer, None] = {}  # An ordered set.

    def quit(self, context: Context, exit_code: int | None) -> None:
        """Ends the program after this frame."""
        self._doomed.append((None, context.publish()))  # The teardown comes after the caller.
        self.exit_code = exit_code
        self.quitting = True

    def queue_delete(self, context: Context, doomed: Object | None) -> None:
        if isinstance(doomed, Node):
            doomed.queued_for_deletion = True
        if doomed is not None:
            self._doomed.append((doomed, context.publish()))

    def create_timer(
        self, seconds: float, process_always: bool, in_physics: bool, ignore_time_scale: bool
    ) -> SceneTreeTimer:
        timer = SCENE_TREE_TIMER.create(self.machine)
        timer.time_left = seconds
        timer.process_always = process_always
        timer.in_physics = in_physics
        timer.ignore_time_scale = ignore_time_scale
        with self._timers_lock:
            self._timers[timer] = None
        return timer

    def _running_timers(self) -> list[SceneTreeTimer]:
        with self._timers_lock:
            return [timer for timer in self._timers if timer.process_always or not self.paused]

    # Lists of nodes in tree order, kept until the tree changes

    def group(self, name: str) -> list[Node]:
        return self._selection(name, lambda inside: (n for n in inside if name in n.groups))

    def _ticking(self, phase: _Phase) -> list[Node]:
        def choose(inside: Iterable[Node]) -> list[Node]:
            ticking = (node for node in inside if not node.ticks.isdisjoint(phase.ticks))
            return sorted(ticking, key=phase.priority)

        return self._selection(phase, choose)

    def _selection(
        self, key: object, choose: Callable[[Iterable[Node]], Iterable[Node]]
    ) -> list[Node]:
        selections = self._selections  # If the tree changes meanwhile, the result is not kept.
        if key not in selections:
            selections[key] = [*choose(node for node in self.root.subtree() if node.tree is self)]
        return selections[key]

    def forget_selections(self) -> None:
        self._selections = {}

    # The life of the tree, on main

    def has_work(self) -> bool:
        """Whether another frame would do anything."""
        if self.machine.has_deferred or self.undrawn or self._doomed or self._running_timers():
            return True
        return any(
            self.defines(phase.callback)
            or self.has_connections(phase.signal)
            or any(node.can_process() for node in self._ticking(phase))
            for phase in _PHASES
        )

    def run_frame(self, main: Context) -> None:
        machine, engine = self.machine, engine_of(self.machine)
        engine.actions.latch(machine.chance.actions(machine.hooks.actions_held()), engine.frame)
        redraws, self.redraws = self.redraws, {}
        for item, count in redraws.items():
            item.defer_any_left_over(self, count)
        for phase in _PHASES:
            engine.in_physics_frame = phase.is_physics
            if self.defines(phase.callback):
                wants_to_quit = main.call(self.method(phase.callback), (engine.delta,))
                if truth(wants_to_quit):
                    self.quitting = True
            main.run(self.emit(main, phase.signal))
            if not phase.is_physics:
                self.machine.flush_deferred(main)
            self._tick_nodes(main, phase)
            self.machine.flush_deferred(main)
            self._advance_timers(main, phase)
            self._free_doomed(main)
            self.machine.flush_deferred(main)

    def redraw(self, main: Context) -> bool:
        """Make the queued redraws and no other deferred call. Say whether there were any."""
        items = self.undrawn.copy()
        for item in items:
            main.run(item.redraw(main, self))
        return bool(items)

    def _tick_nodes(self, main: Context, phase: _Phase) -> None:
        for node in self._ticking(phase):
            for tick in phase.ticks:
                if tick in node.ticks and node.can_process():
                    main.run(node.notify(main, tick))

    def _advance_timers(self, main: Context, phase: _Phase) -> None:
        for timer in self._running_timers():
            if timer.in_physics == phase.is_physics and timer.advance():
                with self._timers_lock:
                    del self._timers[timer]
                main.run(timer.emit(main, "timeout"))

    def _free_doomed(self, main: Context) -> None:
        while self._doomed:
            doomed, past = self._doomed.popleft()
            main.learn(past)
            if doomed is not None:
                main.run(doomed.free(main))

    def tear_down(self, main: Context) -> None:
        self._free_doomed(main)
        main.run(self.call_virtual("_finalize"))
        main.run(self.root.exit(main))
        main.run(self.root.after_leaving(main, was_inside=True))
        self._doomed.append((self.root, None))
        self._free_doomed(main)
        with self._timers_lock:
            unfired, self._timers = self._timers, {}
        unfired.clear()
        main.run(self.free(main))

    def on_notification(self, context: Context, what: int) -> None:
        if what == NOTIFICATION_PREDELETE:
            engine_of(self.machine).threads.before_free(context, self)


def _set_paused(context: Context, tree: SceneTree, paused: bool) -> Steps:
    tree.root.guard(context, "set_pause")
    before = [(node, node.can_process()) for node in tree.root.subtree()]
    tree.paused = paused
    for node, could_process in before:
        if node.tree is tree and node.can_process() != could_process:
            yield from node.notify(context, nodes.PAUSED if could_process else nodes.UNPAUSED)


MAIN_LOOP = NativeClass("MainLoop", OBJECT, Object, instantiable=False)
SCENE_TREE = NativeClass("SceneTree", MAIN_LOOP, SceneTree)
SCENE_TREE.add_signals("process_frame", "physics_frame", "node_added", "node_removed")
add_property(SCENE_TREE, "root: Window", attrgetter("root"))
add_property(SCENE_TREE, "paused: bool", attrgetter("paused"), _set_paused)
add_field(SCENE_TREE, "current_scene: Node")
SCENE_TREE.methods.add(
    "queue_delete(obj: Object) -> void",
    lambda context, tree, obj: tree.queue_delete(context, obj),
    context=True,
)
SCENE_TREE.methods.add(
    "create_timer(time_sec: float, process_always: bool = true, process_in_physics: bool = false, "
    "ignore_time_scale: bool = false) -> SceneTreeTimer",
    SceneTree.create_timer,
)
SCENE_TREE.methods.add("get_frame() -> int", lambda tree: engine_of(tree.machine).frame)
SCENE_TREE.methods.add("get_node_count() -> int", lambda tree: len([*tree.root.subtree()]))
SCENE_TREE.methods.add("has_group(name: StringName) -> bool", lambda it, name: bool(it.group(name)))
SCENE_TREE.methods.add(
    "get_nodes_in_group(group: StringName) -> Array[Node]",
    lambda tree, name: node_array(tree.group(name)),
)
SCENE_TREE.methods.add(
    "get_first_node_in_group(group: StringName) -> Node",
    lambda tree, name: next(iter(tree.group(name)), None),
)
SCENE_TREE.methods.add(
    "get_node_count_in_group(group: StringName) -> int", lambda tree, name: len(tree.group(name))
)


@SCENE_TREE.methods.define("quit(exit_code = null) -> void", context=True)
def _quit(context: Context, tree: SceneTree, exit_code: Value) -> None:
    if tree.machine.is_confined:
        raise ScriptError("A mod cannot quit the program.")
    # A bare `quit()` gives no code, so that it does not hide an earlier script error.
    tree.quit(context, None if exit_code is None else convert(exit_code, INT))


@SCENE_TREE.methods.define("call_group(group: StringName, method: StringName, ...) -> void")
def _call_group(tree: SceneTree, group: str, method: str, *args: Value) -> Steps:
    for node in tree.group(group):
        if node.tree is tree and node.has_method(method):
            yield Call(node.method(method), args)


@SCENE_TREE.methods.define("set_group(group: StringName, property: String, value) -> void")
def _set_group(tree: SceneTree, group: str, name: str, value: Value) -> Steps:
    yield from _call_group(tree, group, "set", name, value)


@SCENE_TREE.methods.define("notify_group(group: StringName, notification: int) -> void")
def _notify_group(tree: SceneTree, group: str, what: int) -> Steps:
    yield from _call_group(tree, group, "notification", what)
