"""Script values as JSON.

Null, truth values, and the numbers and strings that any JSON reader keeps stand for themselves.
Anything else is a list that begins with a tag. A container that has come before is `again` and its
index, since scripts can tell a shared one from a copy.
"""

from __future__ import annotations

import json
import math
import re
import reprlib
import struct
import zlib
from collections.abc import Callable as Function
from collections.abc import Sequence
from typing import Any, TypeAlias

from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.tapes.fields import MAX_COUNT, Invalid
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import MAX_DEPTH, Array, BaseArray, Dictionary, PackedByteArray
from scriptdbg_vm.values.conversion import new_dictionary
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import RECTS, VECTORS
from scriptdbg_vm.values.names import NodePath
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN
from scriptdbg_vm.values.types import type_name

Plain: TypeAlias = Any

to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

_TUPLES: dict[str, Any] = {kind.__name__: kind for kind in (*VECTORS, *RECTS, Color)}
_MISFITS = ValueError, TypeError, OverflowError, RecursionError, struct.error, ScriptError
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON would join two halves into one character.


def encode(values: Sequence[Value], name: Function[[Object | Callable], Plain]) -> list[Plain]:
    """`name` stands in for each object and function."""
    encoder = _Encoder(name)
    return [encoder.encode(each, 0) for each in values]


def decode(plains: Sequence[Plain], find: Function[[Plain], Value]) -> list[Value]:
    """Of what a host can give. `find` gets the tags that are not known here. Raises `Invalid`."""
    return list(map(_Decoder(find).decode, plains))


def checksum(plain: Plain) -> int:
    return zlib.crc32(to_json(plain).encode())


def no_value(plain: Plain) -> Invalid:
    return Invalid(f"{reprlib.repr(plain)} is no value")


class _Encoder:
    def __init__(self, name: Function[[Object | Callable], Plain]) -> None:
        self._name = name
        self._indices: dict[int, int] = {}

    def encode(self, value: Value, depth: int) -> Plain:
        kind = type(value)
        if value is None or kind is bool:
            return value
        if kind is int:
            return value if abs(value) <= MAX_COUNT else ["int", str(value)]
        if kind is float:
            is_kept = math.isfinite(value) and not value.is_integer()
            return value if is_kept else ["float", repr(value)]
        match value:
            case str() if _SURROGATE.search(value):
                return ["text", value.encode(errors="surrogatepass").hex()]
            case str():
                return str.__str__(value)
            case tuple():
                return [kind.__name__, *(self.encode(each, depth) for each in value)]
            case BaseArray() | Dictionary():
                return self._container(value, depth)
            case Object() | Callable():
                return self._name(value)
            case NodePath():
                return self.encode(value.text, depth)
        return [type_name(value)]

    def _container(self, container: BaseArray | Dictionary, depth: int) -> Plain:
        if id(container) in self._indices:
            return ["again", self._indices[id(container)]]
        if depth > MAX_DEPTH:  # It cannot cross.
            return ["deep"]
        self._indices[id(container)] = len(self._indices)
        if isinstance(container, PackedByteArray):
            return ["bytes", bytes(container.items).hex()]
        if isinstance(container, BaseArray):
            return ["array", *(self.encode(each, depth + 1) for each in container.items)]
        parts = (part for pair in container.pairs() for part in pair)
        return ["dictionary", *(self.encode(each, depth + 1) for each in parts)]


class _Decoder:
    def __init__(self, find: Function[[Plain], Value]) -> None:
        self._find = find
        self._containers: list[Value] = []

    def decode(self, plain: Plain) -> Value:
        try:
            return self._decode(plain)
        except _MISFITS:
            raise no_value(plain) from None

    def _decode(self, plain: Plain) -> Value:
        match plain:
            case None | float() | str():
                return plain
            case int() if INT_MIN <= plain <= INT_MAX:
                return plain
            case ["int", str(digits)]:
                return self._decode(int(digits))
            case ["float", str(digits)]:
                return float(digits)
            case ["text", str(digits)]:
                return bytes.fromhex(digits).decode(errors="surrogatepass")
            case ["again", int(index)] if 0 <= index < len(self._containers):
                if self._containers[index] is None:
                    raise no_value(plain)
                return self._containers[index]
            case ["bytes" | "array" | "dictionary", *_]:
                index = len(self._containers)
                self._containers.append(None)  # Until it is whole: none contains itself.
                self._containers[index] = self._container(plain)
                return self._containers[index]
            case [str(tag), *parts] if tag in _TUPLES:
                return _TUPLES[tag](*map(self._decode, parts))
        return self._find(plain)

    def _container(self, plain: Plain) -> Value:
        tag, *parts = plain
        if tag == "bytes":
            (digits,) = parts
            return PackedByteArray(list(bytes.fromhex(digits)))
        items = list(map(self._decode, parts))
        if tag == "array":
            return Array(items)
        return new_dictionary(zip(items[::2], items[1::2], strict=True))
