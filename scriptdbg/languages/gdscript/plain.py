"""Between script values and the plain data that capture messages carry."""

from __future__ import annotations

from typing import Any

from scriptdbg.core.errors import BadRequest
from scriptdbg_vm.values.containers import Array, BaseArray, Dictionary, PackedByteArray
from scriptdbg_vm.values.conversion import new_dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.numbers import wrap
from scriptdbg_vm.values.text import to_text

MAX_DEPTH = 64
MAX_VALUES = 1_000_000
"""A few arrays that share their items can stand for more values than memory holds."""

_SAME = (type(None), bool, float, str)


def from_plain(data: Any, depth: int = 0) -> Value:
    if depth > MAX_DEPTH:
        raise BadRequest(f"the data is nested more than {MAX_DEPTH} deep")
    match data:
        case _ if type(data) in _SAME:
            return data
        case int():
            return wrap(data)
        case bytes():
            return PackedByteArray(list(data))
        case list():
            return Array([from_plain(item, depth + 1) for item in data])
        case dict():
            return new_dictionary(
                [(from_plain(k, depth + 1), from_plain(v, depth + 1)) for k, v in data.items()]
            )
    raise BadRequest("msgpack extension types have no GDScript value")


def to_plain(value: Value) -> Any:
    """Vectors, rectangles and colours become lists. Names, objects and callables become text, and
    so do keys, since many msgpack libraries accept no other kind."""
    room = MAX_VALUES

    def convert(value: Value, depth: int) -> Any:
        nonlocal room
        room -= 1
        if depth > MAX_DEPTH or room < 0:
            raise BadRequest(
                f"the data contains itself, is nested more than {MAX_DEPTH} deep, "
                f"or has more than {MAX_VALUES} values"
            )
        if type(value) in (*_SAME, int):
            return value
        if isinstance(value, PackedByteArray):
            return bytes(value.items[:])
        if isinstance(value, BaseArray | tuple):
            items = value if isinstance(value, tuple) else value.items[:]
            return [convert(item, depth + 1) for item in items]
        if isinstance(value, Dictionary):
            return {to_text(key): convert(item, depth + 1) for key, item in value.pairs()}
        return to_text(value)

    return convert(value, 0)
