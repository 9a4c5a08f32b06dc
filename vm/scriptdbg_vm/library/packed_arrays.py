"""The methods of the packed arrays, and the binary forms of numbers."""

import struct
from collections.abc import Callable as Function
from contextlib import suppress

from scriptdbg_vm.library.sequences import erase, out_of_bounds, sequence_methods
from scriptdbg_vm.values import containers
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.containers import PackedArray, PackedByteArray
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.numbers import float32, wrap
from scriptdbg_vm.values.types import PACKED_CLASSES


def _append_packed(array: PackedArray, value: Value) -> bool:
    array.items.append(array.narrow(value))
    return False  # Godot's way of saying that nothing failed.


def _packed_methods(cls: type[PackedArray]) -> Table:
    name, element = cls.__name__, str(cls.element)
    table = sequence_methods(name, element)
    table.add(f"append(value: {element}) -> bool", _append_packed)
    table.add(f"push_back(value: {element}) -> bool", _append_packed)
    table.add(f"erase(value: {element}) -> bool", erase)
    table.add(f"duplicate() -> {name}", lambda array: cls(array.items.copy()))
    table.add(
        f"slice(begin: int, end: int = 2147483647) -> {name}",
        lambda array, begin, end: cls(array.items[begin:end]),
    )
    return table


METHODS: dict[type, Table] = {cls: _packed_methods(cls) for cls in PACKED_CLASSES}
_BYTES = METHODS[PackedByteArray]


def _bytes(array: PackedByteArray) -> bytes:
    return bytes(array.items.copy())


def _decoder(encoding: str) -> Function[[PackedByteArray], str]:
    return lambda array: _bytes(array).partition(b"\0")[0].decode(encoding, "replace")


_BYTES.add("get_string_from_utf8() -> String", _decoder("utf-8"))
_BYTES.add("get_string_from_ascii() -> String", _decoder("latin-1"))
_BYTES.add("hex_encode() -> String", lambda array: _bytes(array).hex())


def _add_codec(name: str, code: str) -> None:
    """Add `encode_<name>` and `decode_<name>`, for the `struct` format `code`."""
    layout = struct.Struct("<" + code)
    number = float if code in "fd" else int

    def encode(array: PackedByteArray, offset: int, value: Value) -> None:
        if not 0 <= offset <= len(array.items) - layout.size:
            raise out_of_bounds(array, offset)
        if number is int:
            encoded = value.to_bytes(8, "little", signed=True)[: layout.size]
        else:
            encoded = layout.pack(float32(value) if code == "f" else value)
        array.items[offset : offset + layout.size] = encoded

    def decode(array: PackedByteArray, offset: int) -> Value:
        encoded = bytes(array.items[offset : offset + layout.size])
        if offset < 0 or len(encoded) < layout.size:
            raise out_of_bounds(array, offset, number())
        [value] = layout.unpack(encoded)
        return wrap(value) if number is int else value

    _BYTES.add(f"encode_{name}(byte_offset: int, value: {number.__name__}) -> void", encode)
    _BYTES.add(f"decode_{name}(byte_offset: int) -> {number.__name__}", decode)


def _add_reinterpretation(name: str, code: str, cls: type[PackedArray]) -> None:
    """Add the methods that turn a whole array of numbers into bytes, and back."""
    layout = struct.Struct("<" + code)

    def to_numbers(array: PackedByteArray) -> PackedArray:
        with suppress(struct.error):
            return cls([number for (number,) in layout.iter_unpack(_bytes(array))])
        raise LoggedError(f"The number of bytes must be a multiple of {layout.size}.", cls([]))

    _BYTES.add(f"to_{name}_array() -> {cls.__name__}", to_numbers)
    METHODS[cls].add(
        "to_byte_array() -> PackedByteArray",
        lambda array: PackedByteArray([*b"".join(map(layout.pack, array.items))]),
    )


for _bits, _code in ((8, "b"), (16, "h"), (32, "i"), (64, "q")):
    _add_codec(f"s{_bits}", _code)
    _add_codec(f"u{_bits}", _code.upper())
_add_codec("float", "f")
_add_codec("double", "d")
_add_reinterpretation("int32", "i", containers.PackedInt32Array)
_add_reinterpretation("int64", "q", containers.PackedInt64Array)
_add_reinterpretation("float32", "f", containers.PackedFloat32Array)
_add_reinterpretation("float64", "d", containers.PackedFloat64Array)
