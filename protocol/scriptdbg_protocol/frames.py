"""Bytes to frames and back.

A frame is a little-endian u32, with the channel in its top 8 bits and the payload's length in the
low 24, and then the payload: msgpack `[name, {field: value}]`.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import msgpack

from scriptdbg_protocol.errors import BadMessage, BrokenStream, LocalProtocolError
from scriptdbg_protocol.packing import pack

MAX_PAYLOAD = 8 * 1024 * 1024

_HEADER = struct.Struct("<I")
_LENGTH_BITS = 24


class Channel(IntEnum):
    MAIN = 0
    OTHER = 1
    DISCARDABLE = 2


@dataclass(frozen=True, slots=True)
class Frame:
    """One message as it travels, before its fields are checked."""

    channel: Channel
    name: str
    fields: dict[str, Any]

    def encode(self) -> bytes:
        try:
            payload = pack([self.name, self.fields])
        except (TypeError, ValueError, OverflowError) as error:
            raise LocalProtocolError(f"{self.name} cannot be encoded: {error}") from error
        if len(payload) > MAX_PAYLOAD:
            raise LocalProtocolError(
                f"{self.name} takes {len(payload)} bytes, and a frame holds at most {MAX_PAYLOAD}"
            )
        return _HEADER.pack(self.channel << _LENGTH_BITS | len(payload)) + payload


class Decoder:
    """Finds the frames in a stream of bytes, however it was cut up."""

    def __init__(self, max_payload: int = MAX_PAYLOAD) -> None:
        self.max_payload = max_payload
        self._buffer = bytearray()

    @property
    def buffered(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next_frame(self) -> Frame | None:
        """Take the next frame, or None until more bytes come. `BadMessage` skips one frame."""
        if len(self._buffer) < _HEADER.size:
            return None
        channel, length = divmod(_HEADER.unpack_from(self._buffer)[0], 1 << _LENGTH_BITS)
        if channel >= len(Channel):
            raise BrokenStream(f"garbled frame: there is no channel {channel}")
        if length > self.max_payload:
            raise BrokenStream(f"oversized frame: {length} bytes, at most {self.max_payload}")
        end = _HEADER.size + length
        if len(self._buffer) < end:
            return None
        payload = bytes(self._buffer[_HEADER.size : end])
        del self._buffer[:end]
        return _decode_payload(Channel(channel), payload)

    def check_end(self) -> None:
        """The stream has ended: complain if that was in the middle of a frame."""
        if self._buffer:
            raise BrokenStream(f"cut frame: the connection ended {len(self._buffer)} bytes into it")


def _decode_payload(channel: Channel, payload: bytes) -> Frame:
    try:
        content = msgpack.unpackb(payload, strict_map_key=False)
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        detail = str(error) or type(error).__name__
        raise BadMessage(f"garbled frame: the payload is not msgpack ({detail})") from error
    match content:
        case [str(name), dict(fields)]:
            return Frame(channel, name, fields)
    raise BadMessage("garbled frame: the payload is not [name, {field: value}]")
