"""Which target the editor is connected to: launching, attaching, and how each one ended."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

import trio

from scriptdbg_editor.connection import connecting
from scriptdbg_editor.errors import ClientError, Unauthorized
from scriptdbg_editor.features.diagrams import Describer
from scriptdbg_editor.launching.child import Child, open_child
from scriptdbg_editor.launching.stdio import Wiring
from scriptdbg_editor.remote.waiting import Expectation, Reception
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.panel import Refusal
from scriptdbg_editor.web.program import Program, Reruns
from scriptdbg_editor.web.stamps import Stamps, stamp_of
from scriptdbg_protocol.targets import TargetRecord

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

State = Literal["none", "connecting", "connected", "ended", "lost", "failed"]

_STDOUT, _STDERR = 1, 2
_LAST_WORDS = 20  # Lines of stderr, from a program that crashed.
_LOOK_SECONDS = 0.5
_STREAMS_REMARK = "Input, and the output of C code and child processes, use the editor's terminal."


@dataclass(frozen=True)
class Plan:
    """What the editor opens on. With neither, it offers the running targets."""

    program: Program | None = None
    target: str | None = None
    starts: bool = False
    checks_races: bool = False
    reruns: Reruns | None = None
    expected: Expectation | None = None
    describer: Describer | None = None


class Link:
    """A launched program outlives our connection to it, so that the user can look at another
    target and come back. It ends with the editor."""

    def __init__(self, bench: Workbench, plan: Plan) -> None:
        self.program = plan.program
        self.state: State = "none"
        self.note = ""
        """How the last connection ended."""
        self.has_failed = False
        self.name = os.path.basename(plan.program.path) if plan.program else ""
        """That of the target, or of the last one."""
        self.is_ours = False
        """The target, or the last one, is the program that we launched."""
        self.checks_races = plan.checks_races
        """That is the wish for the next launch."""
        self.is_checking_races = plan.checks_races
        self.reception = Reception(plan.expected or Expectation())
        self.record: TargetRecord | None = None
        """That of the target that we attached to, while we are with it, if it has one."""
        self._bench = bench
        self._plan = plan
        self._next: Callable[[], Awaitable[None]] | None = None
        self._connection = trio.CancelScope()
        self._child: Child | None = None
        self._child_life = trio.CancelScope()
        self._children = 0
        """How many have yet to end. One that is being recorded takes a moment to."""
        self._launched: Program | None = None
        self._old_tape: object = None
        self._starts = False
        self._stamps = Stamps()
        self._stops_on_entry = False

    async def run(self) -> None:
        if self.program:
            if self.program.has_streams:
                self._bench.console.remark(_STREAMS_REMARK)
            self.launch(start=self._plan.starts)
        elif self._plan.target:
            self.attach(self._plan.target)
        async with in_background(self._keep_fresh, self._welcome) as self._tasks:
            while True:
                await self._bench.changes.until(lambda: self._next)
                work, self._next = self._next, None
                assert work is not None
                with trio.CancelScope() as self._connection:
                    try:
                        await work()
                    except ClientError as error:
                        self._bench.console.complain(str(error))
                        self._end("failed", self._headline(error))

    def launch(self, *, start: bool, stop_on_entry: bool = False) -> None:
        if self.program is None:
            raise Refusal("the editor was given no program to launch")
        self._kill_child()
        self.is_checking_races = self.checks_races
        self.is_ours, self.name = True, os.path.basename(self.program.path)
        self._switch_to(partial(self._launch, self.program), start, stop_on_entry)

    def check_races(self, on: bool) -> None:
        """A program that has started is left to run as it is."""
        self.checks_races = on
        if self._is_outdated():
            self.launch(start=False)

    def attach(self, target: str) -> None:
        child, session = self._live_child(), self._bench.session
        if child:
            child.release()
        if session and session.model.started:
            self._bench.console.remark(f"{self.name} runs on")
        self.is_ours = child is not None and target == str(child.pid)
        if child and self.is_ours:
            self._switch_to(partial(self._debug, child), start=False)
        else:
            self._switch_to(partial(self._attach, target), start=False)

    async def start(self, *, stop_on_entry: bool = False) -> None:
        """Get the program going, from wherever it stands short of that."""
        session, child = self._bench.session, self._live_child()
        if self.state == "connecting":
            self._starts, self._stops_on_entry = True, stop_on_entry
        elif session is None and child and not self.is_ours:
            self.attach(str(child.pid))
            self._starts, self._stops_on_entry = True, stop_on_entry
        elif session is None or self._is_outdated():
            self.launch(start=True, stop_on_entry=stop_on_entry)
        elif not session.model.started:
            await session.start(stop_on_entry=stop_on_entry)

    def stop(self) -> None:
        """End our own program, or leave another to run on."""
        if self.is_ours:
            self._kill_child()
        self._next = None
        self._connection.cancel()
        self.reception.note_parting(is_final=True)
        self._end("ended", "Stopped" if self.is_ours else "Detached: the program runs on")

    async def let_run_end(self) -> None:
        """Wait for a run that is ending, which answers no more and has yet to write its tape."""
        await self._bench.changes.until(lambda: not self._is_ending())

    def awaits_tape(self) -> bool:
        """Whether our run is ending, and is to leave a tape."""
        return bool(self._is_ending() and self.is_ours and self._launched and self._launched.tape)

    def last_tape(self) -> str | None:
        """The file of the tape that our program replayed, or that it wrote as it ended."""
        program = self._launched
        if not (self.is_ours and program and program.tape):
            return None
        is_new = stamp_of(program.tape) not in (None, self._old_tape)
        return program.tape if is_new or program.kind == "tape" else None

    def _switch_to(
        self, work: Callable[[], Awaitable[None]], start: bool, stop_on_entry: bool = False
    ) -> None:
        self._connection.cancel()
        self._next, self._starts, self._stops_on_entry = work, start, stop_on_entry
        self.state, self.note, self.has_failed = "connecting", "", False
        self._bench.changed()

    def _live_child(self) -> Child | None:
        return self._child if self._child and not self._child.has_ended() else None

    def _is_ending(self) -> bool:
        """Whether a run is over, but its connection or our program is still closing."""
        if self.state == "connected":
            return self._bench.session is None
        is_dying = bool(self._children) and self._child_life.cancel_called
        return self.state == "ended" and (self._bench.session is not None or is_dying)

    def _is_outdated(self) -> bool:
        """Whether our program, which has yet to start, has outdated text or options."""
        session = self._bench.session
        is_ready = self.state == "connected" and session and not session.model.started
        if not (self.is_ours and is_ready):
            return False
        is_edited = bool(self._stamps.changed(self._bench.files.paths))
        return is_edited or self.checks_races != self.is_checking_races

    async def _keep_fresh(self) -> None:
        while True:
            await trio.sleep(_LOOK_SECONDS)
            if self._is_outdated():
                self.launch(start=False)

    async def _welcome(self) -> None:
        """Join whoever calls while there is no target."""
        while True:
            await self._bench.changes.until(self._is_idle)
            record = await self.reception.next_target(or_a_newcomer=True)
            if self._is_idle():
                self.attach(record.address)

    def _is_idle(self) -> bool:
        return self.state not in ("connecting", "connected")

    def _headline(self, error: ClientError) -> str:
        folder = os.path.join(os.path.dirname(self.program.path), "") if self.program else ""
        return str(error).strip().partition("\n")[0].removeprefix(folder)

    def _kill_child(self) -> None:
        """One that is being recorded is ended by the blocks that hold it, with its tape written."""
        if self._child and not (self._launched and self._launched.kind == "seeded"):
            self._child.kill()  # Before the connection closes and lets it run on.
        self._child = None
        self._child_life.cancel()

    async def _launch(self, program: Program) -> None:
        await self._bench.changes.until(lambda: not self._children)
        self._launched, self._old_tape = program, program.tape and stamp_of(program.tape)
        self._bench.turn_to(program.path)
        self._bench.files.offer(program.path)
        self._stamps.changed(self._bench.files.paths)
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
        command = program.racing_command if self.is_checking_races else program.command
        self._children += 1
        try:
            with life:
                async with open_child(command, wiring) as child:
                    if program.has_streams:
                        _echo_stderr(child)
                    task_status.started(child)
                    await trio.sleep_forever()
        finally:
            self._children -= 1
            self._bench.changed()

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
        address, token, self.record = self._locate(target)
        self.reception.note_joining(self.record)
        is_final = True
        try:
            async with connecting.connect(address, token) as client:
                session = Session(client)
                try:
                    async with in_background(partial(self.reception.note_bystanders, session)):
                        await self._bench.work_with(session, partial(self._begin, session))
                finally:
                    self.reception.note_parting(is_final=session.lost is None)
                    await self._bench.breakpoints.set.leftovers.withdraw_from(client)
                    await self._bench.watchpoints.set.leftovers.withdraw_from(client)
        except ClientError as error:
            is_final = isinstance(error, Unauthorized)
            raise
        finally:
            self.record = None
            self.reception.note_parting(is_final=is_final)
        self._end_with(session)

    def _locate(self, target: str) -> tuple[str, str, TargetRecord | None]:
        for record in self.reception.roster.present:
            if record.address == target:
                return record.address, record.token, record
        address, token = connecting.locate(target)
        records = (each for each in connecting.running_targets() if each.address == address)
        return address, token, next(records, None)

    async def _begin(self, session: Session) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        self.state, self.name = "connected", session.model.name
        self._bench.changed()
        if self._is_outdated():
            self.launch(start=self._starts, stop_on_entry=self._stops_on_entry)
        elif self._starts and not session.model.started:
            await session.start(stop_on_entry=self._stops_on_entry)

    def _end_with(self, session: Session) -> None:
        if session.lost is not None:
            self._end("lost", f"The target is gone: {session.lost}")
        else:
            code = session.model.exit_code
            self._end("ended", f"Exited with code {code}", is_failure=bool(code))

    def _end(self, state: State, note: str, *, is_failure: bool = False) -> None:
        if self._next is None:  # Or else the user has already moved on.
            self.state, self.note = state, note
            self.has_failed = is_failure or state != "ended"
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
