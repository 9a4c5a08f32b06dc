"""The client's end of an in-process pair, as a trio stream.

The target's trio may be a private copy, so the two sides share only an end that never blocks.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import trio

from scriptdbg_editor.tasks import Changes


class End(Protocol):
    """Where it would have to wait it raises `BlockingIOError`, and some thread rings later."""

    ring: Callable[[], None]

    def receive(self) -> bytes: ...

    def send(self, data: memoryview) -> int: ...

    def end_sending(self) -> None: ...

    def close(self) -> None: ...


class PairStream(trio.abc.Stream):
    def __init__(self, end: End, on_close: Callable[[], None]) -> None:
        """The target learns of a close only by what `on_close` does."""
        self._end = end
        self._on_close = on_close
        self._changes = Changes()
        self._unread = b""
        self._is_closed = False
        self._token = trio.lowlevel.current_trio_token()
        end.ring = self._ring

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await trio.lowlevel.checkpoint()
        unsent = memoryview(data)
        while unsent:
            self._check_open()
            try:
                unsent = unsent[self._end.send(unsent) :]
            except BlockingIOError:
                await self._changes.wait()
            except OSError as error:
                raise trio.BrokenResourceError(str(error)) from None

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        await trio.lowlevel.checkpoint()
        while True:
            self._check_open()
            try:
                data = self._unread or self._end.receive()
            except BlockingIOError:
                await self._changes.wait()
            else:
                size = max_bytes or len(data)
                self._unread = data[size:]
                return data[:size]

    async def aclose(self) -> None:
        self._is_closed = True
        self._on_close()
        self._changes.announce()
        await trio.lowlevel.checkpoint()

    def _ring(self) -> None:
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(self._changes.announce, idempotent=True)

    def _check_open(self) -> None:
        if self._is_closed:
            raise trio.ClosedResourceError
