"""The snapshots that were taken or opened, and which of them is shown."""

from __future__ import annotations

import os
import re
from collections.abc import AsyncIterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor import snapshots
from scriptdbg_editor.snapshots import Snapshot
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.panel import Json, Refusal, Reveal, Tab, Tally, View, command
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.snapshots import ReadingsProgress

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

MOST_KEPT = 20

_LONGEST_NAME = 200


@dataclass(frozen=True, eq=False)
class Kept:
    number: int
    snapshot: Snapshot
    file: str | None
    """The name of the one that it was opened from."""


@dataclass
class _Taking:
    frames: int
    done: int = 0
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)


class Snapshots(Tab):
    """They last as long as the editor, so that those of two runs can be compared."""

    NAME = "snapshots"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chosen: Kept | None = None
        self._other: Kept | None = None
        self._kept: list[Kept] = []
        """Newest first."""
        self._count = 0
        self._taking: _Taking | None = None
        self._reveal: Reveal | None = None

    @property
    def compared(self) -> Kept | None:
        """The one that the chosen one is compared with."""
        return None if self._other is self.chosen else self._other

    def view(self) -> View:
        taking = self._taking
        fields = {
            "live": self.bench.session is not None,
            "taking": taking and {"done": taking.done, "frames": taking.frames},
            "others": [self._row(each) for each in self._kept if each is not self.chosen],
            "compared": self.compared and self.compared.number,
            "most_bytes": snapshots.MAX_BYTES,
        }
        return View(fields, self._kept, self._row, self._reveal)

    def tally(self) -> Tally:
        return Tally(len(self._kept))

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, ReadingsProgress) and self._taking:
            self._taking.done = event.frames

    @command
    async def take(self, frames: str) -> None:
        session, count = self.bench.require_session(), _frames_meant(frames)
        if self._taking:
            raise Refusal("a snapshot is being taken")
        self._taking = _Taking(count)
        self.bench.changed(self)
        try:
            with self._taking.scope:
                self._add(await snapshots.take(session.client, count), None)
        finally:
            self._taking = None

    @command
    async def cancel(self) -> None:
        if self._taking:
            self._taking.scope.cancel()

    @command
    async def choose(self, number: int) -> None:
        """Choosing the other of two that are compared keeps the pair."""
        kept = self._find(number)
        if kept is self.compared:
            self._other = self.chosen
        self.chosen, self._reveal = kept, None

    @command
    async def compare(self, number: int | None) -> None:
        self._other = None if number is None else self._find(number)

    @command
    async def remove(self, number: int) -> None:
        self._drop(self._find(number))

    @command
    async def export(self) -> Json:
        if (kept := self.chosen) is None:
            raise Refusal("there is no snapshot")
        data = await trio.to_thread.run_sync(snapshots.encode, kept.snapshot)
        program = os.path.splitext(kept.snapshot.program)[0]
        return {
            "name": kept.file or f"{program}-{kept.number}.snapshot.json",
            "text": data.decode(),
        }

    async def open(self, name: str, parts: AsyncIterable[bytes]) -> None:
        """Raises `SnapshotError` with the cause, and then nothing has changed."""
        name, data = name[:_LONGEST_NAME], bytearray()
        async for part in parts:
            data += part
            if len(data) > snapshots.MAX_BYTES:
                break
        self._add(await trio.to_thread.run_sync(snapshots.decode, bytes(data), name), name)

    def _add(self, snapshot: Snapshot, file: str | None) -> None:
        self._count += 1
        self.chosen, self._reveal = Kept(self._count, snapshot, file), Reveal(0)
        self._kept.insert(0, self.chosen)
        if len(self._kept) > MOST_KEPT:
            oldest = next(each for each in reversed(self._kept) if each is not self._other)
            self._drop(oldest)
            self.bench.console.remark(f"Snapshot {oldest.number} is gone: {MOST_KEPT} are kept.")
        self.bench.changed()

    def _drop(self, kept: Kept) -> None:
        index = self._kept.index(kept)
        del self._kept[index]
        if kept is self.chosen:
            self.chosen = self._kept[min(index, len(self._kept) - 1)] if self._kept else None
        if kept is self._other:
            self._other = None

    def _find(self, number: int) -> Kept:
        if found := next((each for each in self._kept if each.number == number), None):
            return found
        raise Refusal(f"snapshot {number} is gone")

    def _row(self, kept: Kept) -> Json:
        return {**describe(kept), "chosen": kept is self.chosen, "compared": kept is self.compared}


def describe(kept: Kept) -> Json:
    snapshot = kept.snapshot
    return {
        "key": kept.number,
        "file": kept.file and safe(kept.file),
        "program": safe(snapshot.program[:_LONGEST_NAME]),
        "pid": snapshot.pid,
        "taken": safe(snapshot.taken[:_LONGEST_NAME]),
        "frame": snapshot.frame,
        "frames": snapshot.frames,
    }


def _frames_meant(text: str) -> int:
    """The target knows the most that it allows."""
    text = text.strip() or "1"
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) < 1:
        raise Refusal(f"a number of frames is a whole number from 1, not {text!r:.80}")
    return int(text)
