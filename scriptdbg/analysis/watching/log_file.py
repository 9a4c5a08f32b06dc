"""The file of `--watch-log`."""

from __future__ import annotations

import os

from scriptdbg.core.descriptor_mark import DescriptorMark
from scriptdbg.core.stderr import say

_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)


class LogFile:
    """It has no buffer, so it is complete however the program ends. One thread writes at a time."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._has_failed = False
        try:
            self._open(os.O_TRUNC)
        except OSError as error:
            self._fail(error)

    def write(self, text: str) -> None:
        if self._has_failed:
            return
        data = text.encode()
        try:
            if not self._mark.is_still_ours():
                self._open(0)
            while data:
                data = data[os.write(self._descriptor, data) :]
        except OSError as error:
            self._fail(error)

    def _open(self, flags: int) -> None:
        self._descriptor = os.open(self._path, _FLAGS | flags, 0o666)
        self._mark = DescriptorMark(self._descriptor)

    def _fail(self, error: OSError) -> None:
        self._has_failed = True
        say(f"cannot write the watch log {self._path}: {error.strerror}; it ends here")
