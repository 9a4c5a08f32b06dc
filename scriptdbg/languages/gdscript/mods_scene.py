"""The trees of all the mods, as one scene."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any, cast

from scriptdbg.captures.scene import NodeFacts, SceneSource
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Language, Variable
from scriptdbg.core.leash import Leash
from scriptdbg.languages.gdscript.scene import EngineScene
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg_vm.embedding import watching
from scriptdbg_vm.embedding.machine import ModMachine
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.runtime.objects import Object

_ROOT_ID = 1


class ModsScene(SceneSource):
    """It stands for the root itself. Each mod counts its own objects, so it numbers them anew."""

    def __init__(self, language: Language, main_of: Callable[[ModMachine], ScriptContext]) -> None:
        self.language = language
        self._main_of = main_of
        self._numbers = itertools.count(_ROOT_ID + 1)
        self._ids: weakref.WeakKeyDictionary[Object, int] = weakref.WeakKeyDictionary()

    def find(self, object_id: int | None) -> object:
        if object_id in (None, _ROOT_ID):
            return self
        for instance, number in self._ids.items():
            if number == object_id and not instance.freed:
                return instance
        raise BadRequest(f"there is no object {object_id}; it may have been freed")

    def describe(self, node: object) -> NodeFacts:
        if node is self:
            trees = (machine.engine.tree for machine in watching.machines())
            return NodeFacts(_ROOT_ID, "mods", "Mods", None, [tree.root for tree in trees if tree])
        instance = cast(Object, node)
        if instance not in self._ids:
            self._ids[instance] = next(self._numbers)
        facts = self._scene_of(node).describe(node)._replace(id=self._ids[instance])
        machine = cast(ModMachine, instance.machine)
        if machine.engine.tree and node is machine.engine.tree.root:
            main = machine.instance
            outside = [main] if main and not isinstance(main, Node) else []
            return facts._replace(
                name=machine.mod.name, type="Mod", children=[*facts.children, *outside]
            )
        return facts if isinstance(node, Node) else facts._replace(name=machine.mod.path.stem)

    def properties(self, node: object) -> Sequence[Variable]:
        return [] if node is self else self._scene_of(node).properties(node)

    def set_property(self, node: object, name: str, plain_value: Any, leash: Leash) -> None:
        self._scene_of(node).set_property(node, name, plain_value, leash)

    def set_property_to_result(
        self, node: object, name: str, expression: str, leash: Leash
    ) -> None:
        self._scene_of(node).set_property_to_result(node, name, expression, leash)

    def _scene_of(self, node: object) -> EngineScene:
        if not isinstance(node, Object):
            raise BadRequest("the root of the mods has no properties")
        return EngineScene(self._main_of(cast(ModMachine, node.machine)))
