"""The global functions on numbers. As in C, none fails: a bad argument gives NaN or infinity."""

import math
import operator
from collections.abc import Callable as Function
from itertools import repeat

from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.geometry import FLOAT_VECTORS, VECTORS
from scriptdbg_vm.values.numbers import (
    EPSILON,
    divide_floats,
    is_equal_approx,
    power,
    truncate,
    wrap,
)
from scriptdbg_vm.values.operators import binary
from scriptdbg_vm.values.types import type_name

FUNCTIONS = Table(constant=True)

_Real = Function[..., float]
_NUMBERS = (int, float)
_DECIBELS_PER_NEPER = 20 / math.log(10)


def _total(function: _Real) -> _Real:
    def call(*args: float) -> float:
        try:
            return function(*args)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.inf

    return call


sin, cos, fmod, _exp = _total(math.sin), _total(math.cos), _total(math.fmod), _total(math.exp)


def sqrt(x: float) -> float:
    return math.sqrt(x) if x >= 0 else math.nan


def _log(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan


def floor(x: float) -> float:
    return x // 1.0 if math.isfinite(x) else x


def ceil(x: float) -> float:
    return -floor(-x)


def round_half_away(x: float) -> float:
    fraction, whole = math.modf(x)
    return whole + math.copysign(1.0, x) if abs(fraction) >= 0.5 else whole


def sign(x: float) -> float:
    return type(x)((x > 0) - (x < 0))


def clamp(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


def lerp(start: float, stop: float, weight: float) -> float:
    return start + (stop - start) * weight


def snapped(x: float, step: float) -> float:
    return floor(x / step + 0.5) * step if step else x


def is_zero_approx(x: float) -> bool:
    return abs(x) < EPSILON


def fposmod(x: float, y: float) -> float:
    return x % y + 0.0 if y else math.nan


def cubic_interpolate(start: float, stop: float, pre: float, post: float, t: float) -> float:
    """Follow the Catmull-Rom spline through four points, between the middle two."""
    quadratic = 2 * pre - 5 * start + 4 * stop - post
    cubic = 3 * (start - stop) + post - pre
    return start + 0.5 * t * (stop - pre + t * (quadratic + t * cubic))


def bezier_interpolate(start: float, first: float, second: float, end: float, t: float) -> float:
    u = 1.0 - t
    return u * u * (start * u + 3 * first * t) + t * t * (3 * second * u + end * t)


def _inverse_lerp(start: float, stop: float, x: float) -> float:
    return divide_floats(x - start, stop - start)


def _angle_difference(start: float, stop: float) -> float:
    difference = fmod(stop - start, math.tau)
    return fmod(2.0 * difference, math.tau) - difference


_OF_ONE_FLOAT: dict[str, _Real] = {
    "sin": sin,
    "cos": cos,
    "tan": _total(math.tan),
    "asin": lambda x: math.asin(clamp(x, -1.0, 1.0)),
    "acos": lambda x: math.acos(clamp(x, -1.0, 1.0)),
    "atan": math.atan,
    "sinh": lambda x: math.copysign(_total(math.sinh)(x), x),
    "cosh": _total(math.cosh),
    "tanh": math.tanh,
    "asinh": math.asinh,
    "acosh": lambda x: math.acosh(max(x, 1.0)),
    "atanh": lambda x: math.copysign(math.inf, x) if abs(x) >= 1 else math.atanh(x),
    "sqrt": sqrt,
    "log": _log,
    "exp": _exp,
    "deg_to_rad": math.radians,
    "rad_to_deg": math.degrees,
    "linear_to_db": lambda x: _log(x) * _DECIBELS_PER_NEPER,
    "db_to_linear": lambda x: _exp(x / _DECIBELS_PER_NEPER),
}
for _name, _function in _OF_ONE_FLOAT.items():
    FUNCTIONS.add(f"{_name}(x: float) -> float", _function)

FUNCTIONS.add("atan2(y: float, x: float) -> float", math.atan2)
FUNCTIONS.add("pow(base: float, exp: float) -> float", power)
FUNCTIONS.add("fmod(x: float, y: float) -> float", fmod)
FUNCTIONS.add("fposmod(x: float, y: float) -> float", fposmod)
FUNCTIONS.add("is_nan(x: float) -> bool", math.isnan)
FUNCTIONS.add("is_inf(x: float) -> bool", math.isinf)
FUNCTIONS.add("is_finite(x: float) -> bool", math.isfinite)
FUNCTIONS.add("is_zero_approx(x: float) -> bool", is_zero_approx)
FUNCTIONS.add("is_equal_approx(a: float, b: float) -> bool", is_equal_approx)
FUNCTIONS.add("lerpf(from: float, to: float, weight: float) -> float", lerp)
FUNCTIONS.add("inverse_lerp(from: float, to: float, weight: float) -> float", _inverse_lerp)
FUNCTIONS.add("angle_difference(from: float, to: float) -> float", _angle_difference)
FUNCTIONS.add(
    "lerp_angle(from: float, to: float, weight: float) -> float",
    lambda start, stop, weight: start + _angle_difference(start, stop) * weight,
)
FUNCTIONS.add(
    "remap(value: float, istart: float, istop: float, ostart: float, ostop: float) -> float",
    lambda x, a, b, start, stop: lerp(start, stop, _inverse_lerp(a, b, x)),
)
FUNCTIONS.add(
    "cubic_interpolate(from: float, to: float, pre: float, post: float, weight: float) -> float",
    cubic_interpolate,
)
FUNCTIONS.add(
    "bezier_interpolate(start: float, c1: float, c2: float, end: float, t: float) -> float",
    bezier_interpolate,
)
FUNCTIONS.add("nearest_po2(value: int) -> int", lambda n: wrap((n > 0) << (n - 1).bit_length()))
FUNCTIONS.add("snappedf(x: float, step: float) -> float", snapped)
FUNCTIONS.add("snappedi(x: float, step: int) -> int", lambda x, step: truncate(snapped(x, step)))
FUNCTIONS.add("absi(x: int) -> int", lambda n: wrap(abs(n)))
FUNCTIONS.add("absf(x: float) -> float", abs)
for _suffix, _type in (("i", "int"), ("f", "float")):
    FUNCTIONS.add(f"sign{_suffix}(x: {_type}) -> {_type}", sign)
    FUNCTIONS.add(f"min{_suffix}(a: {_type}, b: {_type}) -> {_type}", min)
    FUNCTIONS.add(f"max{_suffix}(a: {_type}, b: {_type}) -> {_type}", max)
    FUNCTIONS.add(f"clamp{_suffix}(value: {_type}, min: {_type}, max: {_type}) -> {_type}", clamp)


@FUNCTIONS.define("posmod(x: int, y: int) -> int")
def _posmod(x: int, y: int) -> int:
    if y == 0:
        raise LoggedError("Division by zero in posmod is undefined.", 0)
    return x % y


@FUNCTIONS.define("move_toward(from: float, to: float, delta: float) -> float")
def _move_toward(start: float, stop: float, delta: float) -> float:
    return stop if abs(stop - start) <= delta else start + sign(stop - start) * delta


@FUNCTIONS.define("rotate_toward(from: float, to: float, delta: float) -> float")
def _rotate_toward(start: float, stop: float, delta: float) -> float:
    difference = _angle_difference(start, stop)
    turn = clamp(delta, abs(difference) - math.pi, abs(difference))
    return start + turn if difference >= 0 else start - turn


@FUNCTIONS.define("smoothstep(from: float, to: float, x: float) -> float")
def _smoothstep(start: float, stop: float, x: float) -> float:
    if is_equal_approx(start, stop):
        return float(x > start if start <= stop else x <= stop)
    t = clamp(_inverse_lerp(start, stop, x), 0.0, 1.0)
    return t * t * (3.0 - 2.0 * t)


@FUNCTIONS.define("ease(x: float, curve: float) -> float")
def _ease(x: float, curve: float) -> float:
    x = clamp(x, 0.0, 1.0)
    if curve >= 1:
        return power(x, curve)
    if curve > 0:
        return 1.0 - power(1.0 - x, 1.0 / curve)
    half = power(2.0 * min(x, 1.0 - x), -curve) / 2
    return 0.0 if curve == 0 else half if x < 0.5 else 1.0 - half


@FUNCTIONS.define("pingpong(value: float, length: float) -> float")
def _pingpong(x: float, length: float) -> float:
    return abs((x - length) % (2.0 * length) - length) if length else 0.0


@FUNCTIONS.define("step_decimals(x: float) -> int")
def _step_decimals(step: float) -> int:
    return next((n for n in range(10) if abs(step) % 1.0 >= 0.9999 / 10**n), 0)


@FUNCTIONS.define("wrapi(value: int, min: int, max: int) -> int")
def _wrap_int(x: int, low: int, high: int) -> int:
    return low if low == high else low + (x - low) % (high - low)


@FUNCTIONS.define("wrapf(value: float, min: float, max: float) -> float")
def _wrap_float(x: float, low: float, high: float) -> float:
    if is_zero_approx(high - low):
        return low
    wrapped = x - (high - low) * floor((x - low) / (high - low))
    return low if is_equal_approx(wrapped, high) else wrapped


# The functions below take any of several types.


def _require(name: str, args: tuple[Value, ...], classes: tuple[type, ...]) -> None:
    for value in args:
        if type(value) not in classes:
            raise ScriptError(f"Invalid argument of type '{type_name(value)}' for '{name}'.")


def _add_for_numbers_and_vectors(
    name: str, on_int: Function[[int], float], on_float: _Real
) -> None:
    def apply(x: Value) -> Value:
        if type(x) in _NUMBERS:
            return on_int(x) if type(x) is int else on_float(x)
        _require(name, (x,), VECTORS)
        return type(x)(*map(apply, x))

    FUNCTIONS.add(f"{name}(x) -> Variant", apply)


def _add_rounding(name: str, rounding: _Real) -> None:
    _add_for_numbers_and_vectors(name, operator.pos, rounding)
    FUNCTIONS.add(f"{name}f(x: float) -> float", rounding)
    FUNCTIONS.add(f"{name}i(x: float) -> int", lambda x: truncate(rounding(x)))


_add_for_numbers_and_vectors("abs", FUNCTIONS["absi"].function, abs)
_add_for_numbers_and_vectors("sign", sign, sign)
_add_rounding("floor", floor)
_add_rounding("ceil", ceil)
_add_rounding("round", round_half_away)


@FUNCTIONS.define("min(a, b, ...) -> Variant")
def _min(*numbers: float) -> float:
    _require("min", numbers, _NUMBERS)
    return min(numbers)


@FUNCTIONS.define("max(a, b, ...) -> Variant")
def _max(*numbers: float) -> float:
    _require("max", numbers, _NUMBERS)
    return max(numbers)


@FUNCTIONS.define("clamp(value, min, max) -> Variant")
def _clamp_any(value: Value, low: Value, high: Value) -> Value:
    if binary("<", value, low):
        value = low
    return high if binary(">", value, high) else value


@FUNCTIONS.define("wrap(value, min, max) -> Variant")
def _wrap_any(*args: Value) -> float:
    _require("wrap", args, _NUMBERS)
    return _wrap_float(*map(float, args)) if float in map(type, args) else _wrap_int(*args)


@FUNCTIONS.define("lerp(from, to, weight: float) -> Variant")
def _lerp_any(start: Value, stop: Value, weight: float) -> Value:
    if type(start) in _NUMBERS and type(stop) in _NUMBERS:
        return lerp(start, stop, weight)
    _require("lerp", (start,), (*_NUMBERS, *FLOAT_VECTORS, Color))
    _require("lerp", (stop,), (type(start),))
    return type(start)(*map(lerp, start, stop, repeat(weight)))


@FUNCTIONS.define("snapped(x, step) -> Variant")
def _snapped_any(x: Value, step: Value) -> Value:
    if type(x) in _NUMBERS and type(step) in _NUMBERS:
        return truncate(snapped(x, step)) if type(step) is int else float(snapped(x, step))
    _require("snapped", (x,), (*_NUMBERS, *VECTORS))
    _require("snapped", (step,), (type(x),))
    return type(x)(*map(snapped, x, step))
