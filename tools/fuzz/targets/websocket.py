"""What comes to the side that waits for a target's WebSocket. No socket is opened."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg_protocol.address import Destination
from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.websocket import WebSocket
from tools.fuzz.target import Target, pieces

_DESTINATION = Destination.parse("ws://localhost:1/path")


def _check(data: bytes) -> str | None:
    waiter = WebSocket(_DESTINATION, is_caller=False)
    try:
        carried = b"".join(waiter.feed(piece) for piece in pieces(data) if piece)
    except BrokenStream as error:
        return str(error)
    assert waiter.is_open or not carried, "bytes got in with no handshake"
    waiter.end()
    return None


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    caller, waiter = (WebSocket(_DESTINATION, is_caller=each) for each in (True, False))
    waiter.feed(handshake := bytes(caller.unsent))
    caller.feed(bytes(waiter.unsent))
    caller.send(b"some bytes")
    caller.end()
    ping, text = b"\x89\x80mask", b"\x81\x80mask"
    from_a_page = handshake.removesuffix(b"\r\n") + b"Origin: null\r\n\r\n"
    seeds = [bytes(caller.unsent), handshake + ping + text, from_a_page]
    yield Target(_check, seeds, None, ["protocol/scriptdbg_protocol/websocket.py"])
