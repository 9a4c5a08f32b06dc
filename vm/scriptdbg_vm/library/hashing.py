"""`hash`. Strings and ints give Godot's own numbers, which games use as seeds."""

import struct
from collections.abc import Iterable

from scriptdbg_vm.values.containers import MAX_DEPTH, BaseArray, Dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.text import to_text
from scriptdbg_vm.values.types import type_of

_MASK32 = (1 << 32) - 1
_MASK64 = (1 << 64) - 1
_MURMUR_SEED = 0x7F07C65


def hash_of(value: Value, enclosing: tuple[object, ...] = ()) -> int:
    """Return 32 bits that depend on nothing but the content, so they are the same on each run."""
    match value:
        case None | bool():
            return int(bool(value))
        case int():
            return _thomas_wang(value & _MASK64)
        case float():
            return _murmur3(struct.unpack("<2I", struct.pack("<d", value + 0.0)))
        case tuple():
            return _murmur3(map(_component_bits, value))
        case BaseArray() | Dictionary():
            if len(enclosing) > MAX_DEPTH or value in enclosing:
                return 0
            hashes = [hash_of(part, (*enclosing, value)) for part in _parts(value)]
            return _murmur3([type_of(value).code, *hashes])
    return _djb2(to_text(value))


def _parts(container: BaseArray | Dictionary) -> list[Value]:
    if isinstance(container, BaseArray):
        return container.items.copy()
    return [part for pair in container.pairs() for part in pair]


def _component_bits(component: Value) -> int:
    if type(component) is float:
        return int.from_bytes(struct.pack(">f", component + 0.0))
    return component & _MASK32 if type(component) is int else hash_of(component)


def _djb2(text: str) -> int:
    state = 5381
    for character in text:
        state = (state * 33 + ord(character)) & _MASK32
    return state


def _thomas_wang(bits: int) -> int:
    bits = (~bits + (bits << 18)) & _MASK64
    bits = (bits ^ bits >> 31) * 21 & _MASK64
    bits = (bits ^ bits >> 11) * 65 & _MASK64
    return (bits ^ bits >> 22) & _MASK32


def _rotate(word: int, count: int) -> int:
    word &= _MASK32
    return word << count | word >> (32 - count)


def _murmur3(words: Iterable[int]) -> int:
    state = _MURMUR_SEED
    for word in words:
        state ^= _rotate(word * 0xCC9E2D51, 15) * 0x1B873593
        state = (_rotate(state, 13) * 5 + 0xE6546B64) & _MASK32
    state = (state ^ state >> 16) * 0x85EBCA6B & _MASK32
    state = (state ^ state >> 13) * 0xC2B2AE35 & _MASK32
    return state ^ state >> 16
