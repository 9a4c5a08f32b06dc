"""TCP with no thread: main polls non-blocking sockets whenever the core would sleep or count.

trio cannot do this, since even as a guest of another loop it waits for I/O in a thread.
"""

from __future__ import annotations

import math
import selectors
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scriptdbg.core.parking import PollingParker
from scriptdbg.server.hub import Hub
from scriptdbg.server.session import Session
from scriptdbg.server.transport import FLUSH_SECONDS, LINGER_SECONDS, RECEIVE_BYTES, Transport

MAX_POLL_SECONDS = 3600.0


class _Connection:
    def __init__(self, sock: socket.socket, session: Session) -> None:
        self.socket = sock
        self.session = session
        self.unsent = b""
        self.is_reading = True
        self.is_writing = True
        self.close_at = math.inf

    def read(self) -> None:
        with self._trying():
            data = self.socket.recv(RECEIVE_BYTES)
            self.is_reading = bool(data)
            self.session.receive(data)

    def write(self) -> None:
        outbox = self.session.outbox
        if outbox.is_closed:
            self._close_within(0 if outbox.is_stalled else FLUSH_SECONDS)
        with self._trying():
            while self.is_writing and (data := self.unsent or outbox.take()):
                self.unsent = data
                self.unsent = data[self.socket.send(data) :]
            if outbox.is_closed and self.is_writing:
                self.is_writing = False
                self.socket.shutdown(socket.SHUT_WR)
                self._close_within(LINGER_SECONDS)

    def interests(self) -> int:
        """What to wait for. Nothing means that it is finished."""
        if time.monotonic() >= self.close_at:
            return 0
        return (selectors.EVENT_READ if self.is_reading else 0) | (
            selectors.EVENT_WRITE if self.unsent else 0
        )

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except BlockingIOError:
            pass
        except OSError:
            self._close_within(0)

    def _close_within(self, seconds: float) -> None:
        self.close_at = min(self.close_at, time.monotonic() + seconds)


class PolledTransport(Transport):
    def __init__(self, hub: Hub, listener: socket.socket) -> None:
        self._hub = hub
        self._listener = listener
        self._selector = selectors.DefaultSelector()
        self._connections: list[_Connection] = []
        hub.debugger.new_parker = lambda: PollingParker(self.poll)
        hub.debugger.may_start_threads = False

    def start(self) -> None:
        self._listener.setblocking(False)
        self._selector.register(self._listener, selectors.EVENT_READ)

    def stop(self) -> None:
        self._selector.unregister(self._listener)
        self._listener.close()
        while self._connections:
            self.poll(LINGER_SECONDS)
        self._selector.close()

    def abandon(self) -> None:
        self._selector.close()
        for each in (self._listener, *(each.socket for each in self._connections)):
            each.close()

    def poll(self, seconds: float | None) -> None:
        """Do the I/O that is ready, waiting at most this long for some. It may return early."""
        # What changed may be a job for the very thread that is polling, or may set it free.
        timeout = 0.0 if self._advance_and_send() else self._time_to_next_deadline()
        if seconds is not None:
            timeout = min(timeout, seconds)
        for key, ready in self._selector.select(timeout):
            if key.data is None:
                self._accept()
            elif ready & selectors.EVENT_READ:
                key.data.read()
        self._hub.debugger.run_timers()
        self._advance_and_send()

    def _time_to_next_deadline(self) -> float:
        with self._hub.debugger.lock:
            timer = self._hub.debugger.timers.next_deadline() or math.inf
        earliest = min([timer, *(connection.close_at for connection in self._connections)])
        return min(earliest - time.monotonic(), MAX_POLL_SECONDS)

    def _advance_and_send(self) -> bool:
        """Say whether a request was begun or a client left."""
        changed = False
        for connection in list(self._connections):
            changed |= connection.session.advance()
            connection.write()
            if interests := connection.interests():
                self._selector.modify(connection.socket, interests, connection)
            else:
                self._selector.unregister(connection.socket)
                self._connections.remove(connection)
                connection.socket.close()
                connection.session.close()
                changed = True
        return changed

    def _accept(self) -> None:
        with suppress(OSError):  # The peer has gone again, or we are out of descriptors.
            sock, _ = self._listener.accept()
            sock.setblocking(False)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection = _Connection(sock, self._hub.connect(lambda: None))
            self._connections.append(connection)
            self._selector.register(sock, selectors.EVENT_READ, connection)
