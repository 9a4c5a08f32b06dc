"""The engine's tree, for the scene capture."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import Any, cast

from scriptdbg.captures.scene import NodeFacts, Outline, SceneSource, walk
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Variable
from scriptdbg.core.leash import Leash
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.plain import from_plain
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg_vm.engine.canvas_item import CanvasItem
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.objects import Object


def tree_stamp(machine: Machine) -> int | None:
    """None until the root is in the tree, which counts no change before that."""
    tree = engine_of(machine).tree
    return None if tree is None or tree.root.tree is None else tree.version


def types_and_scripts(instances: Sequence[Object]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    classes = [*map(attrgetter("cls"), instances)]
    types = {cls: cls.native.name for cls in set(classes)}
    scripts = {cls: _script_of(cls) or "" for cls in types}
    return tuple(map(types.__getitem__, classes)), tuple(map(scripts.__getitem__, classes))


def _script_of(cls: Class) -> str | None:
    return str(cls.script.path) if isinstance(cls, ScriptClass) else None


class EngineScene(SceneSource):
    def __init__(self, main: ScriptContext) -> None:
        self.language = main.language
        self._main = main
        self._machine = main.vm.machine

    def find(self, object_id: int | None) -> object:
        if object_id is None:
            tree = engine_of(self._machine).tree
            if tree is None or tree.root.freed:
                raise BadRequest("there is no scene tree before the program starts or once it ends")
            return tree.root
        if (found := self._machine.objects.find(object_id)) is None:
            raise BadRequest(f"there is no object {object_id}; it may have been freed")
        return found

    def describe(self, node: object) -> NodeFacts:
        instance = cast(Object, node)
        cls = instance.cls
        return NodeFacts(
            instance.instance_id,
            str(instance.name) if isinstance(instance, Node) else "",
            cls.native.name,
            _script_of(cls),
            instance.children[:] if isinstance(instance, Node) else (),
        )

    def stamp(self) -> Hashable:
        version = tree_stamp(self._machine)
        return None if version is None else (self._machine.era, version)

    def outline(self) -> Outline:
        nodes, depths, omitted = walk(cast(Node, self.find(None)), attrgetter("children"))
        ids = tuple(map(attrgetter("serial"), nodes))  # A node's `instance_id`, with no call.
        names = tuple(map(str, map(attrgetter("name"), nodes)))
        return Outline(ids, depths, names, *types_and_scripts(nodes), omitted)

    def id_of(self, value: object) -> int | None:
        return value.instance_id if isinstance(value, Node) and not value.freed else None

    def evaluate(self, node: object, expression: str, leash: Leash) -> object:
        return self._main.evaluate_as_capture(node, expression, leash)

    def properties(self, node: object) -> Sequence[Variable]:
        return values.properties(cast(Object, node))

    def scripts_of(self, node: object) -> Sequence[str]:
        return [*filter(None, map(_script_of, cast(Object, node).cls.ancestry))]

    def own_variables(self, node: object) -> Sequence[Variable]:
        instance = cast(Object, node)
        pairs = zip(instance.cls.fields, instance.members, strict=False)  # It may be freed by now.
        return [Variable(field.name, value) for field, value in pairs]

    def set_property(self, node: object, name: str, plain_value: Any, leash: Leash) -> None:
        self._set(cast(Object, node), name, from_plain(plain_value), leash)

    def set_property_to_result(
        self, node: object, name: str, expression: str, leash: Leash
    ) -> None:
        value = self._main.run_snippet(None, expression, leash, shares_locks=False)
        self._set(cast(Object, node), name, value, leash)

    def _set(self, instance: Object, name: str, value: object, leash: Leash) -> None:
        self._main.run_aside(
            leash,
            lambda aside: aside.run(instance.set_property(aside, name, value)),
            shares_locks=False,
        )
        if isinstance(instance, CanvasItem):  # In a frozen world, no `_process` would ask for it.
            instance.queue_redraw()
