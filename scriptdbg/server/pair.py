"""A way in for clients in the target's own process: two bounded queues of bytes for each.

Nothing here takes a lock, so a thread that is parked, or that a fork left behind, holds up nobody.
Each field has one writer, who changes it first and rings afterwards.
"""

from __future__ import annotations

import errno
from collections import deque
from contextlib import suppress

from scriptdbg.server.links import RECEIVE_BYTES, Door, Link, Readiness

CAPACITY = 256 * 1024
"""Bytes that may wait unread, each way."""


class _Queue:
    def __init__(self) -> None:
        self.pieces: deque[bytes] = deque()
        self.sent = 0
        self.is_ended = False
        self.received = 0
        self.is_refused = False


class PairEnd(Link):
    """Both ends are alike. Any one thread may receive while another sends."""

    peer: PairEnd

    def __init__(self, incoming: _Queue, outgoing: _Queue) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    def receive(self) -> bytes:
        queue = self._incoming
        was_ended = queue.is_ended  # Before the look, or the last piece could be missed.
        if queue.is_refused or (was_ended and not queue.pieces):
            return b""
        if not queue.pieces:
            raise BlockingIOError
        data = bytearray()
        while queue.pieces and len(data) + len(queue.pieces[0]) <= RECEIVE_BYTES:
            data += queue.pieces.popleft()
        queue.received += len(data)
        self.peer.ring()
        return bytes(data)

    def send(self, data: memoryview) -> int:
        queue = self._outgoing
        if queue.is_refused or queue.is_ended:
            raise BrokenPipeError(errno.EPIPE, "the connection is closed")
        if not (room := CAPACITY - (queue.sent - queue.received)):
            raise BlockingIOError
        if piece := bytes(data[: min(room, RECEIVE_BYTES)]):
            queue.sent += len(piece)
            queue.pieces.append(piece)
            self.peer.ring()
        return len(piece)

    def end_sending(self) -> None:
        self._outgoing.is_ended = True
        self.peer.ring()

    def close(self) -> None:
        self._incoming.is_refused = True
        self.end_sending()

    def abandon(self) -> None:
        pass


class Pair(Door):
    def __init__(self) -> None:
        self._arrivals: deque[PairEnd] = deque()
        self._is_shut = False

    def connect(self) -> PairEnd:
        """Any thread may call it, even before the target serves. Gives the client's end, which is
        closed from the other side if the program has ended."""
        up, down = _Queue(), _Queue()
        clients, targets = PairEnd(down, up), PairEnd(up, down)
        clients.peer, targets.peer = targets, clients
        self._arrivals.append(targets)
        if self._is_shut:
            self.shut()
        self.ring()
        return clients

    def admit(self) -> Link | None:
        return None if self._is_shut else self._next()

    def readiness(self) -> Readiness:
        return Readiness()

    def shut(self) -> None:
        self._is_shut = True
        while end := self._next():
            end.close()

    def abandon(self) -> None:
        pass

    def _next(self) -> PairEnd | None:
        with suppress(IndexError):
            return self._arrivals.popleft()
        return None
