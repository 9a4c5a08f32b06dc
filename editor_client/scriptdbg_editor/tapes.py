"""Taking a tape from a target, for every front."""

from __future__ import annotations

import os
from dataclasses import dataclass

from scriptdbg_editor import files
from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_protocol import tape_names, tapes

_MAX_BYTES = 256 << 20
_SOURCE_SUFFIXES = (".gd", ".py")


@dataclass(frozen=True)
class TapeFile:
    data: bytes
    frames: int
    inexact: tuple[str, ...]
    """Why a replay of it may differ."""


async def fetch_tape(session: Session) -> TapeFile:
    """The run so far. A target keeps one dump for each client, so these take turns."""
    async with session.dumping:
        first = await session.ask(tapes.DumpTape())
        if first.size > _MAX_BYTES:
            raise RequestError("bad_request", f"the tape is too large: {first.size:,} bytes")
        data = bytearray(first.data)
        while len(data) < first.size:
            part = await session.ask(tapes.DumpTape(offset=len(data)))
            if not part.data:
                raise RequestError("bad_request", "the target sent only a part of the tape")
            data += part.data
    return TapeFile(bytes(data), first.frames, first.inexact)


async def save_tape(session: Session, name: str) -> tuple[str, TapeFile]:
    """Write the run so far, whole or not at all, and over no other kind of file. Gives the full
    path too."""
    path = os.path.expanduser(name)
    if path.endswith(_SOURCE_SUFFIXES) or (os.path.isfile(path) and not tape_names.is_tape(path)):
        raise RequestError("bad_request", f"{name} is no tape; choose a name that ends in .tape")
    tape = await fetch_tape(session)
    return files.save(name, tape.data), tape
