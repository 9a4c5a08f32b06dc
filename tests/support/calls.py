"""The far side of a target's call, written from the manual and RFC 6455 alone."""

import base64
import hashlib
import hmac
import re
import socket
import struct

from tests.support.wire import HANG_SECONDS, Wire

TOKEN = "the-token"
TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10
both_schemes = ["", "ws://"]


def proof_of(token, nonce, pid, name, host, run):
    parts = [b"scriptdbg identity 1", nonce, *(str(it).encode() for it in (pid, name, host, run))]
    message = b"".join(struct.pack("<I", len(part)) + part for part in parts)
    return hmac.digest(token.encode(), message, "sha256")


class Desk:
    """A port that refuses calls until it is opened."""

    def __init__(self, scheme=""):
        self.scheme = scheme
        self.socket = socket.socket()
        self.socket.bind(("127.0.0.1", 0))
        self.socket.settimeout(HANG_SECONDS)
        self.port = self.socket.getsockname()[1]
        self.destination = f"{scheme}127.0.0.1:{self.port}"
        self._closables = [self.socket]

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for each in self._closables:
            each.close()

    def open(self):
        self.socket.listen()
        return self

    def accept(self):
        accepted = self.socket.accept()[0]
        accepted.settimeout(HANG_SECONDS)
        accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._closables.append(accepted)
        return accepted

    def answer(self):
        accepted = self.accept()
        self._closables.append(wire := Wire(WebSocketServer(accepted) if self.scheme else accepted))
        return wire


class WebSocketServer:
    """Enough of a socket, and of its reader, for a `Wire`."""

    def __init__(self, accepted):
        self.raw = accepted
        self.controls = []
        self._reader = accepted.makefile("rb")
        self._carried = bytearray()
        self.request = b"".join(iter(self._reader.readline, b"\r\n"))
        key = re.search(rb"(?i)sec-websocket-key: (\S+)", self.request)[1]
        digest = hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
        accepted.sendall(
            b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Accept: %b\r\n\r\n" % base64.b64encode(digest)
        )

    @staticmethod
    def packed(opcode, data, is_last=True):
        size = bytes([len(data)]) if len(data) < 126 else struct.pack(">BH", 126, len(data))
        return bytes([is_last << 7 | opcode]) + size + data

    def sendall(self, data):
        self.raw.sendall(self.packed(BINARY, data))

    def makefile(self, mode):
        return self

    def read(self, count):
        while len(self._carried) < count and (head := self._reader.read(2)):
            size = head[1] & 127
            if size >= 126:
                size = int.from_bytes(self._reader.read(2 if size == 126 else 8))
            mask = (self._reader.read(4) * (size // 4 + 1))[:size]
            data = (int.from_bytes(self._reader.read(size)) ^ int.from_bytes(mask)).to_bytes(size)
            if head[0] & 15 == BINARY:
                self._carried += data
            else:
                self.controls.append((head[0] & 15, data))
        data = bytes(self._carried[:count])
        del self._carried[:count]
        return data

    def close(self):
        self._reader.close()
        self.raw.close()
