"""The breakpoints or watchpoints that we set in a target which runs on without us."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import trio

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.errors import ClientError, RequestError
from scriptdbg_editor.model import Point, is_same_point
from scriptdbg_editor.session import Session
from scriptdbg_protocol.message import Request

_WITHDRAW_SECONDS = 1.0


class Leftovers:
    def __init__(self, removal: Callable[[int], Request[Any]]) -> None:
        self._removal = removal
        self._points: dict[int, Point] = {}

    def note(self, ours: Mapping[int, Point]) -> None:
        """As we leave. Those with a negative id were never in the target."""
        self._points = {number: each for number, each in ours.items() if number > 0}

    async def withdraw_from(self, client: Client) -> None:
        """If the target has other clients, it would keep them, and stop for nobody's reason."""
        with trio.move_on_after(_WITHDRAW_SECONDS, shield=True), suppress(ClientError):
            for number in list(self._points):
                await client.request(self._removal(number))
                del self._points[number]

    async def clear(self, session: Session, present: Mapping[int, Point]) -> None:
        """A connection that broke could not withdraw them, and they are about to be set again."""
        for number, old in self._points.items():
            if is_same_point(old, present.get(number)):
                with suppress(RequestError):
                    await session.ask(self._removal(number))
