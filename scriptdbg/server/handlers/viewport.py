"""The viewport capture."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scriptdbg.captures.viewport import Picture, Viewport, WorldState
from scriptdbg.core.errors import BadRequest, Cancelled
from scriptdbg.core.leash import Leash
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, admits, handles
from scriptdbg.server.outbox import Outbox
from scriptdbg_protocol import events, replies, requests, structs
from scriptdbg_protocol.frames import Channel

MAX_MASK = 0xFFFF


class _Screen:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox

    def show(self, frame: int, picture: Picture, lit: int | None) -> None:
        drawn = events.ViewportDrawn(**_list_fields(frame, picture), lit=lit)
        self._outbox.send_latest(drawn.to_frame(Channel.DISCARDABLE))

    def tell(self, state: WorldState) -> None:
        actions = (
            structs.InputAction(name=name.encode(errors="replace").decode(), keys=keys)
            for name, keys in state.actions
        )
        news = events.ViewportState(
            actions=tuple(actions), frozen=state.frozen_at is not None, frame=state.frozen_at
        )
        self._outbox.send(news.to_frame())


def _list_fields(frame: int, picture: Picture) -> dict[str, Any]:
    return {"frame": frame, **picture._asdict()}


def _viewport(exchange: Exchange) -> Viewport:
    viewport = exchange.session.hub.captures.viewport
    if viewport is None:
        raise BadRequest("this program has no viewport, as it is not GDScript; mods have none")
    return viewport


@admits(requests.RequestDrawList)
@admits(requests.Highlight)
@admits(requests.SetInput)
@admits(requests.FreezeWorld)
@admits(requests.AdvanceWorld)
def _admit(request: object, exchange: Exchange) -> None:
    """The main of a program with no viewport may never come to say so."""
    _viewport(exchange)


@contextmanager
def _changing(exchange: Exchange) -> Iterator[Viewport]:
    """A client may go while main is on its way here, and must leave nothing held."""
    viewport = _viewport(exchange)
    with exchange.debugger.lock:
        if exchange.session.outbox.is_closed:
            raise Cancelled("the client has gone")
        yield viewport


@handles(Served.AT_ONCE, requests.WatchViewport)
def _watch(request: requests.WatchViewport, exchange: Exchange) -> None:
    """It does not wait for main, which in a program with no viewport may never serve a capture."""
    session = exchange.session
    if viewport := session.hub.captures.viewport:
        viewport.watch(session, _Screen(session.outbox) if request.enabled else None)


@handles(Served.BY_MAIN, requests.RequestDrawList)
def _draw_list(
    request: requests.RequestDrawList, exchange: Exchange, leash: Leash
) -> replies.ViewportDrawList:
    source = _viewport(exchange).source
    return replies.ViewportDrawList(**_list_fields(source.frame(), source.compose()))


@handles(Served.BY_MAIN, requests.Highlight)
def _highlight(
    request: requests.Highlight, exchange: Exchange, leash: Leash
) -> replies.Highlighted | None:
    viewport, node_id = _viewport(exchange), request.node_id
    match request.node_id, request.x, request.y:
        case _, None, None:
            pass
        case None, float(x), float(y) if math.isfinite(x) and math.isfinite(y):
            node_id = viewport.node_at(x, y)
        case _:
            raise BadRequest("give a node_id, or a finite x and y, or nothing")
    is_gone = node_id is not None and not viewport.source.has_node(node_id)
    with _changing(exchange):
        viewport.highlight(exchange.session, None if is_gone else node_id)
    if is_gone:
        raise BadRequest(f"there is no node {node_id}; it may have been freed")
    return None if exchange.id is None else replies.Highlighted(node_id=node_id)


@handles(Served.BY_MAIN, requests.SetInput)
def _input(request: requests.SetInput, exchange: Exchange, leash: Leash) -> None:
    if not 0 <= request.mask <= MAX_MASK:
        raise BadRequest(f"a mask has 16 bits, so it is from 0 to {MAX_MASK}, not {request.mask}")
    with _changing(exchange) as viewport:
        viewport.hold(exchange.session, request.mask)


@handles(Served.BY_MAIN, requests.FreezeWorld)
def _freeze(request: requests.FreezeWorld, exchange: Exchange, leash: Leash) -> None:
    with _changing(exchange) as viewport:
        if request.frozen:
            viewport.freeze()
        else:
            viewport.thaw()


@handles(Served.BY_MAIN, requests.AdvanceWorld)
def _advance(request: requests.AdvanceWorld, exchange: Exchange, leash: Leash) -> None:
    if request.frames < 1:
        raise BadRequest(f"the world can advance by 1 frame or more, not {request.frames}")
    with _changing(exchange) as viewport:
        viewport.advance(request.frames)
