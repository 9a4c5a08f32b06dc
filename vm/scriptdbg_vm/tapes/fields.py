"""Checked access to the JSON of a tape. Each method raises `Invalid`, which names the field."""

from __future__ import annotations

import math
import os
import re
import reprlib
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NoReturn, TypeVar

MAX_COUNT = (1 << 53) - 1
"""Any JSON reader keeps it exactly."""
MAX_DEPTH = 256
COUNTS = range(MAX_COUNT + 1)

_INTEGERS = range(-(1 << 63), 1 << 64)
_MAX_PATH_BYTES = 4096

_Read = TypeVar("_Read")


class Invalid(Exception):
    pass


class Field:
    def __init__(self, value: Any, name: str = "") -> None:
        self.value = value
        self.name = name

    def refuse(self, wanted: str) -> NoReturn:
        raise Invalid(f"{self.name} must be {wanted}, not {reprlib.repr(self.value)}")

    def __getitem__(self, key: str) -> Field:
        name = f"{self.name}.{key}" if self.name else key
        if key not in self.mapping():
            raise Invalid(f"{name} is missing")
        return Field(self.value[key], name)

    def mapping(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            self.refuse("an object")
        return self.value

    def sequence(self, length: int | None = None) -> Sequence[Any]:
        if not isinstance(self.value, list | tuple) or length not in (None, len(self.value)):
            self.refuse("a list" if length is None else f"a list of {length}")
        return self.value

    def items(self, length: int | None = None) -> list[Field]:
        found = enumerate(self.sequence(length))
        return [Field(each, f"{self.name}[{index}]") for index, each in found]

    def optional(self, read: Callable[[Field], _Read]) -> _Read | None:
        return None if self.value is None else read(self)

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            self.refuse("true or false")
        return self.value

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.refuse("text")
        return self.value

    def texts(self) -> tuple[str, ...]:
        return tuple(each.text() for each in self.items())

    def hexadecimal(self, digits: int) -> str:
        if not re.fullmatch(f"[0-9a-f]{{{digits}}}", self.text()):
            self.refuse(f"{digits} hexadecimal digits")
        return self.text()

    def path(self) -> str:
        try:
            data = os.fsencode(self.text())
        except UnicodeError:
            data = b""
        if not 0 < len(data) <= _MAX_PATH_BYTES or b"\0" in data:
            self.refuse("a path")
        return self.text()

    def paths(self) -> tuple[str, ...]:
        return tuple(each.path() for each in self.items())

    def number(self, allowed: range = COUNTS) -> int:
        if type(self.value) is not int or self.value not in allowed:
            self.refuse(f"a whole number from {allowed.start:,} to {allowed.stop - 1:,}")
        return self.value

    # A tape may have a million of these, so they are gone through singly only to lay the blame.

    def numbers(self, allowed: range = COUNTS) -> Sequence[int]:
        if not _are_within(self.sequence(), allowed):
            for each in self.items():
                each.number(allowed)
        return self.sequence()

    def rows(self, *columns: range) -> Sequence[Sequence[int]]:
        rows = self.sequence()
        is_table = all(isinstance(row, list | tuple) and len(row) == len(columns) for row in rows)
        if not (is_table and all(map(_are_within, zip(*rows, strict=True), columns))):
            for index, row in enumerate(rows):
                cells = Field(row, f"{self.name}[{index}]").items(len(columns))
                for cell, allowed in zip(cells, columns, strict=True):
                    cell.number(allowed)
        return rows

    def plain(self) -> Any:
        """Any JSON that is of a sane depth, and whose numbers a script can hold."""
        level = [self.value]
        for _ in range(MAX_DEPTH + 1):
            level = [*chain.from_iterable(map(self._parts, level))]
            if not level:
                return self.value
        raise Invalid(f"{self.name} is nested more than {MAX_DEPTH} deep")

    def _parts(self, value: Any) -> Sequence[Any]:
        match value:
            case None | str():
                return ()
            case int() if int(value) in _INTEGERS:
                return ()
            case float() if math.isfinite(value):
                return ()
            case int() | float():
                raise Invalid(f"{self.name} has a number that is out of range")
            case list() | tuple():
                return value
            case dict() if all(isinstance(key, str) for key in value):
                return [*value.values()]
        raise Invalid(f"{self.name} has {reprlib.repr(value)}, which is not JSON")


def _are_within(values: Sequence[Any], allowed: range) -> bool:
    if not values:
        return True
    return set(map(type, values)) == {int} and min(values) in allowed and max(values) in allowed
