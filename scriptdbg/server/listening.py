"""Opening a debugger to clients: its port, its token and its record."""

from __future__ import annotations

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import ExitStack

from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.server.hub import Hub
from scriptdbg.server.transport import Transport
from scriptdbg_protocol.address import LOOPBACK, Address
from scriptdbg_protocol.targets import TOKEN_VARIABLE, TargetRecord, published

_REACHED_AT = {"0.0.0.0": LOOPBACK, "::": "::1"}


class ListenError(OSError):
    """Its text names the cause."""


class Server:
    def __init__(
        self, debugger: Debugger, captures: Captures, name: str, address: Address, threads: bool
    ) -> None:
        """Take the port. Clients that connect are not answered before `start`."""
        self.debugger = debugger
        listener = _bind(address)
        host, port = listener.getsockname()[:2]
        self.record = TargetRecord(
            pid=os.getpid(),
            name=name,
            address=str(Address(_REACHED_AT.get(host, host), port)),
            token=os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(32),
        )
        self._hub = Hub(debugger, captures, name, self.record.token)
        self._transport = _transport(threads)(self._hub, listener)
        self._publication = ExitStack()
        self._is_started = False
        debugger.stop_serving = self.stop

    def start(self) -> None:
        """Raises `ListenError` if the record cannot be written; it is serving even then."""
        self._hub.begin()
        self._transport.start()
        self._is_started = True
        try:
            self._publication.enter_context(published(self.record))
        except OSError as error:
            raise ListenError(f"clients will not find this target by name: {error}") from error

    def stop(self, exit_code: int) -> None:
        self._publication.close()
        if self._is_started:
            self._hub.finish(exit_code)
            self._transport.stop()

    def abandon(self) -> None:
        """In the child of a fork: let go of what is the parent's, and take no lock."""
        self._publication.close()
        self._transport.abandon()
        self._hub.abandon()


def _bind(address: Address) -> socket.socket:
    host = address.host.encode() if address.host.isascii() else address.host  # Spares a codec.
    try:
        # The first result is not always one that clients try, as with `localhost`, so prefer IPv4.
        found = socket.getaddrinfo(host, address.port, type=socket.SOCK_STREAM)
        family, _, _, _, socket_address = min(found, key=lambda each: each[0] != socket.AF_INET)
        return socket.create_server(socket_address, family=family, backlog=128)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        cause = os.strerror(code) if code and code > 0 else str(error)
        raise ListenError(f"cannot listen on {address}: {cause}") from error


def _transport(threads: bool) -> Callable[[Hub, socket.socket], Transport]:
    if threads:
        from scriptdbg.server.trio_transport import TrioTransport

        return TrioTransport
    from scriptdbg.server.polled_transport import PolledTransport

    return PolledTransport
