"""A program that the editor runs in a terminal, through `launcher`."""

from __future__ import annotations

import hmac
import json
import os
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

import trio

from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.launching.program import LAUNCH_TIMEOUT, Launched, new_token, patience_for
from scriptdbg_editor.remote.strangers import Strangers
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol.address import LOOPBACK
from scriptdbg_protocol.targets import TOKEN_VARIABLE

_LAUNCHER = str(Path(__file__).with_name("launcher.py"))
_KILLED = 128 + 9
_MAX_REPORT_BYTES = 64 * 1024


class _Link:
    """A connection on which each line is a JSON object."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._received = b""

    async def receive(self) -> Json:
        """An empty one at the end, or after anything else."""
        with suppress(OSError, ValueError, RecursionError, trio.ClosedResourceError):
            while b"\n" not in self._received and len(self._received) < _MAX_REPORT_BYTES:
                await trio.lowlevel.wait_readable(self.socket)
                if not (data := self.socket.recv(_MAX_REPORT_BYTES)):
                    return {}
                self._received += data
            line, _, self._received = self._received.partition(b"\n")
            if isinstance(report := json.loads(line), dict):
                return report
        return {}


class InTerminal(Launched):
    def __init__(self, link: _Link, pid: int, token: str, patience: int) -> None:
        super().__init__(pid, token, patience)
        self._link = link
        self._code = _KILLED  # Unless the launcher lives to say otherwise.
        self._ended = trio.Event()

    def has_ended(self) -> bool:
        return self._ended.is_set()

    async def wait(self) -> int:
        await self._ended.wait()
        return self._code

    def terminate(self) -> None:
        self._order(b"terminate\n")

    def abandon(self) -> None:
        self._order(b"abandon\n")

    def kill(self) -> None:
        """The launcher has the patience, so that it holds even if we die."""
        with suppress(OSError):
            self._link.socket.shutdown(socket.SHUT_WR)

    def _order(self, line: bytes) -> None:
        with suppress(OSError):
            self._link.socket.sendall(line)

    async def _watch(self) -> None:
        self._code = (await self._link.receive()).get("code", _KILLED)
        self._ended.set()


@asynccontextmanager
async def open_in_terminal(
    editor: Editor, kind: str, command: Sequence[str], cwd: str, env: Mapping[str, str | None]
) -> AsyncIterator[InTerminal]:
    """Leaving the block, or dying in it, kills the program, unless it has ended."""
    token = new_token()
    orders: Json
    orders = {"command": command, "cwd": cwd, "env": {**env, TOKEN_VARIABLE: token}, "token": token}
    orders |= {"patience": patience_for(command)}
    with (
        socket.create_server((LOOPBACK, 0)) as listener,
        tempfile.TemporaryDirectory(prefix="scriptdbg-launch-") as folder,
        trio.move_on_after(LAUNCH_TIMEOUT) as patience,
    ):
        orders_file = Path(folder, "orders.json")
        orders_file.write_text(json.dumps({**orders, "address": listener.getsockname()}))
        words = [sys.executable, "-I", "-S", _LAUNCHER, os.fspath(orders_file)]
        link, greeting = await _meet(
            listener,
            token,
            lambda: editor.ask("runInTerminal", kind=kind, title="scriptdbg", cwd=cwd, args=words),
        )
    if patience.cancelled_caught:
        raise ConnectError(f"the terminal did not run the program within {LAUNCH_TIMEOUT:g} s")
    with link.socket:
        if "error" in greeting:
            raise ConnectError(f"cannot run {command[0]}: {greeting['error']}")
        program = InTerminal(link, greeting["pid"], token, orders["patience"])
        async with in_background(program._watch):
            yield program


async def _meet(
    listener: socket.socket, token: str, summon: Callable[[], Awaitable[object]]
) -> tuple[_Link, Json]:
    """Wait for the launcher. Anyone may connect first, and some editors never answer `summon`."""
    sender, arrivals = trio.open_memory_channel[tuple[_Link, Json]](0)
    strangers = Strangers()

    async def greet(link: _Link) -> None:
        with ExitStack() as stranger, strangers.tolerating():
            stranger.callback(link.socket.close)
            greeting = await link.receive()
            if hmac.compare_digest(ascii(greeting.get("token")), ascii(token)):
                await sender.send((link, greeting))
                stranger.pop_all()

    async def accept() -> None:
        listener.setblocking(False)
        while True:
            await trio.lowlevel.wait_readable(listener)
            with suppress(OSError):
                tasks.start_soon(greet, _Link(listener.accept()[0]))

    async with in_background(summon, accept) as tasks:
        return await arrivals.receive()
