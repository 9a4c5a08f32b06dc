"""Plain data to msgpack, quickly even without that library's C code.

A target in a Python program has only the pure-Python packer, which is slow for each item. But a
large message repeats most of its items, as a list of threads does its keys. So here each distinct
one is packed once, and C looks it up from then on. The bytes are the library's own.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from operator import call
from typing import Any

import msgpack

_MAX_DEPTH = 8
"""Anything deeper is left to the library, which has its own limit."""
_SHORT_LENGTH = 16
_FIXED_MAP, _FIXED_ARRAY, _FIXED_STRING = 0x80, 0x90, 0xA0
_BYTES = [bytes([each]) for each in range(256)]
_CONSTANTS = {False: b"\xc2", True: b"\xc3"}


def pack(content: Any) -> bytes:
    """Text that is not valid Unicode is mended. Raises what the library does."""
    is_compiled = not msgpack.Packer.__module__.endswith("fallback")
    return _by_library(content) if is_compiled else pack_in_python(content)


def pack_in_python(content: Any) -> bytes:
    packers = _Packers()
    try:
        return packers[type(content)](content)
    except _TooDeep:
        return _by_library(content)
    finally:
        packers.clear()  # It holds itself.


def _by_library(content: Any) -> bytes:
    return msgpack.packb(content, unicode_errors="replace")


class _TooDeep(Exception):
    pass


class _Known(dict[Any, bytes]):
    def __init__(self, pack_new: Callable[[Any], bytes]) -> None:
        self._pack_new = pack_new

    def __missing__(self, value: Any) -> bytes:
        packed = self[value] = self._pack_new(value)
        return packed


class _Packers(dict[type, Callable[[Any], bytes]]):
    """By exact type. Each has a table of its own, since `1 == True`."""

    def __init__(self) -> None:
        self._library = msgpack.Packer(unicode_errors="replace")
        self._depth = 0
        self[bool] = _CONSTANTS.__getitem__
        self[str] = _Known(self._string).__getitem__
        self[int] = _Known(self._integer).__getitem__
        self[bytes] = _Known(self._binary).__getitem__
        self[list], self[dict] = self._list, self._map

    def __missing__(self, kind: type) -> Callable[[Any], bytes]:
        return self._library.pack

    def _string(self, text: str) -> bytes:
        if len(text) < 32 and text.isascii():
            return _BYTES[_FIXED_STRING + len(text)] + text.encode()
        return self._library.pack(text)

    def _integer(self, number: int) -> bytes:
        if 0x100 <= number <= 0xFFFF:
            return b"\xcd" + number.to_bytes(2)
        return _BYTES[number] if 0 <= number < 0x80 else self._library.pack(number)

    def _binary(self, data: bytes) -> bytes:
        return b"\xc4" + _BYTES[len(data)] + data if len(data) < 0x100 else self._library.pack(data)

    def _list(self, items: list[Any]) -> bytes:
        items = items.copy()  # It may be a program's, whose other threads change it.
        if len(items) < _SHORT_LENGTH:
            return _BYTES[_FIXED_ARRAY + len(items)] + self._all(items)
        return self._library.pack_array_header(len(items)) + self._all(items)

    def _map(self, entries: dict[Any, Any]) -> bytes:
        items = [*chain.from_iterable(entries.items())]
        if (length := len(items) // 2) < _SHORT_LENGTH:
            return _BYTES[_FIXED_MAP + length] + self._all(items)
        return self._library.pack_map_header(length) + self._all(items)

    def _all(self, items: Sequence[Any]) -> bytes:
        if not items:
            return b""
        if self._depth == _MAX_DEPTH:
            raise _TooDeep
        self._depth += 1
        packed = b"".join(map(call, map(self.__getitem__, map(type, items)), items))
        self._depth -= 1
        return packed
