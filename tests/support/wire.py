"""A blocking client written from the protocol alone. It shares no code with the product, so the
tests that use it check the bytes on the wire."""

import itertools
import socket
import struct
import time

import msgpack

MAIN, OTHER, DISCARDABLE = 0, 1, 2
HANG_SECONDS = 30


class Message(dict):
    """A message's fields, which can be read as attributes."""

    def __init__(self, channel, kind, fields):
        super().__init__(fields)
        self.came_on, self.kind = channel, kind

    def __getattr__(self, field):
        try:
            return self[field]
        except KeyError:
            raise AttributeError(f"{self!r} has no {field}") from None

    def __repr__(self):
        return f"{self.kind}{dict(self)!r:.300}"

    def matches(self, kind, fields):
        return kind in (None, self.kind) and all(self.get(k) == v for k, v in fields.items())


class Closed(AssertionError):
    pass


def frame(channel, kind, fields):
    payload = msgpack.packb([kind, fields])
    return struct.pack("<I", channel << 24 | len(payload)) + payload


def until(attempt, describe=str):
    """Ask again until `attempt` gives something, for state that no event announces."""
    deadline = time.monotonic() + HANG_SECONDS
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"the state never came\n{describe()}"
        time.sleep(0.002)
    return result


class Wire:
    def __init__(self, address):
        """`address` may be a socket that is connected already."""
        self.socket = address
        if isinstance(address, str):
            host, _, port = address.rpartition(":")
            self.socket = socket.create_connection((host, int(port)), timeout=HANG_SECONDS)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.log = []
        """Everything received, in order."""
        self._unclaimed = []
        self._reader = self.socket.makefile("rb")
        self._ids = itertools.count(1)

    def close(self):
        self._reader.close()
        self.socket.close()

    def send(self, kind, /, channel=None, **fields):
        """Send a request, and give its id."""
        fields.setdefault("id", next(self._ids))
        if channel is None:
            channel = MAIN if ":" in kind else OTHER
        self.socket.sendall(frame(channel, kind, fields))
        return fields["id"]

    def receive(self):
        try:
            header = self._reader.read(4)
        except ConnectionResetError:
            header = b""
        except TimeoutError:
            raise AssertionError(f"nothing more came after {self.log[-12:]}") from None
        if not header:
            raise Closed(f"the connection closed after {self.log[-12:]}")
        channel, length = divmod(struct.unpack("<I", header)[0], 1 << 24)
        message = Message(channel, *msgpack.unpackb(self._reader.read(length)))
        self.log.append(message)
        self._unclaimed.append(message)
        return message

    def expect(self, kind=None, /, **fields):
        """The oldest message that matches and has not been expected before."""
        for index, message in enumerate(self._unclaimed):
            if message.matches(kind, fields):
                return self._unclaimed.pop(index)
        while not self.receive().matches(kind, fields):
            pass
        return self._unclaimed.pop()

    def forget(self, *kinds):
        """Do not offer to `expect` the messages of these kinds that have come so far."""
        self._unclaimed = [each for each in self._unclaimed if each.kind not in kinds]

    def reply(self, kind, /, **fields):
        return self.expect(re=self.send(kind, **fields))

    def ask(self, kind, /, **fields):
        reply = self.reply(kind, **fields)
        assert reply.kind != "error", reply
        return reply

    def refusal(self, kind, /, **fields):
        reply = self.reply(kind, **fields)
        assert reply.kind == "error", reply
        return reply

    def heard(self, kind, /, **fields):
        return [message for message in self.log if message.matches(kind, fields)]

    def read_to_end(self):
        try:
            while True:
                self.receive()
        except Closed:
            return self.log
