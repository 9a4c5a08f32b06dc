"""The bytes of a mailbox's file: checksummed records, of which the first is a header."""

from __future__ import annotations

import struct
from binascii import crc32
from enum import IntEnum
from typing import NamedTuple

from scriptdbg_protocol.errors import BrokenStream

VERSION = 1
MAX_PAYLOAD = 64 * 1024
RUN_BYTES = 16
NOBODY = bytes(RUN_BYTES)

_CHECK = struct.Struct("<I")
_FIELDS = struct.Struct("<BQIII")
"""Kind, sequence, number, and the payload's length and checksum. These have a checksum of their
own, so that a spoiled length is not taken for a record that is still being written."""
_HEAD_BYTES = _CHECK.size + _FIELDS.size
_HEADER = struct.Struct(f"<{RUN_BYTES}s{RUN_BYTES}sI?")

MAX_RECORD = _HEAD_BYTES + MAX_PAYLOAD


class Kind(IntEnum):
    HEADER = 1
    BEAT = 2
    GOODBYE = 3
    OPEN = 4
    DATA = 5
    CREDIT = 6
    FINISH = 7
    CLOSE = 8


class Record(NamedTuple):
    kind: int
    sequence: int = 0
    number: int = 0
    """A connection's. A header has the version here, and a beat its count."""
    payload: bytes = b""

    def encode(self) -> bytes:
        payload = self.payload
        fields = _FIELDS.pack(self.kind, self.sequence, self.number, len(payload), crc32(payload))
        return _CHECK.pack(crc32(fields)) + fields + payload


GOODBYE = Record(Kind.GOODBYE).encode()


class OtherVersion(BrokenStream):
    """The file is sound, but of a format that we do not know."""


class Header(NamedTuple):
    run: bytes
    peer: bytes = NOBODY
    """The run of the other side that the file is written for."""
    lock_name: int = 0
    """That of the writer's lock on this file, or 0 if it has none."""
    wants_new_file: bool = False
    about: bytes = b""
    """What a target says of itself."""

    def to_record(self) -> Record:
        fixed = _HEADER.pack(self.run, self.peer, self.lock_name, self.wants_new_file)
        return Record(Kind.HEADER, number=VERSION, payload=fixed + self.about)

    @classmethod
    def from_record(cls, record: Record) -> Header:
        if record.kind == Kind.HEADER and record.number != VERSION:
            raise OtherVersion(
                f"the other side writes mailbox format {record.number}, not {VERSION}"
            )
        if record.kind != Kind.HEADER or len(record.payload) < _HEADER.size:
            raise BrokenStream("the file has no header")
        run, peer, lock_name, wants_new_file = _HEADER.unpack_from(record.payload)
        return cls(run, peer, lock_name, wants_new_file, record.payload[_HEADER.size :])


class Decoder:
    def __init__(self) -> None:
        self._buffer = bytearray()

    @property
    def is_within_record(self) -> bool:
        return bool(self._buffer)

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next_record(self) -> Record | None:
        """None until all of it has come. Nothing follows a `BrokenStream`."""
        buffer = self._buffer
        if len(buffer) < _HEAD_BYTES:
            return None
        fields = buffer[_CHECK.size : _HEAD_BYTES]
        kind, sequence, number, length, check = _FIELDS.unpack(fields)
        if crc32(fields) != _CHECK.unpack_from(buffer)[0] or length > MAX_PAYLOAD:
            raise BrokenStream("a record's head is spoiled")
        end = _HEAD_BYTES + length
        if len(buffer) < end:
            return None
        payload = bytes(buffer[_HEAD_BYTES:end])
        if crc32(payload) != check:
            raise BrokenStream("a record's payload is spoiled")
        del buffer[:end]
        return Record(kind, sequence, number, payload)
