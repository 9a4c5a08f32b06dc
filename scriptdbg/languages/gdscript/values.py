"""Showing values. No script runs, getters and `_to_string` included, and the work is bounded."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from scriptdbg.core.language import Preview, Variable
from scriptdbg_vm.runtime import frames, inspection
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values import inspection as containers
from scriptdbg_vm.values import objects, text
from scriptdbg_vm.values.containers import BaseArray, Dictionary
from scriptdbg_vm.values.types import type_name

PREVIEW_CHARACTERS = 200
STRING_CHARACTERS = 1000
"""A string has no children to page through, so more of it is shown."""
KEY_CHARACTERS = 60


def preview(value: object) -> Preview:
    if isinstance(value, objects.Object) and value.freed:
        return Preview("Object", text.describe_natively(value), 0, False)
    if isinstance(value, Object):
        size = len(properties(value))
        return Preview(class_name(value), _cut(_object_pieces(value)), size, size > 0)
    if isinstance(value, str):
        return Preview(type_name(value), _show(value, STRING_CHARACTERS), len(value), False)
    size = containers.size_of(value) or 0
    items = size if isinstance(value, BaseArray | Dictionary) else 0
    return Preview(type_name(value), _show(value, PREVIEW_CHARACTERS), size, size > 0, items)


def children(value: object, start: int, count: int) -> list[Variable]:
    if isinstance(value, Object):
        return [each._replace(access=f".{each.name}") for each in properties(value)[start:][:count]]
    parts = containers.children(value, start, count)
    if isinstance(value, Dictionary):
        return [Variable(_show(key, KEY_CHARACTERS), it, _subscript(key)) for key, it in parts]
    form = "[{}]" if isinstance(value, BaseArray) else ".{}"
    return [Variable(str(key), item, form.format(key)) for key, item in parts]


def properties(instance: Object) -> list[Variable]:
    if isinstance(instance, ScriptClass):
        return class_variables(instance)
    return plain_variables([*inspection.members(instance), *inspection.native_properties(instance)])


def class_variables(cls: ScriptClass) -> list[Variable]:
    return plain_variables([*inspection.statics(cls), *inspection.constants(cls)])


def plain_variables(variables: Iterable[frames.Variable]) -> list[Variable]:
    return [Variable(each.name, each.value) for each in variables]


def class_name(instance: Object) -> str:
    """The nearest name that a script could write as its type."""
    for cls in instance.cls.ancestry:
        if not isinstance(cls, ScriptClass) or cls.outer or cls.global_name:
            return cls.name
    return "Object"


def log_text(value: object) -> str:
    if isinstance(value, str):
        return _cut([value[: STRING_CHARACTERS + 1]], STRING_CHARACTERS)
    return preview(value).text


def brief(value: object, limit: int) -> str:
    """An object is only named."""
    return _show(value, limit)


def _subscript(key: object) -> str | None:
    """Only for the keys whose text is sure to mean the same key again."""
    shown = _show(key, STRING_CHARACTERS)
    if isinstance(key, str | int):
        return f"[{shown}]" if len(shown) <= STRING_CHARACTERS else None
    if isinstance(key, tuple) and all(type(part) is int for part in key):
        return f"[{type_name(key)}{shown}]"
    return None


def _describe(instance: objects.Object) -> str:
    """As `print` does, but with the script's class, and without the twenty digits of an id."""
    if instance.freed or not isinstance(instance, Object):
        return text.describe_natively(instance)
    if isinstance(instance, ScriptClass):
        return f"<class {instance.name}>"
    node_name = instance.describe().rpartition("<")[0]
    return f"{node_name}<{class_name(instance)}#{instance.serial}>"


def _object_pieces(instance: Object) -> Iterator[str]:
    yield _describe(instance)
    members = inspection.members(instance)
    for index, member in enumerate(members):
        yield f"{', ' if index else ' { '}{member.name}: "
        yield from text.pieces(member.value, _describe, PREVIEW_CHARACTERS)
    yield " }" if members else ""


def _show(value: object, limit: int) -> str:
    return _cut(text.pieces(value, _describe, limit), limit)


def _cut(pieces: Iterable[str], limit: int = PREVIEW_CHARACTERS) -> str:
    shown = ""
    for piece in pieces:
        shown += piece
        if len(shown) > limit:
            return shown[:limit] + "…"
    return shown
