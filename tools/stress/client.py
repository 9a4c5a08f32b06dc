"""One connection, which may have a process of its own, and the ways in which it can go."""

from __future__ import annotations

import itertools
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from scriptdbg_protocol.frames import Channel, Decoder, Frame
from scriptdbg_protocol.message import is_capture
from tools.stress.failure import Failure
from tools.stress.subjects import Fields
from tools.stress.view import View

_RELAY = (sys.executable, "-I", "-S", str(Path(__file__).with_name("relay.py")))
_UNORDERED = ("take_readings", "complete_command")


class Client:
    def __init__(self, number: int, address: str, *, has_process: bool) -> None:
        self.number = number
        self.view = View()
        self.on_message: Callable[[str, Fields], None] = lambda name, fields: None
        self.is_stalled = False
        self.prompt: dict[int, str] = {}
        """Its unanswered requests that must be answered whatever the program does."""
        self.patient: dict[int, str] = {}
        """Those that wait for main."""
        self._ids = itertools.count(1)
        self._decoder = Decoder()
        self._process = None
        host, _, port = address.rpartition(":")
        if has_process:
            self._socket, theirs = socket.socketpair()
            with theirs:
                self._process = subprocess.Popen([*_RELAY, host, port], stdin=theirs.fileno())
        else:
            self._socket = socket.socket()
            # So that a stall soon backs up into the target.
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.connect((host, int(port)))

    @property
    def has_process(self) -> bool:
        return self._process is not None

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, name: str, fields: Fields) -> int:
        number = next(self._ids)
        (self.patient if is_capture(name) or name in _UNORDERED else self.prompt)[number] = name
        self._write(_encode(name, fields | {"id": number}))
        return number

    def send_part(self, name: str, fields: Fields, share: float) -> None:
        data = _encode(name, fields)
        self._write(data[: 1 + int(share * (len(data) - 1))])

    def read(self) -> Iterator[Frame]:
        try:
            data = self._socket.recv(1 << 18)
        except ConnectionError:
            data = b""
        if not data:
            raise Failure(f"dropped client: the target closed client {self.number}")
        self._decoder.feed(data)
        yield from iter(self._decoder.next_frame, None)

    def set_stalled(self, is_stalled: bool) -> None:
        self.is_stalled = is_stalled
        if self._process:
            self._process.send_signal(signal.SIGSTOP if is_stalled else signal.SIGCONT)

    def close(self, *, resets: bool = False) -> None:
        """A process is killed. A socket that `resets` sends RST, and not FIN."""
        if self._process:
            self._process.kill()
            self._process.wait()
        elif resets:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self._socket.close()

    def _write(self, data: bytes) -> None:
        with suppress(ConnectionError):  # Reading reports it.
            self._socket.sendall(data)


def _encode(name: str, fields: Fields) -> bytes:
    return Frame(Channel.MAIN if is_capture(name) else Channel.OTHER, name, fields).encode()
