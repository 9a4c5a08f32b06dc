"""The wire: frames, and the typed messages of both directions."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import msgpack

import scriptdbg_protocol
from scriptdbg_protocol import packing
from scriptdbg_protocol.errors import BadMessage, BrokenStream
from scriptdbg_protocol.frames import Channel, Decoder, Frame
from scriptdbg_protocol.message import Message, Request, TargetMessage
from tools.fuzz.structs import sample_of
from tools.fuzz.target import Target, pieces, shown
from tools.fuzz.trees import Trees

_DIRECTIONS: tuple[type[Message], ...] = (Request, TargetMessage)
_HEADER_BYTES = 4
_NOT_JSON = b"", msgpack.ExtType(1, b"x"), msgpack.Timestamp(1), {1: 2}, {b"id": 1}


def _decode(parts: Iterable[bytes]) -> Iterator[Frame | str]:
    decoder = Decoder()
    try:
        for part in parts:
            decoder.feed(part)
            while True:
                try:
                    if (frame := decoder.next_frame()) is None:
                        break
                    yield frame
                except BadMessage as error:
                    yield shown(error)
        decoder.check_end()
    except BrokenStream as error:
        yield shown(error)


def _read(frame: Frame) -> str | None:
    refusals = []
    for direction in _DIRECTIONS:
        try:
            message = direction.from_frame(frame)
        except BadMessage as error:
            refusals.append(shown(error))
            continue
        sent = message.to_frame(frame.channel)
        [again] = _decode([sent.encode()])
        assert isinstance(again, Frame), f"what was accepted cannot be sent on: {again}"
        assert direction.from_frame(again).to_frame(frame.channel).encode() == sent.encode()
        content = [sent.name, sent.fields]
        assert packing.pack_in_python(content) == packing.pack(content), "the packers differ"
    return "; ".join(refusals) if len(refusals) == len(_DIRECTIONS) else None


def _check(data: bytes) -> str | None:
    whole, split = [*_decode([data])], [*_decode(pieces(data))]
    outlines = [[getattr(each, "name", each) for each in found] for found in (whole, split)]
    assert outlines[0] == outlines[1], "where it is cut makes a difference"
    refusals = [_read(each) if isinstance(each, Frame) else each for each in whole]
    return next(filter(None, refusals), None)


def _framed(payload: bytes) -> bytes:
    return (Channel.OTHER << 24 | len(payload)).to_bytes(_HEADER_BYTES, "little") + payload


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    for module in pkgutil.iter_modules(scriptdbg_protocol.__path__):  # Each defines some messages.
        importlib.import_module(f"scriptdbg_protocol.{module.name}")
    kinds = (kind for direction in _DIRECTIONS for kind in direction.BY_NAME.values())
    contents = [[kind.NAME, sample_of(kind)] for kind in kinds]
    seeds = [_framed(msgpack.packb(each)) for each in contents]
    trees = Trees(contents, _NOT_JSON)

    def mutate(data: bytes, random: Random) -> bytes:
        try:
            content = msgpack.unpackb(data[_HEADER_BYTES:], strict_map_key=False)
            payload = msgpack.packb(trees.mutate(content, random), unicode_errors="surrogatepass")
        except (ValueError, TypeError, OverflowError, RecursionError):
            return data
        return _framed(payload) + (random.choice(seeds) if random.random() < 0.05 else b"")

    files = "frames", "schema", "message", "packing"
    covers = [f"protocol/scriptdbg_protocol/{each}.py" for each in files]
    yield Target(_check, seeds, mutate, covers)
