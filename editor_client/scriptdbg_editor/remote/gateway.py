"""Makes a target that has no port look like one that has.

While it is present it has a loopback port and a record, and each connection to that port is
spliced onto a new connection to the target. Only one whose hello has the token gets so far, so
strangers cost the target nothing. The splice knows no frames and keeps no queue: a client that
stops reading holds the target's writer up.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import NamedTuple

import trio

from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.remote.roster import enrolled
from scriptdbg_editor.remote.strangers import Strangers
from scriptdbg_editor.tasks import Changes, in_background
from scriptdbg_editor.text import safe
from scriptdbg_protocol import admission, replies
from scriptdbg_protocol.address import LOOPBACK, Address
from scriptdbg_protocol.errors import RemoteProtocolError
from scriptdbg_protocol.frames import Decoder, Frame
from scriptdbg_protocol.targets import TargetRecord, published

MAX_NAME = 200
REACH_SECONDS = 10.0
LINGER_SECONDS = 5.0
"""How long one direction may outlast the other."""
ACCEPT_RETRY_SECONDS = 0.1

GONE = (trio.BrokenResourceError, trio.ClosedResourceError)

OpenStream = Callable[[], Awaitable[trio.abc.Stream]]


class Identity(NamedTuple):
    """What goes into the record. All but `token` and `via` is the target's own word."""

    pid: int
    name: str
    token: str
    via: str
    host: str | None = None


@asynccontextmanager
async def relaying(
    identity: Identity, open_stream: OpenStream, *, linger: float = LINGER_SECONDS
) -> AsyncIterator[TargetRecord]:
    """Publish a target for the length of the block, or raise `ConnectError`.

    `open_stream` gives a new connection to it, which is then ours to close, or raises
    `ConnectError`. If the block ends in the ordinary way, clients have `linger` seconds to read
    what is on its way.
    """
    with ExitStack() as publication:
        try:
            (listener,) = await trio.open_tcp_listeners(0, host=LOOPBACK)
            publication.enter_context(listener.socket)
            record = TargetRecord(
                pid=identity.pid,
                name=safe(identity.name[:MAX_NAME]),
                address=str(Address(*listener.socket.getsockname())),
                token=identity.token,
                via=identity.via,
                host=identity.host and safe(identity.host[:MAX_NAME]),
            )
            publication.enter_context(published(record))
            publication.enter_context(enrolled(record))
        except OSError as error:
            raise ConnectError(f"cannot offer the target to clients: {error}") from None
        relay = _Relay(open_stream, identity.token)
        async with in_background() as splices:
            async with in_background(lambda: accept_forever(listener, splices, relay.serve)):
                yield record
            publication.close()
            with trio.move_on_after(linger):
                await relay.changes.until(lambda: not relay.clients)


async def accept_forever(
    listener: trio.SocketListener,
    nursery: trio.Nursery,
    serve: Callable[[trio.SocketStream], Awaitable[None]],
) -> None:
    while True:
        try:
            nursery.start_soon(serve, await listener.accept())
        except OSError:  # Out of descriptors, most likely, which may pass.
            await trio.sleep(ACCEPT_RETRY_SECONDS)


class _Relay:
    def __init__(self, open_stream: OpenStream, token: str) -> None:
        self.clients = 0
        self.changes = Changes()
        self._open_stream = open_stream
        self._token = token
        self._strangers = Strangers()

    async def serve(self, client: trio.SocketStream) -> None:
        with client.socket, suppress(*GONE):
            if heard := await self._admit(client):
                self.clients += 1
                try:
                    await self._join(client, heard)
                finally:
                    self.clients -= 1
                    self.changes.announce()

    async def _admit(self, client: trio.SocketStream) -> bytes | None:
        """All that it has sent, if that begins with a hello that has the token."""
        is_refused, began = False, trio.current_time()
        with self._strangers.tolerating() as stay:
            try:
                first, heard = await _first_frame(client)
                if not (refusal := admission.refusal_of(first, self._token)):
                    return heard
                answer = refusal.to_frame(re=_id_of(first))
            except RemoteProtocolError as error:
                answer = admission.unreadable(error).to_frame()
            is_refused = True
            await _turn_away(client, answer)
        if stay.cancelled_caught and not is_refused:
            is_late = trio.current_time() >= began + admission.HELLO_SECONDS
            why = admission.too_late() if is_late else admission.pushed_out(admission.MAX_STRANGERS)
            await client.send_all(why.to_frame().encode())
        return None

    async def _join(self, client: trio.SocketStream, heard: bytes) -> None:
        try:
            target = await self._reach_target()
        except ConnectError as error:
            with trio.move_on_after(LINGER_SECONDS):
                await _turn_away(client, replies.Error(code="busy", message=str(error)).to_frame())
            return
        try:
            await _splice(client, target, heard)
        finally:
            await trio.aclose_forcefully(target)

    async def _reach_target(self) -> trio.abc.Stream:
        with trio.move_on_after(REACH_SECONDS):
            return await self._open_stream()
        raise ConnectError(f"the target made no new connection within {REACH_SECONDS:g} s")


async def _first_frame(client: trio.SocketStream) -> tuple[Frame, bytes]:
    """With every byte that was read."""
    decoder, heard = Decoder(admission.MAX_HELLO_BYTES), bytearray()
    while (frame := decoder.next_frame()) is None:
        if not (data := await client.receive_some()):
            decoder.check_end()
            raise trio.BrokenResourceError
        decoder.feed(data)
        heard += data
    return frame, bytes(heard)


def _id_of(request: Frame) -> int | None:
    given = request.fields.get("id")
    return given if type(given) is int else None


async def _turn_away(client: trio.SocketStream, answer: Frame) -> None:
    await client.send_all(answer.encode())
    await client.send_eof()
    await _drain(client)


async def _drain(client: trio.SocketStream) -> None:
    """To close on unread bytes could lose the last that we sent."""
    async for _ in client:
        pass


async def _splice(client: trio.SocketStream, target: trio.abc.Stream, first: bytes) -> None:
    def end_within(seconds: float) -> None:
        scope = both.cancel_scope
        scope.deadline = min(scope.deadline, trio.current_time() + seconds)

    async def to_target() -> None:
        with suppress(*GONE):
            with suppress(*GONE):
                await target.send_all(first)
                async for data in client:
                    await target.send_all(data)
            await _drain(client)
        if isinstance(target, trio.abc.HalfCloseableStream):
            end_within(LINGER_SECONDS)
            with suppress(*GONE):
                await target.send_eof()
        else:
            end_within(0)

    async def to_client() -> None:
        with suppress(*GONE):
            async for data in target:
                await client.send_all(data)
        end_within(LINGER_SECONDS)
        with suppress(*GONE):
            await client.send_eof()

    async with trio.open_nursery() as both:
        both.start_soon(to_target)
        both.start_soon(to_client)
