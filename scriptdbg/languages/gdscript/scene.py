"""The engine's tree, for the scene capture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from scriptdbg.captures.scene import NodeFacts, SceneSource
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Variable
from scriptdbg.core.leash import Leash
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.plain import from_plain
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.objects import Object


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
            str(cls.script.path) if isinstance(cls, ScriptClass) else None,
            instance.children[:] if isinstance(instance, Node) else (),
        )

    def properties(self, node: object) -> Sequence[Variable]:
        return values.properties(cast(Object, node))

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
