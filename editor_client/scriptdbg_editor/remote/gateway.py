"""Makes a target that has no port look like one that has.

While it is present it has a loopback port and a record, and each connection to that port is
spliced onto a new connection to the target. The splice knows no frames and keeps no queue: the
target checks each client's token, and a client that stops reading holds the target's writer up.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import NamedTuple

import trio

from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.remote.roster import enrolled
from scriptdbg_editor.tasks import Changes, in_background
from scriptdbg_editor.text import safe
from scriptdbg_protocol import replies
from scriptdbg_protocol.address import LOOPBACK, Address
from scriptdbg_protocol.targets import TargetRecord, published

MAX_CONNECTIONS = 192
"""As many as a target has room for."""
MAX_NAME = 200
HELLO_SECONDS = 10.0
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
        relay = _Relay(open_stream)
        async with in_background() as splices:
            async with in_background(lambda: accept_forever(listener, splices, relay.serve)):
                yield record
            publication.close()
            with trio.move_on_after(linger):
                await relay.changes.until(lambda: not relay.connections)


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
    def __init__(self, open_stream: OpenStream) -> None:
        self.connections = 0
        self.changes = Changes()
        self._open_stream = open_stream

    async def serve(self, client: trio.SocketStream) -> None:
        self.connections += 1
        try:
            with client.socket, suppress(*GONE):
                if self.connections <= MAX_CONNECTIONS:
                    await self._join(client)
        finally:
            self.connections -= 1
            self.changes.announce()

    async def _join(self, client: trio.SocketStream) -> None:
        target = None
        with trio.move_on_after(HELLO_SECONDS):
            # The target hears nothing of a client that is silent, such as a scanner of ports.
            if first := await client.receive_some():
                try:
                    target = await self._open_stream()
                except ConnectError as error:
                    refusal = replies.Error(code="busy", message=str(error))
                    await client.send_all(refusal.to_frame().encode())
        if target is not None:
            try:
                await _splice(client, target, first)
            finally:
                await trio.aclose_forcefully(target)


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
            async for _ in client:  # To close on unread bytes could lose the target's last ones.
                pass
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
