"""The `%` operator of strings."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from scriptdbg_vm.values.containers import Array, checked_size
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import VECTORS
from scriptdbg_vm.values.numbers import parse_int, truncate
from scriptdbg_vm.values.text import Describe, scripted, to_text

_PLACEHOLDER = re.compile(r"%([-+0]*)(\*|[0-9]*)(?:\.(\*|[0-9]*))?(.?)", re.DOTALL)
_MAX_DECIMALS = 32


class _Layout(NamedTuple):
    flags: str
    width: int
    decimals: int

    def pad(self, text: str) -> str:
        return text.ljust(self.width) if "-" in self.flags else text.rjust(self.width)

    def pad_number(self, text: str) -> str:
        if "+" in self.flags and not text.startswith("-"):
            text = "+" + text
        zeros = "0" in self.flags and "-" not in self.flags and not text.endswith(("inf", "nan"))
        return text.zfill(self.width) if zeros else self.pad(text)

    def pad_float(self, number: float) -> str:
        return self.pad_number(f"{number:.{self.decimals}f}")


def percent(template: str, operand: Value) -> Value:
    """Fill a template. The result is a generator if an object's `_to_string` must be called."""
    arguments = operand.items.copy() if type(operand) is Array else [operand]
    return scripted(partial(_fill, template, arguments))


def _fill(template: str, arguments: list[Value], describe: Describe) -> str:
    remaining = iter(arguments)
    text = _PLACEHOLDER.sub(lambda found: _expand(found, remaining, describe), template)
    for _ in remaining:
        raise _error("not all arguments converted during string formatting")
    return text


def _expand(placeholder: re.Match[str], arguments: Iterator[Value], describe: Describe) -> str:
    flags, width, decimals, kind = placeholder.groups()
    if kind == "%":
        return "%"
    if not kind:
        raise _error("incomplete format")
    if kind not in "scdoxXfv":
        raise _error("unsupported format character")
    layout = _Layout(
        flags,
        checked_size(_count(width, arguments)),
        6 if decimals is None else min(_count(decimals, arguments), _MAX_DECIMALS),
    )
    value = _take(arguments)
    match kind:
        case "s":
            return layout.pad(to_text(value, describe))
        case "c":
            return layout.pad(_character(value))
        case "f":
            return layout.pad_float(_number(value))
        case "v":
            if type(value) not in VECTORS:
                raise _error("%v requires a vector type")
            return f"({', '.join(map(layout.pad_float, value))})"
        case _:
            return layout.pad_number(format(truncate(_number(value)), kind))


def _take(arguments: Iterator[Value]) -> Value:
    for value in arguments:
        return value
    raise _error("not enough arguments for format string")


def _count(spelling: str, arguments: Iterator[Value]) -> int:
    return max(0, truncate(_number(_take(arguments)))) if spelling == "*" else parse_int(spelling)


def _number(value: Value) -> float:
    if type(value) is not int and type(value) is not float:
        raise _error("a number is required")
    return value


def _character(value: Value) -> str:
    if type(value) is str and len(value) == 1:
        return value
    if type(value) in (int, float) and math.isfinite(value) and is_code_point(int(value)):
        return chr(int(value))
    raise _error("%c requires a code point or a single-character string")


def is_code_point(code: int) -> bool:
    return 0 <= code < 0xD800 or 0xDFFF < code <= 0x10FFFF


def _error(reason: str) -> ScriptError:
    return ScriptError(f"String formatting error: {reason}.")
