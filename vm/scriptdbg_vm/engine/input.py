"""Input, InputMap and InputEventKey, as scripts see them. Any thread may use them."""

from __future__ import annotations

import math
from difflib import get_close_matches

from scriptdbg_vm.engine.actions import MASK_BITS, Action, Actions, Moment
from scriptdbg_vm.engine.declaring import add_field
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.project.settings import DEFAULT_DEADZONE, ActionSetting
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import OBJECT, REF_COUNTED
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object, RefCounted
from scriptdbg_vm.values.containers import Array
from scriptdbg_vm.values.conversion import new_array
from scriptdbg_vm.values.errors import LoggedError
from scriptdbg_vm.values.geometry import Vector2
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.numbers import float32
from scriptdbg_vm.values.types import STRING_NAME

_UNKNOWN = Action(0, 0.0, ())


class _Singleton(Object):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.engine = engine_of(machine)
        self.actions = self.engine.actions

    def is_news(self, moment: Moment) -> bool:
        return self.actions.is_news(moment, self.engine.in_physics_frame)


class InputEventKey(RefCounted):
    keycode = 0
    physical_keycode = 0


def _no_such_action(actions: Actions, name: str) -> str:
    close = get_close_matches(name[:100], actions.names(), n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    return f'The InputMap action "{name}" doesn\'t exist.{hint}'


def _required(actions: Actions, name: str) -> str:
    if actions.find(name) is None:
        raise LoggedError(_no_such_action(actions, name))
    return name


def _read(context: Context, it: _Singleton, name: str) -> Action:
    """One that is unknown is logged, and reads as if it had never been touched."""
    action = it.actions.find(name)
    if action is None:
        context.log("error", _no_such_action(it.actions, name))
    elif action.bit >= MASK_BITS and not context.is_aside and it.actions.is_first_complaint(name):
        context.log(
            "error",
            f'No key can press the action "{name}": only the first {MASK_BITS} actions get keys, '
            f"and it is number {action.bit + 1}. Move it up in project.godot.",
        )
    return action or _UNKNOWN


INPUT = NativeClass("Input", OBJECT, _Singleton, singleton=True, replaceable=True)

_ACTION = "action: StringName, exact_match: bool = false"


@INPUT.methods.define(f"is_action_pressed({_ACTION}) -> bool", context=True)
def _is_pressed(context: Context, it: _Singleton, name: str, _: bool) -> bool:
    return _read(context, it, name).is_held


@INPUT.methods.define(f"is_action_just_pressed({_ACTION}) -> bool", context=True)
def _is_just_pressed(context: Context, it: _Singleton, name: str, _: bool) -> bool:
    return it.is_news(_read(context, it, name).pressed)


@INPUT.methods.define(f"is_action_just_released({_ACTION}) -> bool", context=True)
def _is_just_released(context: Context, it: _Singleton, name: str, _: bool) -> bool:
    return it.is_news(_read(context, it, name).released)


@INPUT.methods.define(f"get_action_strength({_ACTION}) -> float", context=True)
@INPUT.methods.define(f"get_action_raw_strength({_ACTION}) -> float", context=True)
def _strength(context: Context, it: _Singleton, name: str, _: bool) -> float:
    return _read(context, it, name).strength


@INPUT.methods.define(
    "get_axis(negative_action: StringName, positive_action: StringName) -> float", context=True
)
def _axis(context: Context, it: _Singleton, negative: str, positive: str) -> float:
    return float32(_read(context, it, positive).strength - _read(context, it, negative).strength)


@INPUT.methods.define(
    "get_vector(negative_x: StringName, positive_x: StringName, negative_y: StringName, "
    "positive_y: StringName, deadzone: float = -1.0) -> Vector2",
    context=True,
)
def _vector(
    context: Context, it: _Singleton, left: str, right: str, up: str, down: str, deadzone: float
) -> Vector2:
    sides = [_read(context, it, name) for name in (left, right, up, down)]
    x, y = sides[1].strength - sides[0].strength, sides[3].strength - sides[2].strength
    if not deadzone >= 0:
        deadzone = sum(side.deadzone for side in sides) / len(sides)
    length = math.hypot(x, y)
    if length <= max(deadzone, 0.0):
        return Vector2()
    wanted = 1.0 if length >= 1 else (length - deadzone) / (1 - deadzone)
    return Vector2(x * wanted / length, y * wanted / length)


@INPUT.methods.define("action_press(action: StringName, strength: float = 1.0) -> void")
def _press(it: _Singleton, name: str, strength: float) -> None:
    strength = float32(max(0.0, min(strength, 1.0)))
    it.actions.press(_required(it.actions, name), strength, it.engine.frame)


@INPUT.methods.define("action_release(action: StringName) -> void")
def _release(it: _Singleton, name: str) -> None:
    it.actions.press(_required(it.actions, name), None, it.engine.frame)


INPUT_EVENT_KEY = NativeClass("InputEventKey", REF_COUNTED, InputEventKey, replaceable=True)
add_field(INPUT_EVENT_KEY, "keycode: int")
add_field(INPUT_EVENT_KEY, "physical_keycode: int")

INPUT_MAP = NativeClass("InputMap", OBJECT, _Singleton, singleton=True, replaceable=True)
INPUT_MAP.methods.add(
    "has_action(action: StringName) -> bool", lambda it, name: it.actions.find(name) is not None
)
INPUT_MAP.methods.add(
    f"add_action(action: StringName, deadzone: float = {DEFAULT_DEADZONE}) -> void",
    lambda it, name, deadzone: it.actions.add(ActionSetting(str(name), deadzone, ())),
)
INPUT_MAP.methods.add(
    "action_erase_events(action: StringName) -> void",
    lambda it, name: it.actions.bind(_required(it.actions, name), None),
)


@INPUT_MAP.methods.define("get_actions() -> Array[StringName]")
def _names(it: _Singleton) -> Array:
    return new_array([*map(StringName, it.actions.names())], STRING_NAME)


@INPUT_MAP.methods.define("action_add_event(action: StringName, event: Object) -> void")
def _add_event(it: _Singleton, name: str, event: Object | None) -> None:
    if event is None:
        raise LoggedError('"action_add_event" needs an event, but got null.')
    name = _required(it.actions, name)
    if isinstance(event, InputEventKey):  # Any other is a stub's, and can never come.
        it.actions.bind(name, event.keycode or event.physical_keycode)
