"""The loop with no thread: main polls whenever the core would sleep or count.

trio cannot do this, since even as a guest of another loop it waits for I/O in a thread.
"""

from __future__ import annotations

import math
import selectors
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scriptdbg.core.parking import Parker, PollingParker
from scriptdbg.server.hub import Hub
from scriptdbg.server.links import Door, Link
from scriptdbg.server.session import Session
from scriptdbg.server.transport import FLUSH_SECONDS, LINGER_SECONDS, Transport

MAX_POLL_SECONDS = 3600.0

# These hold no descriptor and no state, so a link may close and its number come again at any time.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class _Connection:
    def __init__(self, link: Link, session: Session) -> None:
        self.link = link
        self.session = session
        self.unsent = memoryview(b"")
        self.is_reading = True
        self.is_writing = True
        self.close_at = math.inf
        session.hang_up = lambda: self._close_within(0)

    def read(self) -> bool:
        """Say whether anything came."""
        with self._trying():
            if self.is_reading:
                data = self.link.receive()
                self.is_reading = bool(data)
                self.session.receive(data)
                return True
        return False

    def write(self) -> None:
        outbox = self.session.outbox
        if was_closed := outbox.is_closed:  # Before taking, since closing adds a last frame.
            self._close_within(0 if outbox.is_stalled else FLUSH_SECONDS)
        with self._trying():
            while self.is_writing and (data := self.unsent or memoryview(outbox.take() or b"")):
                self.unsent = data
                self.unsent = data[self.link.send(data) :]
            if was_closed and self.is_writing:
                self.is_writing = False
                self.link.end_sending()
                self._close_within(LINGER_SECONDS)

    def is_finished(self) -> bool:
        return time.monotonic() >= self.close_at or not (self.is_reading or self.unsent)

    def interests(self) -> Iterator[tuple[int | None, int]]:
        if self.is_reading:
            yield self.link.readable, selectors.EVENT_READ
        if self.unsent:
            yield self.link.writable, selectors.EVENT_WRITE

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
    def __init__(self, hub: Hub, door: Door) -> None:
        self._hub = hub
        self._door = door
        self._connections: list[_Connection] = []
        self._is_started = False
        self._bell = Parker()
        self._is_rung = False
        door.ring = self._ring
        hub.debugger.new_parker = lambda: PollingParker(self.poll)
        hub.debugger.may_start_threads = False

    def start(self) -> None:
        self._is_started = True
        self._ring()  # A client may have come before.

    def stop(self) -> None:
        self._door.shut()
        while self._connections:
            self.poll(LINGER_SECONDS)
        self._door.close()

    def abandon(self) -> None:
        for abandon in (*(each.link.abandon for each in self._connections), self._door.abandon):
            with suppress(OSError):
                abandon()

    def poll(self, seconds: float | None) -> None:
        """Do the I/O that is ready, waiting at most this long for some. It may return early."""
        # What changed may be a job for the very thread that is polling, or may set it free.
        if not (self._advance_and_send() or self._is_rung or seconds == 0):
            self._wait(MAX_POLL_SECONDS if seconds is None else min(seconds, MAX_POLL_SECONDS))
        self._bell.forget_post()
        self._is_rung = False
        if self._is_started and (link := self._door.admit()):
            link.ring = self._ring
            session = self._hub.connect(lambda: None, self._door.token)
            self._connections.append(_Connection(link, session))
            self._ring()
        for connection in self._connections:
            if connection.read() and connection.link.readable is None:
                self._ring()  # There may be more.
        self._hub.debugger.run_timers()
        self._advance_and_send()

    def _ring(self) -> None:
        self._is_rung = True
        self._bell.post()

    def _wait(self, seconds: float) -> None:
        with self._hub.debugger.lock:
            deadlines = [self._hub.debugger.timers.next_deadline() or math.inf]
        deadlines += (each.close_at for each in self._connections)
        wanted = [interest for each in self._connections for interest in each.interests()]
        if self._is_started:
            readable, writable, deadline = self._door.readiness()
            wanted += (readable, selectors.EVENT_READ), (writable, selectors.EVENT_WRITE)
            deadlines.append(deadline)
        masks: dict[int, int] = {}
        for descriptor, mask in wanted:
            if descriptor is not None:
                masks[descriptor] = masks.get(descriptor, 0) | mask
        seconds = min(seconds, min(deadlines) - time.monotonic())
        if not masks:
            self._bell.sleep(seconds)
            return
        with _Selector() as selector:
            for descriptor, mask in masks.items():
                selector.register(descriptor, mask)
            selector.select(seconds)

    def _advance_and_send(self) -> bool:
        """Say whether a request was begun or a client left."""
        changed = False
        for connection in list(self._connections):
            changed |= connection.session.advance()
            connection.write()
            if connection.is_finished():
                self._connections.remove(connection)
                with suppress(OSError):
                    connection.link.close()
                self._hub.disconnect(connection.session)
                changed = True
        return changed
