"""A client and its model, kept in step. Every front stands on this."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.connection.stale_builds import OwnPath, StaleFile, stale_files
from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.model import Model
from scriptdbg_editor.tasks import Changes, in_background
from scriptdbg_protocol import events, profiling, replies, requests, structs
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event, ReplyT, Request

CHECK_IN_SECONDS = 2.0

_LULL_SECONDS = 0.005
_RECHECK_SECONDS = 0.05  # No event says that a running thread has turned out to be native.


class Session:
    def __init__(
        self, client: Client, process_end: Callable[[], Awaitable[int]] | None = None
    ) -> None:
        """With `process_end`, which gives the exit code, the end is that of the process. A target
        may write more and change its code after it has said `exited`, or never say that."""
        self.client = client
        self.model = Model(client.hello)
        self.listener: Callable[[Event | Frame], None] = lambda event: None
        """Told of each event, after the model."""
        self.lost: str | None = None
        """Why the connection ended, if it did so before the program."""
        self.sources: dict[str, replies.Source] = {}
        self.dumping = trio.Lock()
        """Held while the parts of a tape are fetched."""
        self._process_end = process_end
        self._changes = Changes()

    @property
    def ended(self) -> bool:
        return self.lost is not None or self.model.exit_code is not None

    @asynccontextmanager
    async def following(self, *, batching: bool = False) -> AsyncIterator[None]:
        """Keep the model up to date, starting with the state in which the target was found.

        With `batching`, the listener must expect `threads_changed`.
        """
        async with in_background(self._follow):
            if batching:
                with suppress(ConnectionLost, RequestError):  # An older target does without.
                    await self.ask(requests.SetBatching(enabled=True))
            with suppress(ConnectionLost):
                await self.ask(requests.GetThreads())  # That state comes ahead of any reply.
            yield

    async def ask(self, request: Request[ReplyT]) -> ReplyT:
        """Make a request. Afterwards the model has every event that came before the answer."""
        try:
            return await self.client.request(request)
        finally:
            self._catch_up()

    async def stale_files(self, own_path: OwnPath = str) -> list[StaleFile]:
        """A front asks as it joins. What we have launched, we launched from our own files."""
        return [] if self._process_end else await stale_files(self.client, own_path)

    async def sync(self) -> None:
        """Wait for the events of all earlier requests. Those of run control follow its reply."""
        with suppress(RequestError):  # A program that is ending cancels it, which does as well.
            await self.ask(requests.GetBreakpoints())

    async def send_capture(self, name: str, data: list[Any]) -> None:
        try:
            await self.client.send_capture(name, data)
        finally:
            self._catch_up()

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait for a condition on the model, or for the end of the session."""
        await self._changes.until(lambda: self.ended or condition())

    async def start(self, *, stop_on_entry: bool = False) -> None:
        self.model.started = True  # A request is sent even if the wait for its reply is cancelled.
        self._changes.announce()
        await self.ask(requests.Start(stop_on_entry=stop_on_entry))

    async def settled_threads(self) -> tuple[structs.ThreadRow, ...]:
        """List the threads, first giving those on their way to the barrier time to reach it."""
        deadline = trio.current_time() + CHECK_IN_SECONDS
        await self._let_check_in(list(self.model.threads), _LULL_SECONDS)
        while True:
            rows = (await self.ask(requests.GetThreads())).threads
            awaited = [row.number for row in rows if row.state == "running" and not row.released]
            if not (awaited and self._is_barrier_up()) or trio.current_time() >= deadline:
                return rows
            await self._let_check_in(awaited, _RECHECK_SECONDS)

    async def source(self, path: str) -> replies.Source:
        """A source, by any spelling of its path that the target can resolve."""
        if path not in self.sources:
            source = await self.ask(requests.GetSource(path=path))
            path = source.path
            self.sources[path] = source
        return self.sources[path]

    async def profile(self) -> profiling.Profile:
        """All that has been timed, even if the program has ended."""
        try:
            return await self.ask(profiling.GetProfile())
        except (ConnectionLost, RequestError):  # A program that is ending cancels the request.
            if self.model.final_profile is None:
                raise
            return self.model.final_profile

    def _is_barrier_up(self) -> bool:
        return self.model.stop is not None and self.model.settings.mode != "run"

    async def _let_check_in(self, numbers: list[int], lull: float) -> None:
        """Wait until these have, or until none comes for a while. Asking would slow them."""

        def count_late() -> int:
            live = filter(None, map(self.model.threads.get, numbers))
            return sum(not thread.checked_in for thread in live) if self._is_barrier_up() else 0

        with trio.move_on_after(lull) as patience:
            late = count_late()
            while late and not self.ended:
                await self._changes.wait()
                late, before = count_late(), late
                if late < before:
                    patience.deadline = trio.current_time() + lull

    async def _follow(self) -> None:
        try:
            async for event in self.client.events:
                self._apply(event)
                self._catch_up()
        except ConnectionLost as error:
            self.lost = None if self._process_end else str(error)
        if self._process_end:
            self.model.stop = None
            self._changes.announce()
            self.model.apply(events.Exited(code=await self._process_end()))
        self._changes.announce()

    def _catch_up(self) -> None:
        while (event := self.client.events.take_nowait()) is not None:
            self._apply(event)

    def _apply(self, event: Event | Frame) -> None:
        if isinstance(event, events.Exited) and self._process_end:
            return
        if isinstance(event, Event):
            self.model.apply(event)
        self.listener(event)
        self._changes.announce()
