"""Color, and the ways to spell one."""

from __future__ import annotations

import colorsys
import math
import re
from typing import NamedTuple, Self

from scriptdbg_vm.values.color_names import RGBA_BY_NAME
from scriptdbg_vm.values.numbers import float32

_HTML = re.compile("#?([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", re.IGNORECASE)
_RGBA_BY_LETTERS = {name.replace("_", ""): rgba for name, rgba in RGBA_BY_NAME.items()}


class Color(NamedTuple("Color", [("r", float), ("g", float), ("b", float), ("a", float)])):
    __slots__ = ()

    def __new__(cls, r: float = 0.0, g: float = 0.0, b: float = 0.0, a: float = 1.0) -> Self:
        return tuple.__new__(cls, map(float32, (r, g, b, a)))

    def __bool__(self) -> bool:
        return self != (0.0, 0.0, 0.0, 1.0)

    def to_bytes(self) -> bytes:
        """Return the four channels, each from 0 to 255."""
        return bytes(int(max(0.0, min(channel, 1.0)) * 255 + 0.5) for channel in self)

    def to_hsv(self) -> tuple[float, float, float]:
        value = max(self.r, self.g, self.b)
        if value == 0:
            return 0.0, 0.0, 0.0
        hue, saturation, _ = colorsys.rgb_to_hsv(self.r, self.g, self.b)
        return float32(hue), float32(saturation), value


def from_hsv(hue: float, saturation: float, value: float, alpha: float) -> Color:
    hue = hue % 1.0 if math.isfinite(hue) else 0.0
    return Color(*colorsys.hsv_to_rgb(hue, saturation, value), alpha)


def from_rgba32(rgba: int) -> Color:
    return Color(*(byte / 255 for byte in (rgba & 0xFFFF_FFFF).to_bytes(4)))


def from_html(code: str) -> Color | None:
    """Read `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`, with or without the hash."""
    found = _HTML.fullmatch(code)
    if found is None:
        return None
    digits = found[1] if len(found[1]) > 4 else "".join(digit * 2 for digit in found[1])
    return from_rgba32(int(digits.ljust(8, "f"), 16))


def from_text(text: str) -> Color | None:
    """Read an HTML code, or a name such as `dark green`."""
    rgba = _RGBA_BY_LETTERS.get(re.sub("[-_ '.]", "", text).upper())
    return from_html(text) if rgba is None else from_rgba32(rgba)
