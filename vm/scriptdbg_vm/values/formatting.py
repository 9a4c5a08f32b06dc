"""The `%` operator of strings."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from scriptdbg_vm.values.containers import Array, checked_size
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import VECTORS
from scriptdbg_vm.values.numbers import parse_int, truncate
from scriptdbg_vm.values.text import Describe, scripted, to_text

_PART = re.compile(r"([^%]+)|(%)([-+0]*)(\*|[0-9]*)(?:(\.)(\*|[0-9]*))?(.?)", re.DOTALL)
_FROM_ARGUMENTS = -1
"""A width or a number of decimals that was given as `*`."""
_MAX_DECIMALS = 32


class _Placeholder(NamedTuple):
    kind: str
    flags: str
    width: int
    decimals: int

    def write(self, value: Value, describe: Describe) -> str:
        match self.kind:
            case "s":
                return self._pad(to_text(value, describe))
            case "c":
                return self._pad(_character(value))
            case "f":
                return self._write_float(_number(value))
            case "v":
                if type(value) not in VECTORS:
                    raise _error("%v requires a vector type")
                return f"({', '.join(map(self._write_float, value))})"
            case _:
                return self._pad_number(format(truncate(_number(value)), self.kind))

    def as_python(self, cls: type | None) -> str | None:
        if _FROM_ARGUMENTS in (self.width, self.decimals):
            return None
        start = f"%{self.flags}{self.width or ''}"
        if (self.kind, cls) in (("s", str), ("s", int)) or (self.kind in "doxX" and cls is int):
            return start + self.kind
        if self.kind == "f" and cls in (int, float) and "0" not in self.flags:
            return f"{start}.{min(self.decimals, _MAX_DECIMALS)}f"
        return None

    def _write_float(self, number: float) -> str:
        return self._pad_number(f"{number:.{min(self.decimals, _MAX_DECIMALS)}f}")

    def _pad_number(self, text: str) -> str:
        if "+" in self.flags and not text.startswith("-"):
            text = "+" + text
        zeros = "0" in self.flags and "-" not in self.flags and not text.endswith(("inf", "nan"))
        return text.zfill(self.width) if zeros else self._pad(text)

    def _pad(self, text: str) -> str:
        return text.ljust(self.width) if "-" in self.flags else text.rjust(self.width)


def percent(template: str, operand: Value) -> Value:
    """Fill a template. The result is a generator if an object's `_to_string` must be called."""
    arguments = tuple(operand.items) if type(operand) is Array else (operand,)
    native = _as_python(template, *map(type, arguments))
    if native is not None:
        return native % arguments
    return scripted(partial(_fill, _parse(template), arguments))


@lru_cache(maxsize=256)
def _as_python(template: str, *classes: type) -> str | None:
    """Respell a template for Python's own `%`, if that gives the same text for such arguments."""
    parts, remaining = _parse(template), iter(classes)
    spellings = [
        part.replace("%", "%%") if isinstance(part, str) else part.as_python(next(remaining, None))
        for part in parts
    ]
    if None in spellings or next(remaining, None) is not None:
        return None
    return "".join(filter(None, spellings))


@lru_cache(maxsize=256)
def _parse(template: str) -> tuple[str | _Placeholder, ...]:
    parts: list[str | _Placeholder] = []
    for text, percent_sign, flags, width, dot, decimals, kind in _PART.findall(template):
        if not percent_sign or kind == "%":
            parts.append(text or "%")
        elif not kind or kind not in "scdoxXfv":
            raise _error("unsupported format character" if kind else "incomplete format")
        else:
            parts.append(_Placeholder(kind, flags, _count(width), _count(decimals) if dot else 6))
    return tuple(parts)


def _count(spelling: str) -> int:
    return _FROM_ARGUMENTS if spelling == "*" else checked_size(parse_int(spelling))


def _fill(
    parts: tuple[str | _Placeholder, ...], arguments: Iterable[Value], describe: Describe
) -> str:
    remaining, text = iter(arguments), ""
    for part in parts:
        if isinstance(part, str):
            text += part
            continue
        if part.width == _FROM_ARGUMENTS:
            part = part._replace(width=_take_count(remaining))
        if part.decimals == _FROM_ARGUMENTS:
            part = part._replace(decimals=_take_count(remaining))
        text += part.write(_take(remaining), describe)
    for _ in remaining:
        raise _error("not all arguments converted during string formatting")
    return text


def _take(arguments: Iterator[Value]) -> Value:
    for value in arguments:
        return value
    raise _error("not enough arguments for format string")


def _take_count(arguments: Iterator[Value]) -> int:
    return checked_size(max(0, truncate(_number(_take(arguments)))))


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
