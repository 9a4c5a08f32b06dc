"""What a project.godot says of the viewport and of input. What is malformed counts as unsaid."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from scriptdbg_vm.values.color import Color

MAX_VIEWPORT_SIDE = 16_384
DEFAULT_DEADZONE = 0.2

_ACTION = re.compile(r'^(?:"([^"\n]+)"|([^\s=";]+))[ \t]*=[ \t]*\{([^{}]*)\}', re.MULTILINE)
_DEADZONE = re.compile(r'"deadzone":\s*(\d+\.?\d*)')
_KEY_EVENT = re.compile(r"Object\(InputEventKey,([^()]*)\)")
_KEY_CODE = re.compile(r'"(?:physical_keycode|keycode|key_label)":\s*([1-9]\d{0,9})')
_CHORD = re.compile(r'"(?:(?:alt|shift|ctrl|meta)_pressed|command_or_control_autoremap)":\s*true')


class Display(NamedTuple):
    width: int
    height: int
    clear_color: Color


class ActionSetting(NamedTuple):
    name: str
    deadzone: float
    key_codes: tuple[int, ...]


def section(text: str, name: str) -> tuple[int, int]:
    """Where the body of `[name]` starts and ends. It is empty if there is none."""
    found = re.search(rf"^\[{name}\][^\n]*\n(.*?)(?=^\[|\Z)", text, re.MULTILINE | re.DOTALL)
    return found.span(1) if found else (0, 0)


def read_display(text: str) -> Display:
    if not text:
        return _DEFAULT_DISPLAY
    return Display(
        _side(text, "width") or _DEFAULT_DISPLAY.width,
        _side(text, "height") or _DEFAULT_DISPLAY.height,
        _clear_color(text),
    )


def read_actions(text: str) -> Iterator[ActionSetting]:
    """A key that needs a modifier is left out, as clients would take it for the plain key."""
    for action in _ACTION.finditer(text, *section(text, "input")) if text else ():
        quoted, bare, body = action.groups()
        deadzone = _DEADZONE.search(body)
        events = (event for event in _KEY_EVENT.findall(body) if not _CHORD.search(event))
        codes = tuple(int(code[1]) for event in events if (code := _KEY_CODE.search(event)))
        yield ActionSetting(
            quoted or bare, float(deadzone[1]) if deadzone else DEFAULT_DEADZONE, codes
        )


_DEFAULT_DISPLAY = Display(1152, 648, Color(0.3, 0.3, 0.3))


def _setting(text: str, section_name: str, key: str, value: str) -> str:
    pattern = re.compile(rf"^{key}[ \t]*=[ \t]*{value}", re.MULTILINE)
    found = pattern.search(text, *section(text, section_name))
    return found[1] if found else ""


def _side(text: str, side: str) -> int:
    given = _setting(text, "display", f"window/size/viewport_{side}", r"(\d{1,9})")
    return min(int(given or 0), MAX_VIEWPORT_SIDE)


def _clear_color(text: str) -> Color:
    key = "environment/defaults/default_clear_color"
    channels = _setting(text, "rendering", key, r"Color\(([^()]*)\)").split(",")
    with suppress(ValueError):
        if len(channels) in (3, 4):
            return Color(*map(float, channels[:3]))  # A window is opaque.
    return _DEFAULT_DISPLAY.clear_color
