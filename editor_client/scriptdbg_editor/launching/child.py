"""Launching a program to debug, and making sure that it ends with us."""

from __future__ import annotations

import codecs
import functools
import os
import signal
import subprocess
import sys
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

import trio

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.connection.connecting import running_targets
from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.launching.orphans import discard_from, killed_with_us
from scriptdbg_editor.launching.program import (
    GRACE_SECONDS,
    LAUNCH_TIMEOUT,
    Launched,
    new_token,
    patience_for,
)
from scriptdbg_editor.launching.stdio import Wiring
from scriptdbg_editor.tasks import Changes, in_background
from scriptdbg_protocol.targets import TOKEN_VARIABLE

_WRITTEN_KEPT = 64 * 1024  # Characters.
_MOST_BUFFERED = 128 * 1024  # More bytes than a pipe holds. The bound is for an endless flood.
_UNSEEN = Wiring()

_Decoder = codecs.getincrementaldecoder("utf-8")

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

    Raises `LaunchError` if it ends first. Leaving the block kills it and its children, unless it
    has ended.
    """
    async with open_child(command) as child, child.connected(timeout) as client:
        yield client


class Child(Launched):
    """A launched program, and our ends of its streams."""

    pty: int | None = None

    def __init__(
        self, pid: int, token: str, patience: int, outputs: dict[str, Any], typed: Any = None
    ) -> None:
        """`outputs` has the streams that we read, by name, and `typed` is the one that it reads."""
        super().__init__(pid, token, patience)
        self.on_text: Callable[[str, str], None] | None = None
        """Gets `stdout` or `stderr`, and each piece of text that the program writes there."""
        self.throttle: Callable[[], Awaitable[None]] = trio.lowlevel.checkpoint
        """Awaited after each piece. While it waits, the program's writes may block."""
        self.written: dict[str, str] = {}
        """The end of what went to each stream while nobody took it."""
        self._changes = Changes()
        self._input = typed
        self._outputs = {name: stream for name, stream in outputs.items() if stream}
        self._decoders = {name: _Decoder("replace") for name in self._outputs}
        self._open = set(self._outputs)

    @property
    def stderr(self) -> str:
        return self.written.get("stderr" if "stderr" in self._outputs else "stdout", "")

    @property
    def takes_input(self) -> bool:
        return self._input is not None

    @property
    def killer(self) -> int | None:
        """The signal that ended it, if one did."""
        return None

    def catch_up(self) -> None:
        """Pass on at once all that it has written so far. Windows has no way to."""
        for name in self._open if sys.platform != "win32" else ():
            descriptor, room = self._outputs[name].fileno(), _MOST_BUFFERED
            with suppress(OSError):  # Nothing more is there.
                while room > 0 and (data := os.read(descriptor, room)):
                    room -= len(data)
                    self._pass_on(name, data)

    def remember(self, stream: str, text: str) -> None:
        self.written[stream] = (self.written.get(stream, "") + text)[-_WRITTEN_KEPT:]

    async def send_input(self, data: bytes) -> None:
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            await self._input.send_all(data)

    async def end_input(self) -> None:
        pass

    def interrupt(self) -> None:
        """Do what Ctrl-C would, if the program had the terminal to itself."""

    @asynccontextmanager
    async def tended(self) -> AsyncIterator[None]:
        """Read its streams for the length of the block, and then end it."""
        drains = (functools.partial(self._drain, name) for name in self._open)
        try:
            async with in_background(*drains):
                yield
        finally:
            await self._close()

    @abstractmethod
    async def _close(self) -> None: ...

    async def _close_streams(self) -> None:
        with trio.CancelScope(shield=True):
            for stream in filter(None, [self._input, *self._outputs.values()]):
                await stream.aclose()

    async def _drain(self, name: str) -> None:
        with suppress(trio.BrokenResourceError):  # That is how a pseudo-terminal ends.
            async for data in self._outputs[name]:
                self._pass_on(name, data)
                await self.throttle()
        self._pass_on(name, b"")
        self._open.remove(name)
        self._changes.announce()

    def _pass_on(self, name: str, data: bytes) -> None:
        text = self._decoders[name].decode(data, final=not data)
        if self.on_text is None:
            self.remember(name, text)
        else:
            self.on_text(name, text)


