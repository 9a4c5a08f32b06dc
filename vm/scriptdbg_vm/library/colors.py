"""The methods and constants of Color."""

from scriptdbg_vm.library import maths
from scriptdbg_vm.library.vectors import componentwise
from scriptdbg_vm.values import color
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.color_names import RGBA_BY_NAME
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.numbers import float32, is_equal_approx

CONSTANTS: dict[str, Value] = {name: color.from_rgba32(rgba) for name, rgba in RGBA_BY_NAME.items()}
METHODS = Table(constant=True)


def _toward(tint: Color, level: float, amount: float) -> Color:
    red, green, blue = (maths.lerp(channel, level, amount) for channel in tint[:3])
    return Color(red, green, blue, tint.a)


METHODS.add("lerp(to: Color, weight: float) -> Color", componentwise(maths.lerp))
METHODS.add(
    'clamp(min: Color = "#0000", max: Color = "#ffff") -> Color', componentwise(maths.clamp)
)
METHODS.add("darkened(amount: float) -> Color", lambda c, amount: _toward(c, 0.0, amount))
METHODS.add("lightened(amount: float) -> Color", lambda c, amount: _toward(c, 1.0, amount))
METHODS.add("inverted() -> Color", lambda c: Color(1.0 - c.r, 1.0 - c.g, 1.0 - c.b, c.a))
METHODS.add(
    "get_luminance() -> float", lambda c: float32(0.2126 * c.r + 0.7152 * c.g + 0.0722 * c.b)
)
METHODS.add("is_equal_approx(to: Color) -> bool", lambda a, b: all(map(is_equal_approx, a, b)))
METHODS.add("to_rgba32() -> int", lambda c: int.from_bytes(c.to_bytes()))
METHODS.add("to_argb32() -> int", lambda c: int.from_bytes(Color(c.a, c.r, c.g, c.b).to_bytes()))
METHODS.add(
    "to_html(with_alpha: bool = true) -> String",
    lambda c, with_alpha: c.to_bytes()[: 4 if with_alpha else 3].hex(),
)
METHODS.add("static hex(hex: int) -> Color", color.from_rgba32)
METHODS.add("static html_is_valid(color: String) -> bool", lambda s: color.from_html(s) is not None)
METHODS.add(
    "static from_hsv(h: float, s: float, v: float, alpha: float = 1.0) -> Color", color.from_hsv
)


@METHODS.define("blend(over: Color) -> Color")
def _blend(under: Color, over: Color) -> Color:
    showing = under.a * (1.0 - over.a)
    alpha = showing + over.a
    if alpha == 0:
        return Color(0, 0, 0, 0)
    red, green, blue = ((under[i] * showing + over[i] * over.a) / alpha for i in range(3))
    return Color(red, green, blue, alpha)


@METHODS.define("static from_rgba8(r8: int, g8: int, b8: int, a8: int = 255) -> Color")
def from_rgba8(*channels: int) -> Color:
    return Color(*[channel / 255 for channel in channels])


@METHODS.define("static from_string(str: String, default: Color) -> Color")
def _from_string(text: str, default: Color) -> Color:
    parsed = color.from_text(text)
    return default if parsed is None else parsed


@METHODS.define("static html(rgba: String) -> Color")
def _html(code: str) -> Color:
    parsed = color.from_html(code)
    if parsed is None:
        raise LoggedError(f"Invalid color code: {code}.", Color())
    return parsed
