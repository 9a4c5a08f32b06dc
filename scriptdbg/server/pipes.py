"""A way in for the one client that launched the target: two pipes that it handed down."""

from __future__ import annotations

import os
from contextlib import suppress

from scriptdbg.server.links import RECEIVE_BYTES, Door, DoorError, Link, Readiness


class _PipeLink(Link):
    """Only the I/O thread writes, and that blocks SIGPIPE."""

    readable: int

    def __init__(self, readable: int, writable: int) -> None:
        self.readable, self.writable = readable, writable
        self._open = [readable, writable]

    def receive(self) -> bytes:
        return os.read(self.readable, RECEIVE_BYTES)

    def send(self, data: memoryview) -> int:
        assert self.writable is not None
        return os.write(self.writable, data)

    def end_sending(self) -> None:
        self.writable = None  # Its number may soon be the program's.
        self._close_all_but(1)

    def close(self) -> None:
        self._close_all_but(0)

    def _close_all_but(self, kept: int) -> None:
        while len(self._open) > kept:
            with suppress(OSError):
                os.close(self._open.pop())


class Pipes(Door):
    def __init__(self, descriptors: str) -> None:
        """`descriptors` is `READ,WRITE`."""
        try:
            readable, writable = _taken([int(each) for each in descriptors.split(",")])
        except (OSError, ValueError) as error:
            raise DoorError(f"the pipes {descriptors} were not handed down: {error}") from None
        self._link: Link | None = _PipeLink(readable, writable)

    def admit(self) -> Link | None:
        link, self._link = self._link, None
        return link

    def readiness(self) -> Readiness:
        return Readiness()

    def shut(self) -> None:
        if link := self.admit():
            link.close()


def _taken(inherited: list[int]) -> list[int]:
    """The copies leave the low numbers to the program, and no child inherits them."""
    copies = [os.dup(each) for each in inherited]
    for original, copy in zip(inherited, copies, strict=True):
        os.close(original)
        os.set_blocking(copy, False)
    return copies