class _ChildProcess(Child):
    def __init__(self, process: trio.Process, token: str, wiring: Wiring, patience: int) -> None:
        typed: Any = process.stdin
        outputs: dict[str, Any] = {"stdout": process.stdout, "stderr": process.stderr}
        if sys.platform != "win32" and wiring.pty is not None:
            outputs["stdout"] = trio.lowlevel.FdStream(wiring.pty)
            if wiring.stdin == wiring.stdout:
                typed = outputs["stdout"]
        super().__init__(process.pid, token, patience, outputs, typed)
        self.pty = wiring.pty
        self._process = process
        self._abandoned = False
        self._terminated = False

    @property
    def killer(self) -> int | None:
        code = self._process.returncode
        return -code if code is not None and code < 0 else None

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    async def wait(self) -> int:
        code = await self._process.wait()
        with trio.move_on_after(GRACE_SECONDS):  # A child of its own may hold the pipes open.
            await self._changes.until(lambda: not self._open)
        self.catch_up()  # Or the throttle may have kept us from the last of it.
        return 128 - code if code < 0 else code

    async def end_input(self) -> None:
        if self._process.stdin is not None:
            await self._process.stdin.aclose()

    def interrupt(self) -> None:
        if self.has_ended():
            return
        if sys.platform == "win32":
            self._process.send_signal(signal.CTRL_BREAK_EVENT)
        else:
            os.killpg(self._process.pid, signal.SIGINT)

    def terminate(self) -> None:
        if sys.platform == "win32":
            self.kill()
        elif not self.has_ended():
            self._terminated = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGTERM)

    def abandon(self) -> None:
        self._abandoned = True

    async def end(self) -> None:
        if self.patience and not (self._abandoned or self.has_ended()):
            self.terminate()
            with trio.move_on_after(self.patience, shield=True):
                await self._process.wait()
        self.kill()

    def kill(self) -> None:
        if self._abandoned or (self.has_ended() and not self._terminated):
            return
        if sys.platform == "win32":
            tree = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
            subprocess.run(tree, capture_output=True, check=False)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    async def _close(self) -> None:
        has_writers_left = self._abandoned or (self.has_ended() and self.pty is None)
        await self.end()
        for name in self._open if has_writers_left else ():
            discard_from(self._outputs[name].fileno())
        await self._close_streams()
        with trio.CancelScope(shield=True):
            if not self._abandoned:
                await self._process.wait()


@asynccontextmanager
async def open_child(command: Sequence[str], wiring: Wiring = _UNSEEN) -> AsyncIterator[Child]:
    """Leaving the block, or dying in it, kills it and its children, unless it has ended."""
    token = new_token()
    variables = {**os.environ, **wiring.environment, TOKEN_VARIABLE: token}
    try:
        process = await trio.lowlevel.open_process(
            command,
            stdin=wiring.stdin,
            stdout=wiring.stdout,
            stderr=wiring.stderr,
            env={name: value for name, value in variables.items() if value is not None},
            cwd=wiring.folder,
            pass_fds=wiring.inherited,
            preexec_fn=wiring.prepare,
            **_OWN_GROUP,
        )
    except OSError as error:
        raise ConnectError(f"cannot run {command[0]}: {error.strerror}") from None
    finally:
        if wiring.pty is not None:
            os.close(wiring.stdout)
    patience = patience_for(command)
    child = _ChildProcess(process, token, wiring, patience)
    with killed_with_us(process.pid, patience):
        try:
            async with child.tended():
                yield child
        finally:
            with suppress(ConnectError):
                running_targets()  # Sweeps away the record that a killed target leaves.


@asynccontextmanager
async def open_piped_child(
    command_for: Callable[[str], Sequence[str]], wiring: Wiring = _UNSEEN
) -> AsyncIterator[Child]:
    """As `open_child`, but it is reached by two pipes. `command_for` gets their numbers there."""
    assert sys.platform != "win32"
    (they_read, we_write), (we_read, they_write) = os.pipe(), os.pipe()
    line = trio.StapledStream(trio.lowlevel.FdStream(we_write), trio.lowlevel.FdStream(we_read))
    theirs = they_read, they_write
    async with line, AsyncExitStack() as stack:
        try:
            opening = open_child(
                command_for(f"{they_read},{they_write}"), replace(wiring, inherited=theirs)
            )
            child = await stack.enter_async_context(opening)
        finally:
            for each in theirs:
                os.close(each)
        child.line = line
        yield child
