"""A program that we have set going, wherever it runs: finding it, and seeing it end."""

from __future__ import annotations

import secrets
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

import trio

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.connection.connecting import connect, connect_over, running_targets
from scriptdbg_editor.errors import ConnectError, LaunchError
from scriptdbg_protocol.targets import TargetRecord

LAUNCH_TIMEOUT = 60.0
GRACE_SECONDS = 2.0
TAPE_SECONDS = 10
"""How long a program has to write its tape, between SIGTERM and SIGKILL."""

_POLL_SECONDS = 0.01


def new_token() -> str:
    return secrets.token_urlsafe(32)


def patience_for(command: Sequence[str]) -> int:
    """Seconds. Only a program with a tape or a profile to write needs any before it is killed."""
    writes = any(word.partition("=")[0] in ("--record", "--profile") for word in command)
    return TAPE_SECONDS if writes else 0


class Launched(ABC):
    def __init__(self, pid: int, token: str, patience: int) -> None:
        self.pid = pid
        """Once connected, the target's, which may be a child of the process that we started."""
        self.patience = patience
        """The seconds that `end` gives it."""
        self.line: trio.abc.Stream | None = None
        """Leads to a target that has no port."""
        self._token = token
        self._record: TargetRecord | None = None
        self._released = False

    @property
    def stderr(self) -> str:
        """The end of what it wrote there, which explains a failure that no event reports."""
        return ""

    @abstractmethod
    def has_ended(self) -> bool: ...

    @abstractmethod
    async def wait(self) -> int:
        """Wait for its end and its last output. As in a shell, signal N gives 128 + N."""

    @abstractmethod
    def terminate(self) -> None:
        """Ask it and its children to end."""

    @abstractmethod
    def kill(self) -> None:
        """Its children go with it. Those of a program that has ended by itself are left alone."""

    async def end(self) -> None:
        """`kill`, but a program that is being recorded first writes its tape."""
        self.kill()

    @abstractmethod
    def abandon(self) -> None:
        """Let it outlive us."""

    def release(self) -> None:
        """Let it outlive the connection."""
        self._released = True

    @asynccontextmanager
    async def connected(self, timeout: float = LAUNCH_TIMEOUT) -> AsyncIterator[Client]:
        connection = await self._connection(timeout)
        async with AsyncExitStack() as stack:
            try:
                client = await stack.enter_async_context(connection)
            except ConnectError:
                await self._raise_if_ending()
                raise
            try:
                yield client
            finally:
                if not self._released:
                    await self.end()  # Before the connection closes and lets it run on.

    async def wait_briefly(self) -> int | None:
        """`wait`, for a program that seems to be ending."""
        with trio.move_on_after(GRACE_SECONDS):
            return await self.wait()
        return await self.wait() if self.has_ended() else None

    def offspring(self) -> list[TargetRecord]:
        """The other targets that it has made, by starting a process or by becoming another."""
        return [record for record in self._records() if record != self._record]

    def _records(self) -> list[TargetRecord]:
        """The token is fresh, so unlike a pid it cannot match a stale record."""
        return [record for record in running_targets() if record.token == self._token]

    async def _connection(self, timeout: float) -> AbstractAsyncContextManager[Client]:
        if self.line is not None:
            return connect_over(self.line, self._token, timeout=timeout)
        return connect(await self._find_address(timeout), self._token)

    async def _find_address(self, timeout: float) -> str:
        with trio.move_on_after(timeout):
            while not self.has_ended():
                for record in self._records():
                    self.pid, self._record = record.pid, record
                    return record.address
                await trio.sleep(_POLL_SECONDS)
        await self._raise_if_ending()
        raise ConnectError(f"the program did not listen within {timeout:g} s")

    async def _raise_if_ending(self) -> None:
        if (code := await self.wait_briefly()) is not None:
            silent = f"the program ended with code {code} before it listened"
            raise LaunchError(self.stderr.rstrip() or silent, code)
