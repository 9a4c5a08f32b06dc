"""The attributes that a value lists as children. No getter runs."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from types import (
    AsyncGeneratorType,
    CoroutineType,
    FrameType,
    FunctionType,
    GeneratorType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

from scriptdbg.core.gil import HAS_GIL
from scriptdbg.core.language import Variable
from scriptdbg.languages.python.frame_locals import read_locals
from scriptdbg.languages.python.values import static
from scriptdbg.languages.python.values.static import MISSING

MAX_CLASS_ENTRIES = 2000
"""How much of each class is searched for the attributes of an instance."""

RESUMABLE = {id(GeneratorType): "gi", id(CoroutineType): "cr", id(AsyncGeneratorType): "ag"}
"""The prefix of their attributes."""

_FIELDS: dict[str, tuple[str, ...]] = {
    "BaseException": ("args", "__cause__", "__context__", "__traceback__"),
    "OSError": ("errno", "strerror", "filename", "filename2"),
    "function": ("__defaults__", "__kwdefaults__"),
    "method": ("__self__", "__func__"),
    "cell": ("cell_contents",),
    "generator": ("gi_yieldfrom",),
    "coroutine": ("cr_await",),
    "async_generator": ("ag_await",),
    "traceback": ("tb_frame", "tb_lineno", "tb_next"),
    "frame": ("f_back",),
    "code": ("co_qualname", "co_filename", "co_firstlineno"),
    "datetime.date": ("year", "month", "day"),
    "datetime.datetime": ("hour", "minute", "second", "microsecond", "tzinfo"),
    "datetime.time": ("hour", "minute", "second", "microsecond", "tzinfo"),
    "weakref.ReferenceType": ("__callback__",),
    "memoryview": ("obj", "format", "shape"),
    **dict.fromkeys(("int", "float", "complex", "range", "numpy.generic"), ()),
}
"""For these built-in classes, the only attributes listed. Their getters are known to be harmless.
One that is None is left out."""

_BOOKKEEPING = (
    *("_abc_impl", "_is_protocol", "_is_runtime_protocol"),
    *("_fields", "_field_defaults", "_sort_order_", "_inverted_"),
)
_ENUM_NAMES = {"_name_": "name", "_value_": "value"}


class NotRun:
    """Stands for the value of a property, or of another descriptor that computes it."""

    __slots__ = ("kind",)

    def __init__(self, descriptor: object) -> None:
        is_in_c = type(descriptor) is GetSetDescriptorType
        self.kind = "property" if is_in_c else static.name(type(descriptor))


def own_dict(value: object) -> dict[Any, Any]:
    """The instance's dict, which is listed as it is. It may be huge, so it is paged."""
    return {} if _is_listed_apart(type(value)) else static.instance_dict(value)


def stored_attributes(value: Any, *, is_container: bool) -> list[Variable]:
    """Its state, apart from `own_dict`."""
    cls = type(value)
    if issubclass(cls, type):
        return _of_class(value)
    if _is_listed_apart(cls):
        entries = list(dict.items(static.instance_dict(value)))
        listed = (each for each in entries if _is_listed(each[0]))
        return [Variable(_ENUM_NAMES.get(name, name), held) for name, held in listed]
    found = [each._replace(access="") for each in _variables_within(value)]
    for base in static.lineage(cls):
        if static.is_builtin(base) and is_container:
            continue
        fields = _fields_of(base)
        for name, descriptor in _entries(base) if fields is None else ():
            if type(descriptor) is MemberDescriptorType and _is_listed(name):
                found.append(Variable(name, static.stored(descriptor, value)))
        for name in fields or ():
            if (held := static.stored(static.class_dict(base).get(name), value)) is not None:
                found.append(Variable(name, held))
    return [each for each in found if each.value is not MISSING]


def class_attributes(value: object, *, is_container: bool) -> list[Variable]:
    """What it gets from its classes: their data, and properties. Methods are left out."""
    cls = type(value)
    if _is_listed_apart(cls):
        return []
    own = static.instance_dict(value)
    found, seen = [], set()
    for base in static.lineage(cls):
        if _fields_of(base) is not None or (static.is_builtin(base) and is_container):
            continue
        is_library = static.module_name(base).partition(".")[0] in sys.stdlib_module_names
        for name, held in _entries(base):
            if not _is_listed(name) or name in seen or dict.__contains__(own, name):
                continue
            seen.add(name)
            if _is_computed(held):
                found.append(Variable(name, NotRun(held)))
            elif not is_library and not static.is_descriptor(held) and not callable(held):
                found.append(Variable(name, held))
    return found


def _is_listed_apart(cls: type) -> bool:
    """Classes, modules and enum members keep much in their dicts that is not the program's."""
    if issubclass(cls, type | ModuleType):
        return True
    return "enum.Enum" in map(static.full_name, static.lineage(cls))


def _fields_of(base: type) -> tuple[str, ...] | None:
    return _FIELDS.get(static.full_name(base)) if static.is_builtin(base) else None


def _entries(cls: type) -> list[tuple[Any, Any]]:
    entries = static.class_dict(cls).items()
    try:
        return list(islice(entries, MAX_CLASS_ENTRIES))
    except RuntimeError:  # It changed.
        return list(entries)[:MAX_CLASS_ENTRIES]


def _is_listed(name: object) -> bool:
    return type(name) is str and not static.is_dunder(name) and name not in _BOOKKEEPING


def _is_computed(held: object) -> bool:
    if type(held) is MemberDescriptorType:
        return False
    return static.name(type(held)) == "cached_property" or static.is_data_descriptor(held)


def _of_class(cls: type) -> list[Variable]:
    found: dict[str, object] = {}
    lineage = static.lineage(cls)
    for base in lineage:
        if base is cls or not static.is_builtin(base):
            for name, held in list(static.class_dict(base).items()):
                if _is_listed(name):
                    found.setdefault(name, held)
    if len(lineage) > 2:
        found["__bases__"] = static.attribute_of(type, cls, "__bases__")
    return [Variable(name, held) for name, held in found.items()]


def _variables_within(value: Any) -> Iterator[Variable]:
    """What it holds that no attribute names."""
    cls = type(value)
    frame = None
    if cls is FunctionType:
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=False):
            with suppress(ValueError):
                yield Variable(name, cell.cell_contents)
    elif issubclass(cls, weakref.ref):
        if (target := weakref.ref.__call__(value)) is not None:
            yield Variable("target", target)
    elif prefix := RESUMABLE.get(id(cls)):
        if not getattr(value, f"{prefix}_running"):
            frame = getattr(value, f"{prefix}_frame")
    elif cls is FrameType and HAS_GIL:
        frame = value
    if frame is not None:
        names = read_locals(frame).items()
        yield from (Variable(name, held) for name, held in names if name.isidentifier())
