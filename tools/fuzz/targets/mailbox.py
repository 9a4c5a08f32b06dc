"""The file that the other side of a mailbox writes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from random import Random

from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.mailbox.pairing import Pairing, unheard
from scriptdbg_protocol.mailbox.reader import Reader
from scriptdbg_protocol.mailbox.records import RUN_BYTES, Decoder, Header, Kind, Record
from tools.fuzz.target import Target, pieces, shown

_RECORDS = (
    Header(b"a" * RUN_BYTES, b"b" * RUN_BYTES, about=b"{}").to_record(),
    Record(Kind.OPEN, 1, 1),
    Record(Kind.DATA, 2, 1, b"some bytes"),
    Record(Kind.CREDIT, 3, 1, bytes(4)),
    Record(Kind.BEAT, 1, 1),
    Record(Kind.FINISH, 4, 1),
    Record(Kind.CLOSE, 5, 1),
)
_NUMBERS = 0, 1, 2, 3, 4, 5, 6, 7, 8, 255


def _mutate(data: bytes, random: Random) -> bytes:
    """With right checksums, which no change to bytes would find."""
    decoder, records = Decoder(), list[Record]()
    decoder.feed(data)
    with suppress(BrokenStream):
        records += iter(decoder.next_record, None)
    at = random.randint(0, len(records))
    model = list(random.choice(records[at : at + 1] or _RECORDS))
    field = random.randrange(len(model))
    model[field] = random.randbytes(random.randrange(50)) if field == 3 else random.choice(_NUMBERS)
    records[at : at + random.randrange(2)] = [Record._make(model)] * random.randrange(3)
    return b"".join(each.encode() for each in records)


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    scratch.chmod(0o700)
    path = scratch / "to-target"

    def check(data: bytes) -> str | None:
        pairing = Pairing(b"", unheard, accepts=True)

        def take(header: Header, record: Record) -> None:
            if record.kind == Kind.BEAT:
                pairing.acknowledge(record.sequence)
            else:
                pairing.take(record)
            for connection in pairing.connections.values():
                with suppress(BlockingIOError):
                    connection.send(connection.receive(100))

        reader = Reader(str(path), lambda header: None, take)
        with open(path, "wb", buffering=0) as file, closing(reader):
            os.chmod(path, 0o600)
            for piece in pieces(data):
                file.write(piece)
                reader.read(0, finishes_old_file=True)
            reader.stop_waiting()
            assert pairing.unacknowledged_bytes == len(pairing.records_after(0))
            return shown(reader.damage) if reader.damage else None

    parts = "records", "reader", "pairing"
    covers = [f"protocol/scriptdbg_protocol/mailbox/{each}.py" for each in parts]
    yield Target(check, [b"".join(each.encode() for each in _RECORDS)], _mutate, covers)
