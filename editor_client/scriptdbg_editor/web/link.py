"""Which target the editor is connected to: launching, attaching, and how each one ended."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

import trio

from scriptdbg_editor import connecting
from scriptdbg_editor.child import Child, open_child
from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.panel import Refusal
from scriptdbg_editor.wiring import Wiring

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

State = Literal["none", "connecting", "connected", "ended", "lost", "failed"]

_STDOUT, _STDERR = 1, 2
_LAST_WORDS = 20  # Lines of stderr, from a program that crashed.


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    """It makes a target that waits for `start`."""
    path: str
    """Its file. For a module, a path that stands for it."""
    has_streams: bool
    """It may read and write in ways that no event copies, so it gets our terminal."""


@dataclass(frozen=True)
class Plan:
    """What the editor opens on. With neither, it offers the running targets."""

    program: Program | None = None
    target: str | None = None
    starts: bool = False


class Link:
    """A launched program outlives our connection to it, so that the user can look at another
    target and come back. It ends with the editor."""

    def __init__(self, bench: Workbench, plan: Plan) -> None:
        self.program = plan.program
        self.state: State = "none"
        self.note = ""
        """How the last connection ended."""
        self.is_ours = False
        """The target, or the last one, is the program that we launched."""
        self._bench = bench
        self._plan = plan
        self._next: Callable[[], Awaitable[None]] | None = None
        self._connection = trio.CancelScope()
        self._child: Child | None = None
        self._child_life = trio.CancelScope()
        self._starts = False

    async def run(self) -> None:
        if self.program:
            self.launch(start=self._plan.starts)
        elif self._plan.target:
            self.attach(self._plan.target)
        async with in_background() as self._tasks:
            while True:
                await self._bench.changes.until(lambda: self._next)
                work, self._next = self._next, None
                assert work is not None
                with trio.CancelScope() as self._connection:
                    try:
                        await work()
                    except ClientError as error:
                        self._bench.console.complain(str(error))
                        self._end("failed", str(error).strip().partition("\n")[0])

    def launch(self, *, start: bool) -> None:
        if self.program is None:
            raise Refusal("the editor was given no program to launch")
        self._kill_child()
        self.is_ours = True
        self._switch_to(partial(self._launch, self.program), start)

    def attach(self, target: str) -> None:
        child = self._child if self._child and not self._child.has_ended() else None
        if child:
            child.release()
        self.is_ours = child is not None and target == str(child.pid)
        if child and self.is_ours:
            self._switch_to(partial(self._debug, child), start=False)
        else:
            self._switch_to(partial(self._attach, target), start=False)

    def start_when_ready(self) -> None:
        self._starts = True

    def stop(self) -> None:
        """End our own program, or leave another to run on."""
        if self.is_ours:
            self._kill_child()
        self._next = None
        self._connection.cancel()
        self._end("ended", "Stopped" if self.is_ours else "Detached: the program runs on")

    def _switch_to(self, work: Callable[[], Awaitable[None]], start: bool) -> None:
        self._connection.cancel()
        self._next, self._starts = work, start
        self.state, self.note = "connecting", ""
        self._bench.changed()

    def _kill_child(self) -> None:
        if self._child:
            self._child.kill()  # Before the connection closes and lets it run on.
        self._child = None
        self._child_life.cancel()

    async def _launch(self, program: Program) -> None:
        self._bench.turn_to(program.path)
        self._bench.files.offer(program.path)
        self._child_life = trio.CancelScope()
        self._child = await self._tasks.start(self._keep_child, program, self._child_life)
        assert self._child is not None
        await self._debug(self._child)

    async def _keep_child(
        self, program: Program, life: trio.CancelScope, task_status: trio.TaskStatus[Child]
    ) -> None:
        wiring = Wiring(stdout=subprocess.DEVNULL)
        if program.has_streams:
            wiring = Wiring(None, _STDOUT, environment={"PYTHONUNBUFFERED": "1"})
        with life:
            async with open_child(program.command, wiring) as child:
                if program.has_streams:
                    _echo_stderr(child)
                task_status.started(child)
                await trio.sleep_forever()

    async def _debug(self, child: Child) -> None:
        async with child.connected() as client:
            session = Session(client, child.wait)
            await self._bench.work_with(session, partial(self._begin, session))
        if child.killer is None:
            self._end_with(session)
            return
        if last_words := child.stderr.splitlines()[-_LAST_WORDS:]:
            self._bench.console.complain("\n".join(last_words))
        self._end("lost", f"The program died of signal {_signal_name(child.killer)}")

    async def _attach(self, target: str) -> None:
        async with connecting.attach(target) as client:
            session = Session(client)
            try:
                await self._bench.work_with(session, partial(self._begin, session))
            finally:
                await self._bench.breakpoints.withdraw_from(client)
        self._end_with(session)

    async def _begin(self, session: Session) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        self.state = "connected"
        self._bench.changed()
        if self._starts and not session.model.started:
            await session.start()

    def _end_with(self, session: Session) -> None:
        if session.lost is not None:
            self._end("lost", f"The target is gone: {session.lost}")
        else:
            self._end("ended", f"Exited with code {session.model.exit_code}")

    def _end(self, state: State, note: str) -> None:
        if self._next is None:  # Or else the user has already moved on.
            self.state, self.note = state, note
            if state != "failed":
                self._bench.console.remark(note)
            self._bench.changed()


def _echo_stderr(child: Child) -> None:
    """It comes through a pipe, so that we have the last words of a program that fails."""
    unwritten: list[str] = []

    def take(stream: str, text: str) -> None:
        child.remember(stream, text)
        unwritten.append(text)

    def write(data: bytes) -> None:
        with suppress(OSError):
            while data:
                data = data[os.write(_STDERR, data) :]

    async def flush() -> None:
        data = "".join(unwritten).encode(errors="replace")
        unwritten.clear()
        await trio.to_thread.run_sync(write, data, abandon_on_cancel=True)

    child.on_text, child.throttle = take, flush


def _signal_name(number: int) -> str:
    return f"{number} ({signal.strsignal(number)})"
