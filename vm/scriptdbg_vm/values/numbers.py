"""Machine arithmetic: where C++ wraps, truncates or gives NaN, and Python would not."""

import math
import re
import struct

from scriptdbg_vm.values.errors import ScriptError

INT_MIN = -(1 << 63)
INT_MAX = (1 << 63) - 1
EPSILON = 0.00001
"""How far apart two floats may be and still be approximately equal."""

_pack32, _unpack32 = struct.Struct("f").pack, struct.Struct("f").unpack
_FLOAT_PREFIX = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def wrap(number: int) -> int:
    """Reduce to a signed 64-bit integer."""
    if INT_MIN <= number <= INT_MAX:
        return number
    return ((number - INT_MIN) & 0xFFFF_FFFF_FFFF_FFFF) + INT_MIN


def truncate(number: float) -> int:
    """Drop the fraction. As on x86, a float that no int can hold gives the minimum."""
    return int(number) if INT_MIN <= number <= INT_MAX else INT_MIN


def int32(number: float) -> int:
    """Reduce to a signed 32-bit integer."""
    if -0x8000_0000 <= number <= 0x7FFF_FFFF:
        return int(number)
    if isinstance(number, float):
        return -0x8000_0000
    return ((number + 0x8000_0000) & 0xFFFF_FFFF) - 0x8000_0000


def float32(number: float) -> float:
    """Round to the nearest 32-bit float."""
    try:
        rounded: float = _unpack32(_pack32(number))[0]
    except OverflowError:
        return math.copysign(math.inf, number)
    return rounded


def divide(a: int, b: int) -> int:
    if b == 0:
        raise ScriptError("Division by zero error in operator '/'.")
    return wrap(a // b) if (a < 0) == (b < 0) else -(-a // b)


def remainder(a: int, b: int) -> int:
    if b == 0:
        raise ScriptError("Modulo by zero error in operator '%'.")
    return a % abs(b) if a >= 0 else -(-a % abs(b))


def divide_floats(a: float, b: float) -> float:
    try:
        return a / b
    except ZeroDivisionError:
        return a * math.copysign(math.inf, b)


def power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def is_equal_approx(a: float, b: float) -> bool:
    return a == b or abs(a - b) < max(EPSILON * abs(a), EPSILON)


def parse_int(text: str) -> int:
    """Read the digits before any dot, skipping other characters. Too large a number is clamped."""
    whole = text.partition(".")[0]
    first_digit = re.search("[0-9]", whole)
    if first_digit is None:
        return 0
    sign = -1 if whole.count("-", 0, first_digit.start()) % 2 else 1
    digits = re.sub("[^0-9]", "", whole).lstrip("0")[:20]
    return max(INT_MIN, min(INT_MAX, sign * int(digits or "0")))


def parse_float(text: str) -> float:
    """Read the number with which `text` starts, else zero."""
    found = _FLOAT_PREFIX.match(text)
    return float(found[0]) if found else 0.0
