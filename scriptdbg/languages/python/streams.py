"""Copying what the program writes to its standard streams, while there is a client to read it.

The streams stay the same objects, with their files and buffers. Only `write` is laid over.
"""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.python.shelter import hide_our_frames

_MAX_HELD = 64 * 1024
"""Characters that wait for the end of their line."""


class _Unsent(_thread._local):
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.is_sending = False


class Streams:
    def __init__(
        self, speaker: Callable[[], DebugThread | None], is_in_guest: Callable[[], bool]
    ) -> None:
        """`speaker` gives the calling thread, unless the debugger is at work on it. A finalizer
        can print from anywhere, even from under the lock of a client's queue. A guest language
        reports its own prints."""
        self._is_in_guest = is_in_guest
        self._speaker = speaker
        self._unsent = _Unsent()
        self._is_copying = False
        self._covered: list[tuple[Any, Callable[[str], object]]] = []

    def set_copying(self, is_wanted: bool) -> None:
        if is_wanted != self._is_copying:
            self._is_copying = is_wanted
            if is_wanted:
                self._start()
            else:
                self._stop()

    def _start(self) -> None:
        for stream, kind in (sys.__stdout__, "print"), (sys.__stderr__, "stderr"):
            with suppress(AttributeError, TypeError):  # It is missing, or not an ordinary one.
                if stream is not None and "write" not in vars(stream):
                    vars(stream)["write"] = write = self._copying(stream.write, kind)
                    self._covered.append((stream, write))

    def _stop(self) -> None:
        covered, self._covered = self._covered, []
        for stream, write in covered:
            if vars(stream).get("write") is write:
                del vars(stream)["write"]

    def flush(self, thread: DebugThread, whole_lines: bool = False) -> None:
        """Send what the calling thread has written, in `thread`'s name."""
        unsent = self._unsent
        if not unsent.texts or unsent.is_sending:
            return
        texts, unsent.texts, unsent.is_sending = unsent.texts, {}, True
        try:
            for kind, text in texts.items():
                *lines, rest = text.split("\n")
                if rest and whole_lines and len(rest) < _MAX_HELD:
                    unsent.texts[kind] = rest + unsent.texts.get(kind, "")
                elif rest:
                    lines.append(rest)
                for line in lines:
                    thread.report(kind, line)
        finally:
            unsent.is_sending = False

    def _copying(self, plain_write: Callable[[str], int], kind: str) -> Callable[[str], int]:
        def write(text: str, /) -> int:
            try:
                count = plain_write(text)
                if self._is_copying and not self._is_in_guest():
                    self._copy(kind, text)
            except BaseException as error:
                hide_our_frames(error)
                raise
            return count

        return write

    def _copy(self, kind: str, text: str) -> None:
        texts = self._unsent.texts
        held = texts[kind] = texts.get(kind, "") + str.__str__(text)
        if "\n" in text or len(held) >= _MAX_HELD:
            if thread := self._speaker():
                self.flush(thread, whole_lines=True)
            else:
                texts[kind] = held[-_MAX_HELD:]
