"""The numbered connections between one run of a target and one of a client, with no I/O.

Each record is kept until the peer acknowledges it, so a file can be written afresh at any time.
Two windows bound that. The peer acknowledges what it has read, whoever it is for, and gives a
connection credit only for what was consumed: so a stalled connection holds up no other.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.mailbox.records import MAX_PAYLOAD, Kind, Record

CONNECTION_WINDOW = 256 * 1024
SHARED_WINDOW = 512 * 1024
RESERVED_BYTES = 2 * 1024
"""Each connection may have a record of this size on its way, though others fill the window."""
MAX_CONNECTIONS = 192


def unheard() -> None:
    pass


class Connection:
    """Like a socket that never blocks. It raises `BlockingIOError`, and later calls `on_change`."""

    def __init__(self, pairing: Pairing, number: int) -> None:
        self.number = number
        self.on_change: Callable[[], None] = unheard
        self._pairing = pairing
        self._unread = bytearray()
        self._consumed = 0  # Since we last gave credit.
        self._credit = CONNECTION_WINDOW
        self._last_sent = 0
        self._has_all_come = False
        self._is_closed = False

    def receive(self, limit: int) -> bytes:
        """Gives nothing at the end."""
        if not (self._unread or self._has_all_come):
            raise BlockingIOError
        data = bytes(self._unread[:limit])
        del self._unread[:limit]
        self._consumed += len(data)
        if self._consumed >= CONNECTION_WINDOW // 4:
            consumed, self._consumed = self._consumed, 0
            self._post(Kind.CREDIT, consumed.to_bytes(4, "little"))
        return data

    def send(self, data: bytes | memoryview) -> int:
        """With no peer it goes nowhere. An error could keep its last bytes from being read."""
        if self._is_closed:
            return len(data)
        room = SHARED_WINDOW - self._pairing.unacknowledged_bytes
        if self._last_sent <= self._pairing.acknowledged:
            room = max(room, RESERVED_BYTES)
        size = min(len(data), self._credit, room, MAX_PAYLOAD)
        if size <= 0:
            raise BlockingIOError
        self._credit -= size
        self._post(Kind.DATA, bytes(data[:size]))
        self._last_sent = self._pairing.sent
        return size

    def end_sending(self) -> None:
        self._post(Kind.FINISH)

    def close(self) -> None:
        self._post(Kind.CLOSE)
        self.end(keeps_unread=False)

    def end(self, *, keeps_unread: bool) -> None:
        """Without telling the peer."""
        self._pairing.connections.pop(self.number, None)
        self._is_closed = self._has_all_come = True
        if not keeps_unread:
            self._unread.clear()
        self.on_change()

    def take(self, record: Record) -> None:
        match record.kind:
            case Kind.DATA if len(self._unread) + len(record.payload) > CONNECTION_WINDOW:
                raise BrokenStream("a connection was sent more than its credit")
            case Kind.DATA:
                self._unread += record.payload
            case Kind.CREDIT:
                self._credit += int.from_bytes(record.payload, "little")
            case Kind.FINISH | Kind.CLOSE:
                self._has_all_come = True
                self._is_closed |= record.kind == Kind.CLOSE
        self.on_change()

    def _post(self, kind: Kind, payload: bytes = b"") -> None:
        if not self._is_closed:
            self._pairing.post(kind, self.number, payload)
            self._pairing.on_posted()


class Pairing:
    def __init__(self, about: bytes, on_posted: Callable[[], None], *, accepts: bool) -> None:
        self.about = about
        """What the peer says of itself."""
        self.on_posted = on_posted
        self.connections: dict[int, Connection] = {}
        """Those that our side has not closed."""
        self.arrivals: deque[Connection] = deque()
        self.is_over = False
        self.sent = self.acknowledged = self.received = 0
        """Each is the sequence number of the last such record."""
        self.unacknowledged_bytes = 0
        self._unacknowledged: deque[bytes] = deque()
        self._accepts = accepts
        self._last_number = 0

    def open(self) -> Connection:
        """Raises `ConnectionError`."""
        if self.is_over:
            raise ConnectionResetError("the target has gone")
        if len(self.connections) >= MAX_CONNECTIONS:
            raise ConnectionRefusedError("the target has too many clients")
        if self.unacknowledged_bytes >= 2 * SHARED_WINDOW:
            raise ConnectionRefusedError("the target is not reading its mailbox")
        self._last_number = number = self._last_number + 1
        connection = self.connections[number] = Connection(self, number)
        self.post(Kind.OPEN, number)
        self.on_posted()
        return connection

    def post(self, kind: Kind, number: int, payload: bytes = b"") -> None:
        self.sent += 1
        self._unacknowledged.append(Record(kind, self.sent, number, payload).encode())
        self.unacknowledged_bytes += len(self._unacknowledged[-1])

    def records_after(self, sequence: int) -> bytes:
        """Those of them that are not acknowledged."""
        count = self.sent - max(sequence, self.acknowledged)
        return b"".join(self._unacknowledged[index] for index in range(-count, 0))

    def acknowledge(self, sequence: int) -> bool:
        """Say whether that was news."""
        if not self.acknowledged < sequence <= self.sent:
            return False
        for _ in range(sequence - self.acknowledged):
            self.unacknowledged_bytes -= len(self._unacknowledged.popleft())
        self.acknowledged = sequence
        for connection in self.connections.values():
            connection.on_change()
        return True

    def take(self, record: Record) -> bool:
        """Say whether it was new. Raises `BrokenStream` if one before it is missing."""
        if record.sequence <= self.received:
            return False
        if record.sequence > self.received + 1:
            raise BrokenStream("a record is missing")
        if connection := self.connections.get(record.number):
            connection.take(record)
        elif record.kind == Kind.OPEN:
            self._accept(record.number)
        self.received = record.sequence
        return True

    def end(self, *, keeps_unread: bool) -> None:
        self.is_over = True
        self.arrivals.clear()
        for connection in tuple(self.connections.values()):
            connection.end(keeps_unread=keeps_unread)

    def _accept(self, number: int) -> None:
        if self._accepts and len(self.connections) < MAX_CONNECTIONS:
            self.connections[number] = Connection(self, number)
            self.arrivals.append(self.connections[number])
        else:
            self.post(Kind.CLOSE, number)
