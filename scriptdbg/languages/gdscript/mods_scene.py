"""The trees of all the mods, as one scene."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, cast

from scriptdbg.captures.node_ids import NodeIds
from scriptdbg.captures.scene import NodeFacts, Outline, SceneSource, walk
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Language, Variable
from scriptdbg.core.leash import Leash
from scriptdbg.languages.gdscript.scene import EngineScene, tree_stamp, types_and_scripts
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg_vm.embedding import watching
from scriptdbg_vm.embedding.machine import ModMachine
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.syntax.source import script_stem

_ROOT_ID, _ROOT_NAME, _ROOT_TYPE = 1, "mods", "Mods"
_MOD_TYPE = "Mod"


class ModsScene(SceneSource):
    """It stands for the root itself. Each mod counts its own objects, so it numbers them anew."""

    def __init__(self, language: Language, main_of: Callable[[ModMachine], ScriptContext]) -> None:
        self.language = language
        self._main_of = main_of
        self._ids = NodeIds()

    def find(self, object_id: int | None) -> object:
        if object_id is None or object_id == _ROOT_ID:
            return self
        found = self._ids.find(object_id)
        if not isinstance(found, Object) or found.freed:
            raise BadRequest(f"there is no object {object_id}; it may have been freed")
        return found

    def describe(self, node: object) -> NodeFacts:
        children = [*self._children(node)]
        if not isinstance(node, Object):
            return NodeFacts(_ROOT_ID, _ROOT_NAME, _ROOT_TYPE, None, children)
        (kind,), (script,) = types_and_scripts([node])
        kind = _MOD_TYPE if _is_mod(node) else kind
        return NodeFacts(self._ids.of(node), _name(node), kind, script or None, children)

    def stamp(self) -> Hashable:
        stamps = []
        for machine in watching.machines():
            if (tree := machine.engine.tree) is not None:
                if (stamp := tree_stamp(machine)) is None:
                    return None
                stamps.append((self._ids.of(tree.root), stamp, self.id_of(machine.instance)))
        return tuple(stamps)

    def outline(self) -> Outline:
        found, depths, omitted = walk(cast(object, self), self._children)
        nodes = cast(list[Object], found[1:])
        types, scripts = types_and_scripts(nodes)
        kinds = (_MOD_TYPE if at == 1 else it for at, it in zip(depths[1:], types, strict=True))
        return Outline(
            (_ROOT_ID, *self._ids.of_all(nodes)),
            depths,
            (_ROOT_NAME, *map(_name, nodes)),
            (_ROOT_TYPE, *kinds),
            ("", *scripts),
            omitted,
        )

    def id_of(self, value: object) -> int | None:
        if not issubclass(type(value), Object) or (instance := cast(Object, value)).freed:
            return None
        is_shown = isinstance(value, Node) or value is _machine_of(instance).instance
        return self._ids.of(value) if is_shown else None

    def evaluate(self, node: object, expression: str, leash: Leash) -> object:
        return self._scene_of(node).evaluate(node, expression, leash)

    def properties(self, node: object) -> Sequence[Variable]:
        return [] if node is self else self._scene_of(node).properties(node)

    def scripts_of(self, node: object) -> Sequence[str]:
        return [] if node is self else self._scene_of(node).scripts_of(node)

    def own_variables(self, node: object) -> Sequence[Variable]:
        return self._scene_of(node).own_variables(node)

    def set_property(self, node: object, name: str, plain_value: Any, leash: Leash) -> None:
        self._scene_of(node).set_property(node, name, plain_value, leash)

    def set_property_to_result(
        self, node: object, name: str, expression: str, leash: Leash
    ) -> None:
        self._scene_of(node).set_property_to_result(node, name, expression, leash)

    def _children(self, node: object) -> Sequence[object]:
        if node is self:
            trees = (machine.engine.tree for machine in watching.machines())
            return [tree.root for tree in trees if tree]
        if not isinstance(node, Node):
            return ()
        if _is_mod(node) and (main := _machine_of(node).instance) and not isinstance(main, Node):
            return [*node.children, main]
        return node.children

    def _scene_of(self, node: object) -> EngineScene:
        if not isinstance(node, Object):
            raise BadRequest("the root of the mods is no object; choose a node under it")
        return EngineScene(self._main_of(_machine_of(node)))


def _machine_of(instance: Object) -> ModMachine:
    return cast(ModMachine, instance.machine)


def _is_mod(instance: Object) -> bool:
    """A mod is shown as the root of its tree."""
    if not isinstance(instance, Node) or instance.parent is not None:
        return False
    tree = _machine_of(instance).engine.tree
    return tree is not None and instance is tree.root


def _name(instance: Object) -> str:
    if not isinstance(instance, Node):
        return script_stem(_machine_of(instance).mod.path)
    return _machine_of(instance).mod.name if _is_mod(instance) else str(instance.name)
