"""The viewport: who watches the picture, which keys they hold, and whether frames may run.

Only main composes a picture, as a capture of its own. It does so at the end of each frame, and
shortly after anything else that may have changed it: a stop, a client's script or a new highlight.
With no watcher it composes nothing.
"""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.jobs import CaptureQueue, Job
from scriptdbg.core.leash import Leash
from scriptdbg.core.state import MAIN

REFRESH_SECONDS = 0.03
"""A refresh waits this long, so that a stop's reads go first and many causes share one."""

_LIGHT, _GLOW, _INK = 0xFFC83CFF, 0xFFC83C28, 0x1A1A1AFF
_CROSS_ARM = 6
_LABEL_SIZE, _LABEL_HEIGHT, _LABEL_PADDING, _LABEL_CHARACTERS = 12, 16, 4, 60
_ADVANCE = 0.6

Command = list[Any]
"""As docs/viewport.md describes it. None is changed once it is made."""


class Picture(NamedTuple):
    width: int
    height: int
    background: int
    commands: list[Command]
    omitted: int


class Outline(NamedTuple):
    name: str
    box: tuple[float, float, float, float]
    """Left, top, right and bottom. It is a point for a node that shows nothing."""


class Action(NamedTuple):
    name: str
    keys: tuple[str, ...]


class WorldState(NamedTuple):
    actions: Sequence[Action]
    frozen_at: int | None


class ViewportSource(ABC):
    """What the viewport needs from whoever draws. None of it runs script.

    Any thread may call `frame` and `actions`, and only main the rest. `outline` and `node_at` are
    about the picture that was last composed.
    """

    @abstractmethod
    def frame(self) -> int:
        """How many frames have ended."""

    @abstractmethod
    def actions(self) -> Sequence[Action]:
        """One for each bit of the mask."""

    @abstractmethod
    def has_picture(self) -> bool:
        """Whether the program has ever drawn, and its scene still stands."""

    @abstractmethod
    def compose(self) -> Picture:
        """Raises `BadRequest` while there is no scene."""

    @abstractmethod
    def has_node(self, node_id: int) -> bool: ...

    @abstractmethod
    def outline(self, node_id: int) -> Outline | None: ...

    @abstractmethod
    def node_at(self, x: float, y: float) -> int | None: ...


class Screen(Protocol):
    """Where a watcher's news goes. Neither method may block."""

    def show(self, frame: int, picture: Picture, lit: int | None) -> None: ...

    def tell(self, state: WorldState) -> None: ...


@dataclass(slots=True)
class _Watch:
    screen: Screen
    shown: tuple[Picture, int | None] | None = None
    told: WorldState | None = None


@dataclass(slots=True)
class _Client:
    """Any thread may replace `watch`. The rest is main's."""

    watch: _Watch | None = None
    lit: int | None = None
    held: int = 0
    pressed: int = 0
    """All that it has pressed since a frame last began, which may be up again by now."""


