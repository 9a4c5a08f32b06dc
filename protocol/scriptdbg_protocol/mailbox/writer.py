"""The file that one side writes, and who has the right to it.

A file is only appended to, or replaced whole. A live writer shows itself by appending each second.
Its lock is only a short cut, for when both can be sure to see it.
"""

from __future__ import annotations

import os
from contextlib import closing, suppress

from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.mailbox import files
from scriptdbg_protocol.mailbox.files import File
from scriptdbg_protocol.mailbox.records import GOODBYE, MAX_RECORD, Decoder, Header

WATCH_SECONDS = 4.0
"""A writer that left no goodbye and shows no lock is taken for dead after so long a silence."""
RIVAL_SECONDS = 60.0
"""Likewise, once it has been seen alive."""


class Occupied(files.Refusal):
    """Another process writes the file."""


class Writer:
    def __init__(self, folder: str, name: str, rival: str) -> None:
        """`rival` is what to call another process that wants the same file."""
        self.size = 0
        self.lowest = 0
        """The number of our first descriptor."""
        self._folder = folder
        self._path = os.path.join(folder, name)
        self._draft_prefix = f".{name}-"
        self._rival = rival
        self._file: File | None = None
        self._watched: tuple[int, int] | None = None  # The inode and size of another's file.
        self._watched_until = 0.0

    def append(self, data: bytes) -> bool:
        """Say whether it was written, which it is not if the file is no longer as we left it."""
        status = files.status_of(self._path)
        if not (status and self._file and self._file.matches(status)):
            return False
        if status.st_size != self.size:
            return False
        self._file.append(data)
        self.size += len(data)
        return True

    def replace(self, header: Header, data: bytes, now: float) -> bool:
        """Say whether it was done, which it is not while it is unknown whether the file's last
        writer lives. Raises `Occupied` if it does."""
        files.check_folder(self._folder)
        if self._file and self._file.matches(files.status_of(self._path)):
            self._install(header, data)
            return True
        with closing(File(self._path, os.O_RDWR | os.O_CREAT, self.lowest)) as found:
            self.lowest = self.lowest or found.descriptor
            if not self._is_vacant(found, now):
                return False
            self._watched = None
            self._remove_drafts()
            self._install(header, data)
        return True

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _is_vacant(self, found: File, now: float) -> bool:
        # The lock that we take keeps out whoever starts at the same moment.
        if not found.lock() and found.is_locked():
            raise self._occupied()
        status = files.status_of(self._path)
        if not (status and found.matches(status)):  # A writer unlocks a file that it has replaced.
            return False
        if not status.st_size or self._has_surely_ended(found, status.st_size):
            return True
        before, self._watched = self._watched, (status.st_ino, status.st_size)
        if before is None:
            self._watched_until = now + WATCH_SECONDS
        elif before != self._watched:
            self._watched_until = now + RIVAL_SECONDS
            raise self._occupied()
        return now >= self._watched_until

    def _has_surely_ended(self, found: File, size: int) -> bool:
        if found.read(max(0, size - len(GOODBYE)), len(GOODBYE)) == GOODBYE:
            return True
        decoder = Decoder()
        decoder.feed(found.read(0, MAX_RECORD))
        with suppress(BrokenStream):
            if first := decoder.next_record():
                return Header.from_record(first).lock_name == found.lock_name
        return False

    def _occupied(self) -> Occupied:
        return Occupied(f"{self._rival} is using the mailbox {self._folder}")

    def _install(self, header: Header, data: bytes) -> None:
        path = os.path.join(self._folder, self._draft_prefix + os.urandom(8).hex())
        try:
            draft = File(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_EXCL, self.lowest)
            try:
                header = header._replace(lock_name=draft.lock_name if draft.lock() else 0)
                data = header.to_record().encode() + data
                draft.append(data)
                os.replace(path, self._path)
            except BaseException:
                draft.close()
                raise
        except BaseException:
            with suppress(OSError):
                os.unlink(path)
            raise
        self.close()
        draft.path = self._path
        self._file, self.size = draft, len(data)

    def _remove_drafts(self) -> None:
        """Those of a writer that was killed."""
        for name in os.listdir(self._folder):
            if name.startswith(self._draft_prefix):
                with suppress(OSError):
                    os.unlink(os.path.join(self._folder, name))
