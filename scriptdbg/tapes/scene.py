"""A scene as JSON data, for `tape tree` and for hashing. No script runs, and nothing changes.

Users keep hashes of this, so its shape must stay as it is. It has no instance ids, which shift with
any extra object, and its members are sorted, so that moving a declaration is no difference.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, TypeAlias

from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.program import Program
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.classes import NativeClassValue, ScriptClass
from scriptdbg_vm.runtime.inspection import statics
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.containers import BaseArray, Dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.names import NodePath

PROPERTIES = frozenset(
    [
        *("visible", "modulate", "self_modulate", "z_index", "position", "rotation", "scale"),
        *("process_mode", "process_priority", "process_physics_priority", "process_callback"),
        *("wait_time", "time_left", "one_shot", "autostart", "ignore_time_scale", "paused"),
        *("seed", "state", "keycode", "physical_keycode", "resource_name", "time_scale"),
    ]
)
"""The engine's properties that count. One that it gains later must not change old hashes."""

_MAX_DEPTH = 40
"""What lies deeper is moved to the top, so that no reader of the JSON runs out of stack."""
_SAME = frozenset([type(None), bool, int, str])

_Place: TypeAlias = "tuple[_Place, str | int] | None"
"""A parent and a key. It is spelled out only when something refers to it."""


def scene_of(program: Program) -> dict[str, Any]:
    return _Walk().scene(program.machine, program.called)


class _Walk:
    """It must be in no cycle, or the values that it has seen would outlive their time."""

    def __init__(self) -> None:
        self._places: dict[int, _Place] = {}
        self._deep: list[Value] = []

    def scene(self, machine: Machine, called: Object | None) -> dict[str, Any]:
        engine = engine_of(machine)
        tree = engine.tree
        tops = {"root": tree and tree.root, "tree": tree, "called": called}
        scene = {key: self._value(top, None, key, 0, is_home=True) for key, top in tops.items()}
        scene["time_scale"] = _number(engine.time_scale)
        scene["statics"] = self._statics(machine)
        scene["deep"] = [  # The list grows meanwhile.
            self._expand(value, ((None, "deep"), index), 0)
            for index, value in enumerate(self._deep)
        ]
        return scene

    def _statics(self, machine: Machine) -> dict[str, Any]:
        classes = (cls for script in machine.loader.scripts() for cls in script.classes)
        found: dict[str, Any] = {}
        for cls in sorted((each for each in classes if each.statics), key=_script_name):
            name = _script_name(cls)
            pairs = sorted((each.name, each.value) for each in statics(cls))
            found[name] = self._named(pairs, ((None, "statics"), name), 0)
        return found

    def _value(
        self, value: Value, parent: _Place, key: str | int, depth: int, is_home: bool = False
    ) -> Any:
        """A node in the tree is spelled out only at its home, among its parent's children."""
        if type(value) in _SAME:
            return value
        if isinstance(value, float):
            return _number(value)
        if isinstance(value, tuple):
            return [self._value(part, parent, key, depth) for part in value]
        if not isinstance(value, BaseArray | Dictionary) and not _has_state(value, is_home):
            return _name_of(value)
        if id(value) not in self._places:
            if depth < _MAX_DEPTH:
                self._places[id(value)] = place = (parent, key)
                return self._expand(value, place, depth + 1)
            self._places[id(value)] = (None, "deep"), len(self._deep)
            self._deep.append(value)
        return {"$ref": _pointer(self._places[id(value)])}

    def _expand(self, value: Value, place: _Place, depth: int) -> Any:
        if isinstance(value, BaseArray):
            return self._listed(value.items, place, depth)
        if not isinstance(value, Dictionary):
            return self._object(value, place, depth)
        pairs = value.pairs()
        if all(isinstance(key, str) and key[:1] != "$" for key, _ in pairs):
            return self._named(pairs, place, depth)
        place = place, "$pairs"
        return {"$pairs": [self._listed(each, (place, at), depth) for at, each in enumerate(pairs)]}

    def _listed(self, items: Any, place: _Place, depth: int, is_home: bool = False) -> list[Any]:
        if _SAME.issuperset(map(type, items)):
            return list(items)
        return [self._value(item, place, at, depth, is_home) for at, item in enumerate(items)]

    def _named(self, pairs: Any, place: _Place, depth: int) -> dict[str, Any]:
        return {str(name): self._value(value, place, name, depth) for name, value in pairs}

    def _object(self, instance: Object, place: _Place, depth: int) -> dict[str, Any]:
        cls = instance.cls
        found: dict[str, Any] = {"name": str(instance.name)} if isinstance(instance, Node) else {}
        found["type"] = cls.native.name
        found["script"] = _script_name(cls) if isinstance(cls, ScriptClass) else None
        properties, fields = _layout(cls)
        for part, pairs in (
            ("properties", [(each.name, each.get(instance)) for each in properties]),
            ("members", [(each.name, instance.members[each.slot]) for each in fields]),
        ):
            found[part] = self._named(pairs, (place, part), depth)
        if instance.metadata:
            found["metadata"] = self._named(instance.metadata.items(), (place, "metadata"), depth)
        if isinstance(instance, Node):
            found["groups"] = sorted(map(str, instance.groups))
            found["children"] = self._listed(instance.children, (place, "children"), depth, True)
        return found


def _has_state(value: Value, is_home: bool) -> bool:
    if not isinstance(value, Object) or isinstance(value, ScriptClass | NativeClassValue):
        return False
    return not value.freed and (is_home or not isinstance(value, Node) or value.tree is None)


def _name_of(value: Value) -> Any:
    match value:
        case str():
            return str(value)
        case NodePath():
            return value.text
        case objects.Object() if value.freed:
            return None
        case Node():
            return {"$node": value.path()}
        case ScriptClass():
            return {"$class": _script_name(value)}
        case NativeClassValue():
            return {"$class": value.represented.name}
        case objects.Callable():
            return {"$callable": value.describe()}
        case objects.Signal():
            return {"$signal": value.describe()}
    raise TypeError(f"a {type(value).__name__} is no script value")


def _number(value: float) -> Any:
    return value if math.isfinite(value) else {"$float": str(value)}


def _script_name(cls: ScriptClass) -> str:
    """A script outside the project lies elsewhere on another machine."""
    script = cls.script
    file = script.resource_path if script.resource_path.startswith("res://") else script.path.name
    return f"{file}::{cls.qualifier[:-1]}" if cls.outer else file


@lru_cache(maxsize=1024)
def _layout(cls: Class) -> tuple[list[Property], list[Field]]:
    symbols = (cls.native.visible.get(name) for name in sorted(PROPERTIES))
    properties = [each for each in symbols if isinstance(each, Property)]
    return properties, sorted(cls.fields, key=lambda field: field.name)


def _pointer(place: _Place) -> str:
    """As RFC 6901 spells one."""
    keys = []
    while place is not None:
        place, key = place
        keys.append(str(key).replace("~", "~0").replace("/", "~1"))
    return "/".join(["#", *reversed(keys)])
