"""What the game draws, the keys that go back to it, and the world's clock."""

from __future__ import annotations

import base64
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.features.picture import to_png
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command
from scriptdbg_protocol import events, requests, structs
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event, Request

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_PATIENCE_SECONDS = 5.0
_NOTHING_LIT = requests.Highlight()


class Viewport(Panel):
    """Its requests wait for main, which may be native for good. So each kind has one under way at
    most, and the next says whatever is wanted by then."""

    NAME = "viewport"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._drawn: events.ViewportDrawn | None = None
        self._state: events.ViewportState | None = None
        self._highlight = _NOTHING_LIT
        self._held = 0
        self._tapped = 0
        """Pressed since the mask was last sent, even if let go since."""

    def view(self) -> View:
        state = self._state
        fields = {
            "drawn": self._drawn and vars(self._drawn),
            "live": state is not None,
            "frozen": bool(state and state.frozen),
            "replaying": self.bench.tape.is_replaying,
            "frame": state and state.frame,
            "keys": [key for each in state.actions for key in each.keys] if state else [],
        }
        return View(fields)

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, events.ViewportDrawn):
            self._drawn = event
            self.bench.changed(self)
        elif isinstance(event, events.ViewportState):
            self._state = event

    async def greet(self, session: Session) -> None:
        if not self.bench.link.is_ours:  # Our own program's last picture keeps the panel's place.
            self._drawn = None

    def part(self) -> None:
        self._state = None
        self.let_go()

    def let_go(self) -> None:
        self._held, self._tapped, self._highlight = 0, 0, _NOTHING_LIT

    async def follow(self, session: Session) -> None:
        wishes: list[Callable[[], Request[Any]]] = [
            lambda: requests.WatchViewport(enabled=bool(self.bench.pages)),
            lambda: requests.SetInput(mask=self._held | self._tapped),
            lambda: self._highlight,
        ]
        async with in_background(*(partial(self._keep_told, session, each) for each in wishes)):
            await trio.sleep_forever()

    @command
    async def hold(self, keys: list[str]) -> None:
        actions = self._state.actions if self._state else ()
        held = sum(1 << bit for bit, each in enumerate(actions) if set(each.keys) & set(keys))
        self._held, self._tapped = held, self._tapped | (held & ~self._held)

    @command
    async def light(self, node: int | None = None, x: int = -1, y: int = -1) -> None:
        """A node, or what is at a point, or nothing."""
        is_point = node is None and x >= 0
        self._highlight = (
            requests.Highlight(x=x, y=y) if is_point else requests.Highlight(node_id=node)
        )

    @command
    async def pick(self, x: int, y: int) -> None:
        self._highlight = requests.Highlight(x=x, y=y)
        if (node := (await self.bench.require_session().ask(self._highlight)).node_id) is not None:
            await self.bench.inspector.choose(node, reveal=True)

    @command
    async def freeze(self, frozen: bool) -> None:
        await self.bench.require_session().ask(requests.FreezeWorld(frozen=frozen))

    @command
    async def advance(self) -> None:
        await self.bench.require_session().ask(requests.AdvanceWorld())

    @command
    async def picture(self) -> Json:
        drawn: structs.DrawList | None = self._drawn
        if self.bench.session is not None:
            with trio.move_on_after(_PATIENCE_SECONDS):
                drawn = None
                drawn = await self.bench.session.ask(requests.RequestDrawList())
        if drawn is None:
            raise Refusal("there is no picture: main has not given one")
        data = await trio.to_thread.run_sync(to_png, drawn)
        return {"name": f"frame-{drawn.frame}.png", "png": base64.b64encode(data).decode()}

    async def _keep_told(self, session: Session, wish: Callable[[], Request[Any]]) -> None:
        """Send a request each time it differs from the last."""

        async def next_after(last: Request[Any]) -> Request[Any]:
            await self.bench.changes.until(lambda: wish() != last)
            return wish()

        request = wish()
        while True:
            if isinstance(request, requests.SetInput):
                self._tapped = 0
            with suppress(ClientError):
                await session.ask(request)
            request = await next_after(request)
