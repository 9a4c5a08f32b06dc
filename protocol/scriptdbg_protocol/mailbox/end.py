"""One side of a mailbox. It never waits: its owner calls `poll` when that is `due`.

A side has a random *run* id, and its header names the other side's. They are paired while each
names the other, so a file left by an earlier run says nothing to this one. A side takes a new id
whenever a pairing ends, so none is ever resumed or replayed.

Whatever goes wrong with a file has one cure, which is also how it is kept small: its writer
replaces it with one that holds all that is unacknowledged. A reader asks for that in a new file of
its own, which works even if both are spoiled.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from scriptdbg_protocol.mailbox import files
from scriptdbg_protocol.mailbox.pairing import Pairing, unheard
from scriptdbg_protocol.mailbox.reader import Reader
from scriptdbg_protocol.mailbox.records import GOODBYE, NOBODY, RUN_BYTES, Header, Kind, Record
from scriptdbg_protocol.mailbox.writer import Occupied, Writer

BEAT_SECONDS = 1.0
BUSY_SECONDS, CONNECTED_SECONDS, IDLE_SECONDS = 0.001, 0.05, 0.25
"""Between polls: with traffic, at most with a connection, and at most with none."""
POLLS_IN_A_LULL = 10
"""The wait for the next poll is this part of the time since there was traffic."""
LONGEST_GAP_SECONDS = 2.0
"""No more than this of the time between two polls counts as silence: we may have been stopped."""
UNFINISHED_SECONDS = 5.0
"""The silence after which a part of a record counts as damage."""
SPENT_BYTES = 1024 * 1024
"""A file is replaced when this much of it is of no more use."""


class Side(NamedTuple):
    writes: str
    reads: str
    rival: str
    patience: float
    """The seconds of silence after which the other side has gone, unless its lock shows."""
    is_target: bool


TARGET = Side("to-client", "to-target", "another target", patience=20.0, is_target=True)
CLIENT = Side("to-target", "to-client", "another client", patience=60.0, is_target=False)


class End:
    def __init__(
        self, folder: str, side: Side, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """Raises `OSError` if the folder is unfit, as `claim` may."""
        files.check_folder(folder)
        files.check_marker(folder)
        self.pairing: Pairing | None = None
        self.about = b""
        """What we say of ourselves. Set it before the first poll."""
        self.trouble: str | None = None
        """What kept the last poll from reading or writing."""
        self.on_sooner: Callable[[], None] = unheard
        """Called when `due` has come nearer between polls."""
        self.due = self._polled_at = self._probed_at = self._busy_at = self._write_at = clock()
        self._folder, self._side, self._clock = folder, side, clock
        self._reader = Reader(os.path.join(folder, side.reads), self._meet, self._take)
        if status := files.status_of(self._reader.path):
            files.check_file(self._reader.path, status)
        self._writer = Writer(folder, side.writes, side.rival)
        self._run, self._peer = os.urandom(RUN_BYTES), NOBODY
        self._needs_new_file = True
        self._write_trouble: str | None = None
        self._written = self._reported = 0  # The pairing's `sent` and `received`, at that time.
        self._beats = self._peer_beats = 0
        self._silence = 0.0
        self._is_closed = False

    def claim(self) -> bool:
        """Call this until it says that our file is ours. It raises if that is another's."""
        return self._write_or_raise(self._clock())

    def poll(self) -> None:
        now = self._clock()
        self._silence += min(now - self._polled_at, LONGEST_GAP_SECONDS)
        self._polled_at = now
        trouble = self._read(now)
        if self.pairing and self._silence > self._side.patience and not self._is_peer_locked():
            self._part()
        self._write(now)
        self.trouble = self._write_trouble or trouble
        longest = CONNECTED_SECONDS if self.pairing and self.pairing.connections else IDLE_SECONDS
        self.due = now + min(max((now - self._busy_at) / POLLS_IN_A_LULL, BUSY_SECONDS), longest)

    def close(self) -> None:
        """A target leaves its last bytes to be read. A client leaves no request, and no token."""
        if self._is_closed:
            return
        if not self._side.is_target:
            self._part()
        with suppress(OSError):
            self._write_or_raise(self._clock(), last=GOODBYE)
        self._part()
        self.abandon()

    def abandon(self) -> None:
        """Close the files, and say nothing."""
        self._is_closed = True
        self._reader.close()
        self._writer.close()

    def _read(self, now: float) -> str | None:
        """Gives the trouble, if there is any."""
        reader, writer = self._reader, self._writer
        damage, hears_last_words = reader.damage, not self._side.is_target
        try:
            reader.read(writer.lowest, finishes_old_file=hears_last_words)
            if self.pairing and self._silence > UNFINISHED_SECONDS:
                reader.stop_waiting()
            if (pairing := self.pairing) and now >= self._probed_at + IDLE_SECONDS:
                self._probed_at = now
                if reader.is_writer_alive() is False:
                    reader.read(writer.lowest, finishes_old_file=hears_last_words)
                    if self.pairing is pairing:
                        self._part()
        except OSError as error:
            return files.explain(error, self._folder)
        if reader.wants_new_file:
            self._needs_new_file |= reader.damage is not damage
        elif reader.damage:
            return f"cannot use the mailbox {self._folder}: {reader.damage}"
        return None

    def _is_peer_locked(self) -> bool:
        with suppress(OSError):
            return bool(self._reader.is_writer_alive())
        return False

    def _meet(self, header: Header) -> None:
        if header.run != self._peer:
            self._part()
            self._peer, self._peer_beats = header.run, 0
            self._needs_new_file = True
            self._busy_at = self._polled_at
        if header.peer == self._run and not self.pairing:
            self.pairing = Pairing(header.about, self._send_now, accepts=self._side.is_target)
            self._silence, self._busy_at = 0.0, self._polled_at
        self._needs_new_file |= header.wants_new_file

    def _take(self, header: Header, record: Record) -> None:
        if not (self.pairing and header.peer == self._run):
            return
        if record.kind == Kind.GOODBYE:
            self._part()
        elif record.kind == Kind.BEAT:
            if record.number > self._peer_beats:
                self._peer_beats, self._silence = record.number, 0.0
            if self.pairing.acknowledge(record.sequence):
                self._busy_at = self._polled_at
        elif self.pairing.take(record):
            self._busy_at = self._polled_at

    def _part(self) -> None:
        if self.pairing:
            pairing, self.pairing = self.pairing, None
            self._run, self._needs_new_file = os.urandom(RUN_BYTES), True
            self._written = self._reported = 0
            pairing.end(keeps_unread=not self._side.is_target)  # Nobody awaits those requests.

    def _send_now(self) -> None:
        """A target with no threads may not poll again for a long time."""
        self._busy_at = now = self._clock()
        self._write(now)
        if self.due > now + BUSY_SECONDS:
            self.due = now + BUSY_SECONDS
            self.on_sooner()

    def _write(self, now: float) -> None:
        pairing = self.pairing
        has_news = self._needs_new_file or (
            pairing and (pairing.sent, pairing.received) != (self._written, self._reported)
        )
        if now < self._write_at and (self._write_trouble or not has_news):
            return
        try:
            if self._write_or_raise(now):
                self._write_trouble = None
                return
            self._write_trouble = self._write_trouble or f"a file in {self._folder} was replaced"
        except OSError as error:
            self._write_trouble = files.explain(error, self._folder)
            if isinstance(error, Occupied):
                self._part()
        self._write_at = now + IDLE_SECONDS

    def _write_or_raise(self, now: float, last: bytes = b"") -> bool:
        pairing = self.pairing or Pairing(b"", unheard, accepts=False)
        self._beats += 1
        tail = Record(Kind.BEAT, pairing.received, self._beats).encode() + last
        is_spent = not last and self._writer.size - pairing.unacknowledged_bytes > SPENT_BYTES
        may_append, self._needs_new_file = not (self._needs_new_file or is_spent), True
        if not (may_append and self._writer.append(pairing.records_after(self._written) + tail)):
            header = Header(self._run, self._peer, 0, self._reader.wants_new_file, self.about)
            if not self._writer.replace(header, pairing.records_after(0) + tail, now):
                return False
        self._needs_new_file = False
        self._written, self._reported = pairing.sent, pairing.received
        self._write_at = now + BEAT_SECONDS
        return True
