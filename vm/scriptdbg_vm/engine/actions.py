"""The input actions, and which of them are held.

Keys reach a program as one mask a frame, with a bit for each of its first 16 actions. What a script
presses itself takes effect at once and needs no bit, since it follows from the script.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from scriptdbg_vm.library.keys import BROWSER_NAMES, KEY_CODES
from scriptdbg_vm.project.settings import ActionSetting
from scriptdbg_vm.values.errors import LoggedError

MASK_BITS = 16

_BUILT_IN_DEADZONE = 0.5
_BUILT_IN_KEYS = {
    "ui_left": ("KEY_LEFT",),
    "ui_right": ("KEY_RIGHT",),
    "ui_up": ("KEY_UP",),
    "ui_down": ("KEY_DOWN",),
    "ui_accept": ("KEY_ENTER", "KEY_KP_ENTER", "KEY_SPACE"),
    "ui_cancel": ("KEY_ESCAPE",),
}


class Moment(NamedTuple):
    """The frames, counted from 1, in whose two steps a change is news."""

    physics: int
    process: int


_NEVER = Moment(-1, -1)


class Action(NamedTuple):
    """Replaced whole, so that any thread can read one with no lock."""

    bit: int
    """Its place among the actions, which may be beyond the mask."""
    deadzone: float
    key_codes: tuple[int, ...]
    is_key_down: bool = False
    script_strength: float | None = None
    pressed: Moment = _NEVER
    released: Moment = _NEVER

    @property
    def is_held(self) -> bool:
        return self.is_key_down or self.script_strength is not None

    @property
    def strength(self) -> float:
        return 1.0 if self.is_key_down else self.script_strength or 0.0


class Actions:
    def __init__(self, settings: Iterable[ActionSetting]) -> None:
        self._lock = threading.Lock()  # Held for every change.
        self._actions: dict[str, Action] = {}
        self._complained_of: set[str] = set()
        self._mask = 0
        self._frames_begun = 0
        built_in = {
            name: ActionSetting(name, _BUILT_IN_DEADZONE, tuple(KEY_CODES[key] for key in keys))
            for name, keys in _BUILT_IN_KEYS.items()
        }
        own = {each.name: each for each in settings}
        # Where bits are short, the project's own actions get them.
        room = max(0, MASK_BITS - len(own.keys() - built_in.keys()))
        for each in (dict(islice(built_in.items(), room)) | own | (built_in | own)).values():
            self.add(each)

    def names(self) -> list[str]:
        return list(self._actions.copy())

    def find(self, name: str) -> Action | None:
        return self._actions.get(name)

    def bindings(self) -> list[tuple[str, tuple[str, ...]]]:
        """Each bit's action, with its keys as a browser names them."""
        return [
            (name, tuple(key for code in action.key_codes for key in BROWSER_NAMES.get(code, ())))
            for name, action in islice(self._actions.copy().items(), MASK_BITS)
        ]

    def add(self, setting: ActionSetting) -> None:
        with self._lock:
            if setting.name in self._actions:
                raise LoggedError(f'The InputMap already has the action "{setting.name}".')
            action = Action(len(self._actions), setting.deadzone, setting.key_codes)
            self._actions[setting.name] = action

    def bind(self, name: str, key_code: int | None) -> None:
        """Give an action another key, or with None take all of its keys away."""
        with self._lock:
            action = self._actions[name]
            codes = () if key_code is None else dict.fromkeys((*action.key_codes, key_code))
            self._actions[name] = action._replace(key_codes=tuple(codes))

    def is_first_complaint(self, name: str) -> bool:
        with self._lock:
            is_first = name not in self._complained_of
            self._complained_of.add(name)
        return is_first

    def latch(self, mask: int, frames_ended: int) -> None:
        """Main calls this as a frame begins."""
        frame = self._frames_begun = frames_ended + 1
        changed, self._mask = mask ^ self._mask, mask
        if changed:
            with self._lock:
                for name, action in [*islice(self._actions.items(), MASK_BITS)]:
                    if changed >> action.bit & 1:
                        after = action._replace(is_key_down=bool(mask >> action.bit & 1))
                        self._change(name, after, Moment(frame, frame))

    def press(self, name: str, strength: float | None, frames_ended: int) -> None:
        """For a script. None lets the action go, even if its key is down."""
        with self._lock:
            after = self._actions[name]._replace(script_strength=strength)
            if strength is None:
                after = after._replace(is_key_down=False)
            # As in Godot, a physics step that has begun is too late for it.
            self._change(name, after, Moment(self._frames_begun + 1, frames_ended + 1))

    def is_news(self, moment: Moment, in_physics: bool) -> bool:
        if in_physics:
            return moment.physics == self._frames_begun
        return moment.process >= self._frames_begun

    def _change(self, name: str, after: Action, now: Moment) -> None:
        if after.is_held != self._actions[name].is_held:
            after = after._replace(pressed=now) if after.is_held else after._replace(released=now)
        self._actions[name] = after
