"""A node's place in the tree, and what it is told as that changes.

Nodes have no locks. Inside the tree they belong to main, and `guard` turns other threads away.
Outside it they belong to whoever is building them. Anything that runs script is a generator of
calls, and walks are iterative, so that neither deep trees nor callbacks use up Python's stack.
"""

from __future__ import annotations

import itertools
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from enum import IntEnum
from typing import TYPE_CHECKING

from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.objects import NOTIFICATION_PREDELETE, Object
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.errors import LoggedError
from scriptdbg_vm.values.names import NodePath

if TYPE_CHECKING:
    from scriptdbg_vm.engine.scene_tree import SceneTree

# Plain ints, because scripts receive them.
ENTER_TREE = 10
EXIT_TREE = 11
READY = 13
PAUSED = 14
UNPAUSED = 15
PHYSICS_PROCESS = 16
PROCESS = 17
PARENTED = 18
UNPARENTED = 19
INTERNAL_PROCESS = 25
INTERNAL_PHYSICS_PROCESS = 26
POST_ENTER_TREE = 27

INPUT_CALLBACKS = ("_input", "_shortcut_input", "_unhandled_input", "_unhandled_key_input")

_MAX_FREE_DEPTH = 40
_TICK_CALLBACKS = {PROCESS: "_process", PHYSICS_PROCESS: "_physics_process"}
_RESERVED_IN_NAMES = str.maketrans(dict.fromkeys('.:@/"%', "_"))


class ProcessMode(IntEnum):
    INHERIT = 0
    PAUSABLE = 1
    WHEN_PAUSED = 2
    ALWAYS = 3
    DISABLED = 4


