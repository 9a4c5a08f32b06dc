"""What built-in functions and methods do to the containers and objects that they are given."""

from __future__ import annotations

from enum import Enum, auto
from functools import cache, lru_cache

from scriptdbg_vm.runtime.builtins import CONSTRUCTORS, FUNCTIONS, METHODS
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.types import PACKED_CLASSES

ARRAYS: frozenset[type] = frozenset({Array, *PACKED_CLASSES})
CONTAINERS: frozenset[type] = frozenset({Dictionary, *ARRAYS})


class Effect(Enum):
    """What a method does to its container. `GET` to `DECODE` go by the first argument."""

    NONE = auto()
    MEASURE = auto()
    READ = auto()
    WRITE = auto()
    FIRST = auto()
    LAST = auto()
    GET = auto()
    SLICE = auto()
    SET = auto()
    GET_OR_ADD = auto()
    REMOVE = auto()
    ENCODE = auto()
    DECODE = auto()


WRITING = frozenset({Effect.WRITE, Effect.SET, Effect.GET_OR_ADD, Effect.REMOVE, Effect.ENCODE})


def _each(effect: Effect, names: str) -> dict[str, Effect]:
    return dict.fromkeys(names.split(), effect)


_OF_ARRAYS = {
    **_each(Effect.MEASURE, "size is_empty"),
    **_each(Effect.WRITE, "append append_array assign clear erase fill insert pop_at pop_back"),
    **_each(Effect.WRITE, "pop_front push_back push_front remove_at resize reverse shuffle sort"),
    **_each(Effect.WRITE, "sort_custom merge"),
    **_each(Effect.NONE, "is_read_only make_read_only"),
    "front": Effect.FIRST,
    "back": Effect.LAST,
    "get": Effect.GET,
    "set": Effect.SET,
    "slice": Effect.SLICE,
}
_OF_DICTIONARIES = {
    **_OF_ARRAYS,
    **_each(Effect.MEASURE, "has has_all keys"),
    "erase": Effect.REMOVE,
    "get_or_add": Effect.GET_OR_ADD,
}


def _effect(cls: type, name: str) -> Effect:
    if "_typed" in name:
        return Effect.NONE
    if name.startswith(("encode_", "decode_")):
        return Effect.ENCODE if name.startswith("en") else Effect.DECODE
    return (_OF_DICTIONARIES if cls is Dictionary else _OF_ARRAYS).get(name, Effect.READ)


@cache
def effects_of(name: str) -> dict[type, Effect]:
    """Give the effect of a method on each kind of container that has it."""
    found = {cls: _effect(cls, name) for cls in CONTAINERS if name in METHODS[cls]}
    return {cls: effect for cls, effect in found.items() if effect is not Effect.NONE}


def encoded_size(name: str) -> int:
    """How many bytes `encode_u16` and its kin touch."""
    form = name.partition("_")[2]
    return {"float": 4, "double": 8}.get(form) or int(form[1:]) // 8


class Look(Enum):
    """How far a built-in looks into a container that is its argument."""

    SIZE = auto()
    ITEMS = auto()
    DEEP = auto()
    COMPARED = auto()
    """As far as `==` must, given its other side."""


_PRINTERS = [name for name in FUNCTIONS if name.startswith(("print", "push_"))]
_LOOKS = {
    **{FUNCTIONS[name]: Look.DEEP for name in (*_PRINTERS, "str", "var_to_str", "hash")},
    FUNCTIONS["len"]: Look.SIZE,
    METHODS[str]["format"]: Look.DEEP,
}
_CONVERTERS = {CONSTRUCTORS[cls].name for cls in PACKED_CLASSES}


def looks_of(builtin: Builtin, count: int) -> dict[int, Look]:
    """By position, the arguments that it reads. Most, such as that of `append`, it only keeps."""
    if builtin in _LOOKS:
        return dict.fromkeys(range(count), _LOOKS[builtin])
    if builtin.name in _CONVERTERS:
        return dict.fromkeys(range(count), Look.ITEMS)
    if builtin.name in ("Array", "Dictionary") or "_typed" in builtin.name:
        return {}
    parameters = enumerate(builtin.parameters[:count])
    return {i: Look.ITEMS for i, each in parameters if each.type.cls in CONTAINERS}


_CHANGERS = {
    "translate": "position",
    "rotate": "rotation",
    "look_at": "rotation",
    "show": "visible",
    "hide": "visible",
}
_VIEWS = {
    "global_position": "position",
    "global_rotation": "rotation",
    "rotation_degrees": "rotation",
    "global_scale": "scale",
}
ALIASED = frozenset({*_VIEWS, *_VIEWS.values()})


@cache
def property_behind(method: str) -> tuple[str, bool] | None:
    """Name the property that a native method of this name would touch, and say if it writes."""
    if method in _CHANGERS:
        return _CHANGERS[method], True
    verb, _, name = method.partition("_")
    return (name, verb == "set") if name and verb in ("get", "is", "set") else None


@lru_cache(maxsize=1024)  # Scripts can make names up.
def aliases(name: str) -> frozenset[str]:
    """Give the native properties that share their storage with this one, and itself."""
    storage = storage_of(name)
    return frozenset({storage, *(view for view, behind in _VIEWS.items() if behind == storage)})


def storage_of(name: str) -> str:
    return _VIEWS.get(name, name)
