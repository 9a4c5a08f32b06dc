"""A session with a program that is our child: its streams, its restarts and its exit code."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext, suppress
from itertools import dropwhile
from typing import TYPE_CHECKING, NamedTuple

import trio

from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.launching.child import Child
from scriptdbg_editor.launching.stdio import Wiring, through_pipes, through_pty
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_editor.terminal.front import NO_CONNECTION, STDIN, Front, Options, write_stderr
from scriptdbg_editor.terminal.keyboard import open_keyboard
from scriptdbg_editor.terminal.relay import relay
from scriptdbg_editor.terminal.restarting import Legacy
from scriptdbg_editor.terminal.script import LineReader
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_protocol import requests
from scriptdbg_protocol.targets import TargetRecord

if TYPE_CHECKING:
    from prompt_toolkit.key_binding import KeyPress


_FOUND_FAULT = 3  # As `scriptdbg run` gives.
_OFFSPRING_SECONDS = 0.2


class Handover(NamedTuple):
    """All that a `restart` must bring to a new process. It can be pickled."""

    legacy: Legacy
    trace: TraceStore
    scripts: list[LineReader]
    typed_ahead: list[KeyPress]


Launcher = Callable[[Wiring], AbstractAsyncContextManager[Child]]
"""Sets going a program that waits for `start`."""


class LaunchingFront(Front):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._trace = TraceStore()

    async def run_after_run(self, debug: Callable[[], Awaitable[int]]) -> int:
        stdin = self._options.stdin
        code = await debug()
        while self._restarted is not None:
            if stdin is not None:
                with suppress(OSError):  # A pipe goes on from where it is.
                    os.lseek(stdin.fileno(), 0, os.SEEK_SET)
            code = await debug()
        return code

    async def run_once(self, launch: Launcher) -> int | Handover:
        handover = None

        async def work() -> int:
            nonlocal handover
            code = await self.debug(launch)
            if self._restarted is not None:
                handover = Handover(self._restarted, self._trace, self._scripts, self._take_keys())
            return code

        code = await self.run(work)
        return handover or code

    def take(self, earlier: Handover) -> None:
        self._restarted, self._trace, self._scripts, keys = earlier
        if keys:
            from scriptdbg_editor.terminal.typeahead import put_back

            put_back(keys)

    def _take_keys(self) -> list[KeyPress]:
        if not self._interactive:
            return []
        from scriptdbg_editor.terminal.typeahead import take

        return take()

    async def debug(self, launch: Launcher) -> int:
        tape_before = _version_of(self._options.tape)
        async with launch(Wiring()) as child, in_background() as tasks, AsyncExitStack() as last:
            async with child.connected() as client:
                shell = Shell(
                    Session(client), TABLE, self._output, launched=True, trace=self._trace
                )
                last.callback(self._tell_of_tape, shell, child, tape_before)
                await self._converse(shell)
                if shell.session.ended:
                    return await self._child_ended(shell, child)
                if shell.leaving != "detach":
                    return _code_on_leaving(shell)
                child.release()
                await tasks.start(relay, child, self._output, {})
            return self._tell_exit(await child.wait())

    async def debug_with_streams(self, launch: Launcher) -> int:
        async with (
            launch(self._wiring()) as child,
            open_keyboard(child) if child.takes_input else nullcontext() as keyboard,
            in_background() as tasks,
        ):
            async with child.connected() as client:
                await client.request(requests.SetStreamCopies(enabled=False))
                await tasks.start(relay, child, self._output, child.written)
                tasks.start_soon(self._tell_offspring, child)
                session = Session(client, lambda: self._process_end(child))
                shell = Shell(
                    session, TABLE, self._output, launched=True, relayed=True, trace=self._trace
                )
                self._forward_ctrl_c = lambda: _interrupt_if_detached(shell, child)
                await self._converse(shell, keyboard)
                if shell.model.exit_code is not None:
                    return shell.model.exit_code
                if shell.leaving != "detach":
                    return _code_on_leaving(shell)
                child.release()
            if keyboard is not None:
                tasks.start_soon(keyboard.lend)
            return self._tell_exit(await child.wait())

    def _wiring(self) -> Wiring:
        stdin = self._program_stdin()
        on_screen = sys.stdout.isatty() and not self._options.json
        terminal = through_pty(stdin) if on_screen else None
        return terminal or through_pipes(stdin, merged=not self._options.json)

    def _program_stdin(self) -> int | None:
        if self._options.stdin is not None:
            return self._options.stdin.fileno()
        if self._interactive:
            return subprocess.PIPE
        return subprocess.DEVNULL if any(map(_is_stdin, self._command_files)) else None

    async def _tell_offspring(self, child: Child) -> None:
        known: list[TargetRecord] = []
        while True:
            await trio.sleep(_OFFSPRING_SECONDS)
            with suppress(ConnectError):
                before, known = known, child.offspring()
                new = (each for each in known if each not in before)
                self._output.show(reports.Child(pid=each.pid, name=each.name) for each in new)

    async def _child_ended(self, shell: Shell, child: Child) -> int:
        code = await child.wait_briefly()
        if shell.session.lost is not None or not shell.model.started:
            write_stderr(_after(shell.last_complaint, child.stderr))
        if shell.model.exit_code is not None:
            return shell.model.exit_code
        return NO_CONNECTION if code is None else self._tell_exit(code)

    async def _process_end(self, child: Child) -> int:
        if (code := await child.wait_briefly()) is None:
            self._output.show([reports.Notice(text="the program runs on without the debugger")])
            code = await child.wait()
        if child.killer is not None:
            why = f"the program got signal {child.killer} ({signal.strsignal(child.killer)})"
            self._output.show([reports.Notice(text=why)])
        return code

    def _tell_of_tape(self, shell: Shell, child: Child, before: object) -> None:
        if (tape := self._options.tape) is None or not shell.model.started:
            return
        if _version_of(tape) not in (None, before):
            text = f"the run is recorded in {tape.removeprefix(os.path.join(os.getcwd(), ''))}"
        else:
            child.catch_up()
            causes = [line for line in child.stderr.splitlines() if tape in line]
            text = causes[-1] if causes else f"the tape {tape} was not written"
        self._output.show([reports.Notice(text=text)])

    def _tell_exit(self, code: int) -> int:
        self._output.show([reports.Exit(code=code)])
        return code


def _code_on_leaving(shell: Shell) -> int:
    """A script that ends at a deadlock must not pass for a success."""
    return _FOUND_FAULT if shell.has_stopped_for_finding else 0


def _interrupt_if_detached(shell: Shell, child: Child) -> bool:
    if shell.leaving == "detach":
        child.interrupt()
    return shell.leaving == "detach"


def _version_of(path: str | None) -> tuple[int, int] | None:
    with suppress(OSError):
        if path is not None:
            return (status := os.stat(path)).st_ino, status.st_mtime_ns
    return None


def _is_stdin(descriptor: int) -> bool:
    return os.path.sameopenfile(descriptor, STDIN)


def _after(complaint: str, stderr: str) -> str:
    """What follows a complaint and its indented stack. Events have shown the rest."""
    if not complaint or complaint not in stderr:
        return stderr
    later = stderr.rpartition(complaint)[2].splitlines()[1:]
    return "\n".join(dropwhile(lambda line: line.startswith(" "), later))
