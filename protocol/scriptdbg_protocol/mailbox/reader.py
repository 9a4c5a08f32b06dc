"""Following the file that the other side writes, through its replacements."""

from __future__ import annotations

import os
from collections.abc import Callable

from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.mailbox import files
from scriptdbg_protocol.mailbox.files import File
from scriptdbg_protocol.mailbox.records import Decoder, Header, OtherVersion, Record

READ_BYTES = 4 * 1024 * 1024
"""More than a file ever holds, so one read catches up."""


class Reader:
    def __init__(
        self,
        path: str,
        on_header: Callable[[Header], None],
        on_record: Callable[[Header, Record], None],
    ) -> None:
        """`on_record` may raise `BrokenStream`."""
        self.path = path
        self.damage: BrokenStream | None = None
        """Why no more of this file is read."""
        self._on_header = on_header
        self._on_record = on_record
        self._file: File | None = None
        self._header: Header | None = None
        self._decoder = Decoder()
        self._offset = 0

    @property
    def wants_new_file(self) -> bool:
        return self.damage is not None and not isinstance(self.damage, OtherVersion)

    def read(self, lowest: int, *, finishes_old_file: bool) -> None:
        """With nothing new, this costs one `stat`."""
        status = files.status_of(self.path)
        if status and self._file and self._file.matches(status):
            if status.st_size < self._offset:
                self.damage = self.damage or BrokenStream("the file was cut short")
            elif status.st_size > self._offset:
                self._read_on()
            return
        if finishes_old_file:
            self._read_on()
        self.close()
        if status:
            files.check_folder(os.path.dirname(self.path))
            self._file = File(self.path, os.O_RDONLY, lowest)
            self._read_on()

    def stop_waiting(self) -> None:
        """For the rest of a record, which may have been spoiled where no checksum shows it yet."""
        if self._decoder.is_within_record:
            self.damage = self.damage or BrokenStream("a record was never finished")

    def is_writer_alive(self) -> bool | None:
        """None unless its lock proves the answer. It also unlocks a file that it has replaced."""
        file, header = self._file, self._header
        if not (file and header and header.lock_name == file.lock_name):
            return None
        is_locked = file.is_locked()
        return is_locked if file.matches(files.status_of(self.path)) else None

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = self._header = self.damage = None
        self._decoder, self._offset = Decoder(), 0

    def _read_on(self) -> None:
        if self._file is None or self.damage:
            return
        try:
            data = self._file.read(self._offset, READ_BYTES)
        except OSError:
            self.close()  # It is opened afresh, and what was read before is passed over.
            return
        self._offset += len(data)
        self._decoder.feed(data)
        try:
            while record := self._decoder.next_record():
                if self._header:
                    self._on_record(self._header, record)
                else:
                    self._header = Header.from_record(record)
                    self._on_header(self._header)
        except BrokenStream as error:
            self.damage, self._decoder = error.with_traceback(None), Decoder()
