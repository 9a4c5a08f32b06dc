"""The engine's picture and actions, for the viewport."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scriptdbg.captures.viewport import Action, Outline, Picture, ViewportSource
from scriptdbg.core.errors import BadRequest
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.scene_tree import SceneTree
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.machine import Machine

if TYPE_CHECKING:
    from scriptdbg_vm.engine import picture as vm

_NAME_CHARACTERS = 200


class EngineViewport(ViewportSource):
    def __init__(self, machine: Machine) -> None:
        self._engine = engine_of(machine)
        self._objects = machine.objects
        self._picture: vm.Picture | None = None
        self._era = machine.era

    def frame(self) -> int:
        return self._engine.frame

    def actions(self) -> Sequence[Action]:
        bindings = self._engine.actions.bindings()
        return [Action(name[:_NAME_CHARACTERS], keys) for name, keys in bindings]

    def has_picture(self) -> bool:
        tree = self._standing_tree()
        return tree is not None and tree.has_drawn

    def compose(self) -> Picture:
        from scriptdbg_vm.engine import picture as vm  # Most programs never need it.

        if (tree := self._standing_tree()) is None:
            raise BadRequest("there is no picture before the program starts or once it ends")
        if self._era != tree.machine.era:  # The run has gone back, and every node is another.
            self._era, self._picture = tree.machine.era, None
        made = self._picture = vm.Picture(tree, self._picture)
        width, height, _ = made.display
        return Picture(width, height, made.background, made.commands, made.omitted)

    def has_node(self, node_id: int) -> bool:
        return self._objects.find(node_id) is not None

    def outline(self, node_id: int) -> Outline | None:
        node = self._objects.find(node_id)
        if isinstance(node, Node) and self._picture and (box := self._picture.bounds(node)):
            return Outline(str(node.name), box)
        return None

    def node_at(self, x: float, y: float) -> int | None:
        item = self._picture.item_at(x, y) if self._picture else None
        return None if item is None else item.instance_id

    def _standing_tree(self) -> SceneTree | None:
        tree = self._engine.tree
        return None if tree is None or tree.root.dying else tree
