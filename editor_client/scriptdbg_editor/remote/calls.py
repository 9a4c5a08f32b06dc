"""Waiting on a port for targets that call. Each that proves it has the token is relayed."""

from __future__ import annotations

import math
import os
import secrets
import socket
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial

import trio

from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.remote.call import STRANGER_BYTES, Call
from scriptdbg_editor.remote.gateway import GONE, MAX_NAME, Identity, accept_forever, relaying
from scriptdbg_editor.remote.presence import Presence
from scriptdbg_editor.remote.strangers import Strangers
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.text import safe
from scriptdbg_protocol.address import Destination
from scriptdbg_protocol.calls import IDENTIFY, IDENTITY, Caller, Challenge, Refused
from scriptdbg_protocol.errors import BadMessage, RemoteProtocolError
from scriptdbg_protocol.frames import Channel, Decoder, Frame
from scriptdbg_protocol.targets import TOKEN_VARIABLE

MAX_COMPLAINTS = 16
FORGET_SECONDS = 60.0


async def serve_calls(
    address: str,
    token: str,
    on_news: Callable[[str], None],
    task_status: trio.TaskStatus[str] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Wait at `[ws://]HOST:PORT` until cancelled, or raise `ConnectError` if that cannot be.

    It starts with the address that targets must call. `on_news` is told why one cannot come in.
    """
    try:
        wanted = Destination.parse(address)
    except ValueError as error:
        raise ConnectError(str(error)) from None
    async with await _listen(wanted) as listener, in_background() as tasks:
        port = listener.socket.getsockname()[1]
        bound = wanted._replace(address=wanted.address._replace(port=port))
        switchboard = _Switchboard(bound, token, _Complaints(on_news), tasks)
        task_status.started(str(bound))
        await accept_forever(listener, tasks, switchboard.serve)


async def _listen(wanted: Destination) -> trio.SocketListener:
    try:
        found = await trio.socket.getaddrinfo(*wanted.address, type=socket.SOCK_STREAM)
        family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
        listening = socket.create_server(place, family=family, backlog=128)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        cause = os.strerror(code) if code and code > 0 else str(error)
        raise ConnectError(f"cannot listen on {wanted}: {cause}") from None
    return trio.SocketListener(trio.socket.from_stdlib_socket(listening))


class _Complaints:
    """A target that is turned away calls again and again, and strangers must not fill a screen."""

    def __init__(self, on_news: Callable[[str], None]) -> None:
        self._on_news = on_news
        self._last_seen: dict[Hashable, float] = {}

    def tell_once(self, text: str, run: str = "") -> None:
        now, key = trio.current_time(), (text, run)
        self._last_seen = {
            it: at for it, at in self._last_seen.items() if now - at < FORGET_SECONDS
        }
        if key not in self._last_seen:
            if len(self._last_seen) == MAX_COMPLAINTS:
                return
            self._on_news(safe(text))
        self._last_seen[key] = now


class _SpeaksHttp(RemoteProtocolError):
    pass


class _Switchboard:
    def __init__(
        self, bound: Destination, token: str, complaints: _Complaints, tasks: trio.Nursery
    ) -> None:
        self._bound = bound
        self._new_call = _kind_of_call(bound)
        self._token = token
        self._complaints = complaints
        self._tasks = tasks
        self._strangers = Strangers()
        self._present: dict[str, Presence] = {}

    async def serve(self, stream: trio.SocketStream) -> None:
        async with self._new_call(stream) as call:
            if caller := await self._as_stranger(call, stream):
                call.allowance = None
                presence = self._present.get(caller.run)
                if presence is None or presence.has_gone:
                    presence = self._present[caller.run] = Presence()
                    self._tasks.start_soon(self._relay, caller, presence)
                await presence.hold(call)

    async def _as_stranger(self, call: Call, stream: trio.SocketStream) -> Caller | None:
        with self._strangers.tolerating(), suppress(OSError, RemoteProtocolError, *GONE):
            return await self._vet(call, stream)
        return None

    async def _vet(self, call: Call, stream: trio.SocketStream) -> Caller | None:
        source, nonce = stream.socket.getpeername()[0], secrets.token_bytes(32)
        complain = self._complaints.tell_once
        advice = f"but this side waits at {self._bound}: write ws:// on both sides, or on neither"
        try:
            is_in_tune = await call.answer()
            caller = await _challenge(call if is_in_tune else Call(stream), nonce)
        except Refused as why:
            complain(f"a caller from {source} was refused: {why}")
            return None
        except _SpeaksHttp:
            if self._bound.path is None:
                complain(f"a caller from {source} speaks WebSocket or HTTP, {advice}")
            return None
        who = f"{caller.name[:MAX_NAME]} (pid {caller.pid} on {caller.host[:MAX_NAME]})"
        if not is_in_tune:
            complain(f"{who} calls from {source} by plain TCP, {advice}", caller.run)
        elif not caller.has_token(self._token, nonce):
            remedy = f"give both sides the same {TOKEN_VARIABLE}"
            complain(f"{who} calls from {source} with another token: {remedy}", caller.run)
        else:
            return caller
        return None

    async def _relay(self, caller: Caller, presence: Presence) -> None:
        identity = Identity(caller.pid, caller.name, self._token, self._bound.via, caller.host)
        try:
            # However slowly a client reads, it gets the last bytes.
            async with relaying(identity, presence.take, linger=math.inf):
                await presence.wait_until_gone()
        except ConnectError as error:
            self._complaints.tell_once(f"{caller.name[:MAX_NAME]} has called: {error}", caller.run)
            presence.dismiss()
        finally:
            if self._present.get(caller.run) is presence:
                del self._present[caller.run]


async def _challenge(call: Call, nonce: bytes) -> Caller:
    await call.send_all(Frame(Channel.OTHER, IDENTIFY, Challenge(nonce=nonce).to_wire()).encode())
    decoder, beginning = Decoder(STRANGER_BYTES), b""
    while (frame := decoder.next_frame()) is None:
        if not (data := await call.receive_some()):
            raise trio.BrokenResourceError
        if (beginning := (beginning + data)[:4]) == b"GET ":
            raise _SpeaksHttp
        decoder.feed(data)
    if frame.name != IDENTITY or decoder.buffered:
        raise BadMessage(f"the answer to {IDENTIFY} is {IDENTITY}, and nothing more")
    return Caller.from_wire(frame.fields, IDENTITY)


def _kind_of_call(bound: Destination) -> Callable[[trio.SocketStream], Call]:
    if bound.path is None:
        return Call
    from scriptdbg_editor.remote.websocket import WebSocketCall

    return partial(WebSocketCall, bound)
