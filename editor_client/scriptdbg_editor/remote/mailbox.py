"""The waiting end of a mailbox, which offers each run of a target through the gateway."""

from __future__ import annotations

import json
import math
import os
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import trio

from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.remote.gateway import Identity, relaying
from scriptdbg_editor.tasks import Changes, in_background
from scriptdbg_editor.text import safe
from scriptdbg_protocol.errors import BadMessage
from scriptdbg_protocol.mailbox import MARKER, files
from scriptdbg_protocol.mailbox.end import CLIENT, CONNECTED_SECONDS, End
from scriptdbg_protocol.mailbox.pairing import CONNECTION_WINDOW, Connection, Pairing
from scriptdbg_protocol.schema import Struct
from scriptdbg_protocol.targets import TOKEN_VARIABLE


class _About(Struct):
    pid: int
    name: str
    host: str
    token: str
    """Empty if the target was given its token."""


async def serve_mailbox(
    folder: Path,
    token: str | None,
    on_news: Callable[[str], None],
    task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Runs until it is cancelled. Raises `ConnectError` if the folder is unfit or taken.

    `token` is for a target that does not offer its own.
    """
    await _Waiter(os.path.abspath(folder), token, on_news).serve(task_status)


class _Waiter:
    def __init__(self, folder: str, token: str | None, on_news: Callable[[str], None]) -> None:
        self._folder = folder
        self._token = token
        self._on_news = on_news
        self._polls = Changes()

    async def serve(self, task_status: trio.TaskStatus[None]) -> None:
        try:
            self._make_folder()
            end = End(self._folder, CLIENT)
            while not end.claim():
                await trio.sleep(CONNECTED_SECONDS)
        except OSError as error:
            raise ConnectError(safe(files.explain(error, self._folder))) from None
        with closing(end):
            self._make_marker()
            task_status.started()
            async with in_background() as offers:
                await self._poll_forever(end, offers)

    def _tell(self, text: str) -> None:
        self._on_news(safe(text))

    def _make_folder(self) -> bool:
        """Say whether it was missing."""
        try:
            os.makedirs(self._folder, mode=0o700)
        except FileExistsError:
            return False
        return True

    def _make_marker(self) -> None:
        marker = Path(self._folder, MARKER)
        try:
            marker.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            pass
        except OSError as error:
            self._tell(f"cannot make {marker}: {error.strerror}")
        else:
            self._tell(f"made {marker}; a target looks for it once, so start the target now")

    async def _poll_forever(self, end: End, offers: trio.Nursery) -> None:
        offered, told = None, None
        while True:
            end.poll()
            if end.pairing and end.pairing is not offered:
                offered = end.pairing
                offers.start_soon(self._offer, offered)
            if end.trouble and self._restore_folder():
                end.trouble = None
            if end.trouble and end.trouble != told:
                self._tell(end.trouble)
            told = end.trouble
            self._polls.announce()
            while True:
                with trio.CancelScope() as nap:
                    end.on_sooner = nap.cancel
                    await trio.sleep(max(0, end.due - time.monotonic()))
                    break

    def _restore_folder(self) -> bool:
        with suppress(OSError):
            if self._make_folder():
                self._make_marker()
                return True
        return False

    async def _offer(self, pairing: Pairing) -> None:
        async def open_stream() -> _Stream:
            try:
                return _Stream(pairing.open())
            except ConnectionError as error:
                raise ConnectError(str(error)) from None

        try:
            # However slowly a client reads, it gets the last bytes.
            async with relaying(self._identify(pairing), open_stream, linger=math.inf):
                await self._polls.until(lambda: pairing.is_over)
        except ConnectError as error:
            self._tell(str(error))

    def _identify(self, pairing: Pairing) -> Identity:
        try:
            about = _About.from_wire(json.loads(pairing.about), "about")
        except (ValueError, RecursionError, BadMessage):
            raise ConnectError(f"the target in {self._folder} does not say what it is") from None
        if not (token := about.token or self._token):
            text = f"the target in {self._folder} was given {TOKEN_VARIABLE}; set the same here"
            raise ConnectError(text)
        return Identity(about.pid, about.name, token, "mailbox", about.host)


class _Stream(trio.abc.HalfCloseableStream):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._changes = Changes()
        connection.on_change = self._changes.announce

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        await trio.lowlevel.checkpoint()
        while True:
            with suppress(BlockingIOError):
                return self._connection.receive(max_bytes or CONNECTION_WINDOW // 4)
            await self._changes.wait()

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await trio.lowlevel.checkpoint()
        unsent = memoryview(data)
        while unsent:
            with suppress(BlockingIOError):
                unsent = unsent[self._connection.send(unsent) :]
                continue
            await self._changes.wait()

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def send_eof(self) -> None:
        await trio.lowlevel.checkpoint()
        self._connection.end_sending()

    async def aclose(self) -> None:
        self._connection.close()
        await trio.lowlevel.checkpoint()
