"""Launching a program to debug, and making sure that it ends with us."""

from __future__ import annotations

import codecs
import functools
import os
import secrets
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import trio

from scriptdbg_editor.client import Client
from scriptdbg_editor.connecting import connect, running_targets
from scriptdbg_editor.errors import ConnectError, LaunchError
from scriptdbg_editor.tasks import Changes, in_background
from scriptdbg_protocol.targets import TOKEN_VARIABLE

LAUNCH_TIMEOUT = 60.0

_POLL_SECONDS = 0.01
_GRACE_SECONDS = 2.0
_STDERR_KEPT = 64 * 1024  # Characters.

# Out of the terminal's process group, Ctrl-C reaches only the debugger.
_OWN_GROUP: dict[str, Any]
if sys.platform == "win32":
    _OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_GROUP = {"start_new_session": True}


@asynccontextmanager
async def launch(
    command: Sequence[str], *, timeout: float = LAUNCH_TIMEOUT
) -> AsyncIterator[Client]:
    """Run a command that becomes a target, such as `scriptdbg run --wait FILE`, and connect to it.

    Raises `LaunchError` if it ends first. Leaving the block kills it, unless it has ended.
    """
    async with open_child(command) as child, child.connected(timeout) as client:
        yield client


class Child:
    """A launched program. Clients get its prints as events, so its own streams are only drained."""

    def __init__(self, process: trio.Process, token: str) -> None:
        self.stderr = ""
        """The end of what it wrote there, which explains a failure that no event reports."""
        self._on_line: Callable[[str, str], None] | None = None
        self._process = process
        self._token = token
        self._open_pipes = {"stdout", "stderr"}
        self._changes = Changes()

    @asynccontextmanager
    async def connected(self, timeout: float = LAUNCH_TIMEOUT) -> AsyncIterator[Client]:
        address = await self._find_address(timeout)
        async with AsyncExitStack() as stack:
            try:
                client = await stack.enter_async_context(connect(address, self._token))
            except ConnectError:
                await self._raise_if_ending()
                raise
            try:
                yield client
            finally:
                if self._on_line is None:
                    self._process.kill()  # Before the connection closes and lets it run on.

    def release(self, on_line: Callable[[str, str], None]) -> None:
        """Let it outlive the connection. `on_line` gets `stdout` or `stderr`, and each new line."""
        self._on_line = on_line

    async def wait(self) -> int:
        """Wait for its end and its last output. As in a shell, signal N gives 128 + N."""
        code = await self._process.wait()
        with trio.move_on_after(_GRACE_SECONDS):  # A child of its own may hold the pipes open.
            await self._changes.until(lambda: not self._open_pipes)
        return 128 - code if code < 0 else code

    async def wait_briefly(self) -> int | None:
        """`wait`, for a program that seems to be ending."""
        with trio.move_on_after(_GRACE_SECONDS):
            await self._process.wait()
        return None if self._process.returncode is None else await self.wait()

    async def _find_address(self, timeout: float) -> str:
        with trio.move_on_after(timeout):
            while self._process.poll() is None:
                # The token is fresh, so unlike a pid it cannot match a stale record.
                for record in running_targets():
                    if record.token == self._token:
                        return record.address
                await trio.sleep(_POLL_SECONDS)
        await self._raise_if_ending()
        raise ConnectError(f"the program did not listen within {timeout:g} s")

    async def _raise_if_ending(self) -> None:
        if (code := await self.wait_briefly()) is not None:
            silent = f"the program ended with code {code} before it listened"
            raise LaunchError(self.stderr.rstrip() or silent, code)

    async def _drain(self, name: str) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        unfinished = ""
        async with getattr(self._process, name) as pipe:
            async for data in pipe:
                text = decoder.decode(data)
                if name == "stderr":
                    self.stderr = (self.stderr + text)[-_STDERR_KEPT:]
                *lines, unfinished = (unfinished + text).split("\n")
                self._pass_on(name, lines)
        self._pass_on(name, [unfinished] if unfinished else [])
        self._open_pipes.remove(name)
        self._changes.announce()

    def _pass_on(self, name: str, lines: list[str]) -> None:
        if self._on_line is not None:
            for line in lines:
                self._on_line(name, line.removesuffix("\r"))


@asynccontextmanager
async def open_child(command: Sequence[str]) -> AsyncIterator[Child]:
    token = secrets.token_urlsafe(32)
    try:
        process = await trio.lowlevel.open_process(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {TOKEN_VARIABLE: token},
            **_OWN_GROUP,
        )
    except OSError as error:
        raise ConnectError(f"cannot run {command[0]}: {error.strerror}") from None
    child = Child(process, token)
    try:
        drains = (functools.partial(child._drain, name) for name in ("stdout", "stderr"))
        async with in_background(*drains):
            yield child
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()
        with suppress(ConnectError):
            running_targets()  # Sweeps away the record that a killed target leaves.