class Node(Object):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.name = ""
        self.parent: Node | None = None
        self.children: list[Node] = []
        self.owner: Node | None = None
        self.tree: SceneTree | None = None
        self.groups: dict[str, None] = {}  # An ordered set.
        self.ticks: set[int] = set()
        """The notifications that it gets every frame."""
        self.inputs: dict[str, bool] = {}
        """What the `set_process_*input` methods were told. No event ever comes."""
        self.process_mode: int = ProcessMode.INHERIT.value
        self.process_priority = 0
        self.process_physics_priority = 0
        self.unique_name_in_owner = False
        self.needs_ready = True
        self.queued_for_deletion = False
        self._by_name: dict[str, Node] = {}
        self._settled = False  # It has passed the point at which it readies its children.
        self._walkers = 0  # While its children are being told something, they cannot change.

    def describe(self) -> str:
        return f"{self.name}:{super().describe()}" if self.name else super().describe()

    def is_open_to(self, context: Context) -> bool:
        if self.tree is None or context.is_main:
            return True
        return context.origin in engine_of(self.machine).threads.unguarded

    def guard(self, context: Context, method: str) -> None:
        if not self.is_open_to(context):
            raise LoggedError(
                f'Cannot call "{method}" on {self.path()} from this thread, because the node is '
                "in the scene tree. Use call_deferred() or set_deferred()."
            )

    def on_notification(self, context: Context, what: int) -> Steps | None:
        if what in _TICK_CALLBACKS:
            return self.call_virtual(_TICK_CALLBACKS[what], engine_of(self.machine).delta)
        if what == READY:
            return self._become_ready()
        if what == NOTIFICATION_PREDELETE:
            return self._dissolve(context)
        return None

    def _become_ready(self) -> Steps:
        for tick, callback in _TICK_CALLBACKS.items():
            if self.defines(callback):
                self.set_ticking(tick, True)
        self.inputs |= {callback: True for callback in INPUT_CALLBACKS if self.defines(callback)}
        yield from self.run_ready()

    def _dissolve(self, context: Context) -> Steps:
        engine_of(self.machine).threads.before_free(context, self)
        parent = self.parent
        if parent is not None:
            yield from parent.detach(context, self)
        if parent is None or not parent.dying:
            for branch in self._deep_branches():
                yield from branch.free(context)
        for child in self.children[::-1]:
            yield from child.free(context)

    def _deep_branches(self) -> list[Node]:
        """The descendants to free first, in order, so that `_dissolve` never recurses far."""
        branches, level, depth = [], self.children.copy(), 1
        while level:
            if depth % _MAX_FREE_DEPTH == 0:
                branches += level
            level, depth = [child for node in level for child in node.children], depth + 1
        return branches[::-1]

    # Processing

    def set_ticking(self, tick: int, enabled: bool) -> None:
        if enabled:
            self.ticks.add(tick)
        else:
            self.ticks.discard(tick)
        self.changed()

    def changed(self) -> None:
        """Call after any change to the order, groups or ticks of nodes."""
        if (tree := self.tree) is not None:
            tree.forget_selections()

    def reshaped(self) -> None:
        """Call after any change to its name or its list of children."""
        if (tree := self.tree) is not None:
            tree.version += 1

    def can_process(self) -> bool:
        if (tree := self.tree) is None:
            return False
        modes = (node.process_mode for node in self.lineage())
        mode = next(filter(None, modes), ProcessMode.PAUSABLE)
        running = ProcessMode.WHEN_PAUSED if tree.paused else ProcessMode.PAUSABLE
        return mode in (ProcessMode.ALWAYS, running)

    # Finding nodes

    def lineage(self) -> Iterator[Node]:
        """The node, then its ancestors."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def subtree(self) -> Iterator[Node]:
        """The node, then its descendants in tree order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.children[::-1]

    def path(self) -> str:
        return "".join(f"/{node.name}" for node in [*self.lineage()][::-1])

    def locate(self, path: NodePath) -> Node | None:
        names, node = path.names, self
        if path.absolute:
            tree = self.tree
            if tree is None or names[:1] != (tree.root.name,):
                return None
            names, node = names[1:], tree.root
        for name in names:
            if (found := node._neighbour(name)) is None:
                return None
            node = found
        return node if path else None

    def _neighbour(self, name: str) -> Node | None:
        if name in (".", ".."):
            return self if name == "." else self.parent
        if not name.startswith("%"):
            return self._by_name.get(name)
        for owner in filter(None, (self, self.owner)):
            for node in owner.subtree():
                if node.unique_name_in_owner and node.owner is owner and node.name == name[1:]:
                    return node
        return None

    # Names

    def rename(self, name: str) -> None:
        name = name.translate(_RESERVED_IN_NAMES)
        if (parent := self.parent) is not None:
            parent._by_name.pop(self.name, None)
            name = parent._numbered(name)
            parent._by_name[name] = self
        self.name = name
        self.reshaped()

    def _numbered(self, name: str) -> str:
        """`name`, or if a child has it, the next of `name2`, `name3`... that is free."""
        stem = name.rstrip("0123456789")
        digits = name[len(stem) :]
        numbers = itertools.count(int(digits[-18:] or 1) + 1)
        while name in self._by_name:
            name = f"{stem}{next(numbers):0{len(digits)}}"
        return name

    def _name_for(self, child: Node, readable: bool) -> str:
        if child.name and child.name not in self._by_name:
            return child.name
        if readable:
            return self._numbered(child.name or child.cls.native.name)
        return f"@{child.cls.native.name}@{engine_of(self.machine).new_node_number()}"

    # Children

    def check_not_busy(self, method: str) -> None:
        if self._walkers:
            raise LoggedError(
                f'Parent node is busy setting up or removing children, so "{method}" failed. '
                f"Use {method}.call_deferred()."
            )

    def keeping_place(self) -> AbstractContextManager[None]:
        """Keeps the node where it is in the world, if it has a place, while its parent changes."""
        return nullcontext()

    def attach(self, context: Context, child: Node, readable: bool = False) -> Steps:
        child.name = self._name_for(child, readable)
        child.parent = self
        self._by_name[child.name] = child
        self.children.append(child)
        self.reshaped()
        yield from child.notify(context, PARENTED)
        if self.tree is not None:
            yield from child.enter(context, self.tree)
        yield from self.emit(context, "child_order_changed")

    def detach(self, context: Context, child: Node) -> Steps:
        was_inside = child.tree is not None
        if was_inside:
            self._walkers += 1
            try:
                yield from child.exit(context)
            finally:
                self._walkers -= 1
        if child.parent is not self:  # A callback has freed one of the two.
            return
        child.parent = None
        self._by_name.pop(child.name, None)
        if self.children[-1] is child:  # As it is for each child of a node that is being freed.
            self.children.pop()
        else:
            self.children.remove(child)
        self.reshaped()
        yield from child.notify(context, UNPARENTED)
        yield from self.emit(context, "child_order_changed")
        yield from child.after_leaving(context, was_inside=was_inside)

    def after_leaving(self, context: Context, *, was_inside: bool) -> Steps:
        """It has left its parent, or as the root its tree."""
        for node in [*self.subtree()][::-1]:
            if node.owner is not None and node.owner not in node.lineage():
                node.owner = None
            if was_inside:
                yield from node.emit(context, "tree_exited")

    # Entering and leaving the tree

    def enter(self, context: Context, tree: SceneTree) -> Steps:
        """Parents enter before their children, and are ready after them."""
        with closing(self._walk()) as walk:
            for node, descending in walk:
                if descending and node.tree is None:
                    yield from node._enter_alone(context, tree)
        if self.parent is not None and not self.parent._settled:
            return
        with closing(self._walk()) as walk:
            for node, descending in walk:
                if descending:
                    node._settled = node.tree is not None
                elif node.tree is not None:
                    yield from node._ready_alone(context)

    def exit(self, context: Context) -> Steps:
        """Children leave before their parents, the last one first."""
        with closing(self._walk(backwards=True)) as walk:
            for node, descending in walk:
                if not descending and node.tree is not None:
                    yield from node._exit_alone(context, node.tree)

    def _walk(self, *, backwards: bool = False) -> Generator[tuple[Node, bool], None, None]:
        """Yields each node on the way down and on the way up. In between it counts as busy."""
        step = -1 if backwards else 1
        stack: list[tuple[Node, Iterator[Node]]] = []
        node: Node | None = self
        try:
            while node is not None or stack:
                if node is None:
                    node = stack.pop()[0]
                    node._walkers -= 1
                    yield node, False
                elif not node.freed:
                    yield node, True
                    node._walkers += 1
                    stack.append((node, iter(node.children[::step])))
                node = next(stack[-1][1], None) if stack else None
        finally:
            for unfinished, _ in stack:
                unfinished._walkers -= 1

    def _enter_alone(self, context: Context, tree: SceneTree) -> Steps:
        tree.node_count += self.tree is None
        self.tree = tree
        self.changed()
        self.reshaped()
        self.on_entering()
        yield from self.notify(context, ENTER_TREE)
        yield from self.call_virtual("_enter_tree")
        yield from self.emit(context, "tree_entered")
        yield from tree.emit(context, "node_added", self)
        if self.parent is not None:
            yield from self.parent.emit(context, "child_entered_tree", self)

    def on_entering(self) -> None:
        """For subclasses. Overriding `on_notification` instead would slow every tick."""

    def _ready_alone(self, context: Context) -> Steps:
        yield from self.notify(context, POST_ENTER_TREE)
        if self.needs_ready:
            self.needs_ready = False
            yield from self.notify(context, READY)
            yield from self.emit(context, "ready")

    def _exit_alone(self, context: Context, tree: SceneTree) -> Steps:
        yield from self.call_virtual("_exit_tree")
        yield from self.emit(context, "tree_exiting")
        yield from self.notify(context, EXIT_TREE, reverse=True)
        yield from tree.emit(context, "node_removed", self)
        if self.parent is not None:
            yield from self.parent.emit(context, "child_exiting_tree", self)
        tree.node_count -= self.tree is not None
        self.tree = None
        self._settled = False
        tree.forget_selections()