class Viewport:
    """The debugger's lock guards changes. Main reads with none, as fields are replaced whole."""

    def __init__(self, debugger: Debugger, source: ViewportSource) -> None:
        self.source = source
        self._debugger = debugger
        self._clients: dict[Hashable, _Client] = {}
        self._last_frame: int | None = None
        """Frames stop once this many have ended."""
        self._frozen_at: int | None = None
        """Where they last stopped. Watchers hear of an advance only when it is over."""
        self._refreshes = CaptureQueue()
        self._is_timer_set = False
        self._is_stale = False
        self._rested_at = 0.0
        """When the program has had as long as the last picture took."""
        self._has_failed = False
        debugger.jobs.on_script_run = self.refresh_soon

    # With the lock held.

    def watch(self, client: Hashable, screen: Screen | None) -> None:
        self._client(client).watch = None if screen is None else _Watch(screen)
        self._tell_state()
        self.refresh_soon()

    def highlight(self, client: Hashable, node_id: int | None) -> None:
        self._client(client).lit = node_id
        self.refresh_soon()

    def hold(self, client: Hashable, mask: int) -> None:
        record = self._client(client)
        record.pressed |= mask & ~record.held
        record.held = mask

    def leave(self, client: Hashable) -> None:
        self._clients = {key: each for key, each in self._clients.items() if key is not client}
        if not self._debugger.machine.attached:
            self.thaw()

    def freeze(self) -> None:
        self._last_frame = self.source.frame()
        self._tell_state()

    def advance(self, frames: int) -> None:
        """A frame that a stop has interrupted counts as the first."""
        self._last_frame = max(self._last_frame or 0, self.source.frame()) + frames

    def stay_frozen(self) -> None:
        """The run has gone to another frame."""
        if self._last_frame is not None:
            self.freeze()

    def thaw(self) -> None:
        self._last_frame = self._frozen_at = None
        self._tell_state()

    def refresh_soon(self) -> None:
        """The picture or the state may have changed, and no frame may come to show it."""
        if self._watches():
            self._is_stale = True
            if not self._is_timer_set:
                self._is_timer_set = True
                delay = max(REFRESH_SECONDS, self._rested_at - time.monotonic())
                self._debugger.timers.start(self, delay, self._ask_main_to_refresh)

    # On main, with no lock.

    def node_at(self, x: float, y: float) -> int | None:
        if not self.source.has_picture():
            return None
        if time.monotonic() >= self._rested_at:  # Else the last picture is slow to make, and new.
            self.source.compose()
        return self.source.node_at(x, y)

    def is_frozen(self) -> bool:
        last = self._last_frame
        return last is not None and self.source.frame() >= last

    def take_actions(self) -> int:
        """The mask for the frame that begins."""
        mask = 0
        for each in self._clients.values():
            mask |= each.held | each.pressed
            each.pressed = 0
        return mask

    def frame_ended(self, has_changed: bool = True) -> None:
        """A slow picture is made less often, so that it leaves the program half of the time."""
        if has_changed and time.monotonic() >= self._rested_at:
            self.refresh_now()
        elif self._watches():
            with self._debugger.lock:
                self._tell_state()
                if has_changed:
                    self.refresh_soon()

    def refresh_now(self) -> None:
        if self._watches():
            self._debugger.threads[MAIN].serve_captures(first=self._refresh_job())

    def _client(self, client: Hashable) -> _Client:
        if client not in self._clients:
            self._clients = {**self._clients, client: _Client()}
        return self._clients[client]

    def _watches(self) -> list[tuple[_Watch, int | None]]:
        return [(watch, each.lit) for each in self._clients.values() if (watch := each.watch)]

    def _ask_main_to_refresh(self) -> None:
        self._is_timer_set = False
        if self._is_stale and not self._refreshes.jobs:
            self._debugger.jobs.submit_capture(self._refresh_job(), self._refreshes)

    def _refresh_job(self) -> Job:
        return Job(self._refresh, self._report_failure, runs_script=False)

    def _refresh(self, leash: Leash) -> None:
        with self._debugger.lock:
            self._is_stale = False
            self._tell_state()
        watches, began = self._watches(), time.monotonic()
        if not (watches and self.source.has_picture()):
            return
        picture = self.source.compose()
        for watch, lit in watches:
            outline = None if lit is None else self.source.outline(lit)
            shown = (picture, None) if outline is None else (_lit_up(picture, outline), lit)
            if shown != watch.shown:
                watch.screen.show(self.source.frame(), *shown)
            watch.shown = shown  # Even if equal: its commands may be quicker to compare with.
        self._rested_at = 2 * time.monotonic() - began

    def _tell_state(self) -> None:
        if self.is_frozen():
            self._frozen_at = self.source.frame()
        state = WorldState(self.source.actions(), self._frozen_at)
        for watch, _ in self._watches():
            if state != watch.told:
                watch.told = state
                watch.screen.tell(state)

    def _report_failure(self, outcome: object) -> None:
        """Only the first, as it might come sixty times a second."""
        if isinstance(outcome, Exception) and not self._has_failed:
            self._has_failed = True
            if main := self._debugger.threads.get(MAIN):
                main.report("error", f"the viewport could not be shown: {outcome}")


def _lit_up(picture: Picture, outline: Outline) -> Picture:
    left, top, right, bottom = (round(each, 2) for each in outline.box)
    overlay: list[Command]
    if (left, top) == (right, bottom):
        overlay = [
            ["line", left - _CROSS_ARM, top, left + _CROSS_ARM, top, _LIGHT, 2],
            ["line", left, top - _CROSS_ARM, left, top + _CROSS_ARM, _LIGHT, 2],
        ]
        top -= _CROSS_ARM
    else:
        box = [left, top, round(right - left, 2), round(bottom - top, 2)]
        overlay = [["rect", *box, _GLOW, 0], ["rect", *box, _LIGHT, 2]]
    overlay += _label(picture, outline.name, left, top)
    return picture._replace(commands=picture.commands + overlay)


def _label(picture: Picture, name: str, left: float, top: float) -> list[Command]:
    """It stands on the outline, but stays in view even if the node does not."""
    text = "".join(each if each.isprintable() else " " for each in name[:_LABEL_CHARACTERS])
    width = round(len(text) * _LABEL_SIZE * _ADVANCE + 2 * _LABEL_PADDING, 2)
    x = max(0.0, min(left, picture.width - width))
    y = max(0.0, min(top, picture.height) - _LABEL_HEIGHT)
    return [
        ["rect", x, y, width, _LABEL_HEIGHT, _LIGHT, 0],
        ["text", x + _LABEL_PADDING, y + _LABEL_SIZE, text, _INK, _LABEL_SIZE],
    ]
