"""The terminal front from start to finish, for a program that it launches or attaches to."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import BinaryIO

import trio

from scriptdbg_editor import connecting
from scriptdbg_editor.child import Child, open_child
from scriptdbg_editor.client import Client
from scriptdbg_editor.errors import ConnectError, LaunchError, Unauthorized
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_editor.terminal.output import JsonOutput, TextOutput, json_lines
from scriptdbg_editor.terminal.script import run_script
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.text import columns, safe, styled, titles

_STDIN = 0
_NO_CONNECTION = 1
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@dataclass(frozen=True)
class Options:
    scripts: tuple[BinaryIO, ...] = ()
    """Where the commands come from, in order, if not from stdin."""
    json: bool = False
    opening: tuple[str, ...] = ()
    """Commands to run before the user's. Their results are shown as events."""
    introduction: str = ""
    """What to tell a person after those."""
    suggestions: tuple[tuple[str, str], ...] = ()
    """Commands for that person to try, each with its purpose."""


def debug(command: Sequence[str], options: Options) -> int:
    """Launch a command that waits for `start`, and debug it. Gives the exit code."""
    front = _Front(options)
    return trio.run(front.run, lambda: front.debug(command))


def attach(target: str | None, options: Options) -> int:
    """Debug a running target. Gives the exit code."""
    front = _Front(options)
    return trio.run(front.run, lambda: front.attach(target))


def report_bad_usage(message: str) -> None:
    """Tell a reader of JSON why there will be no session."""
    JsonOutput().show([reports.Failure(code="launch_failed", message=message)])


def list_targets(*, json: bool) -> None:
    """Show the running targets, without their tokens."""
    found = [
        {"pid": record.pid, "name": record.name, "address": record.address}
        for record in connecting.running_targets()
    ]
    if json:
        print(json_lines(found), end="")
    elif found:
        rows = [[str(value) for value in target.values()] for target in found]
        TextOutput().write_lines(columns([titles("Pid", "Name", "Address"), *rows]))
    else:
        print("No target is running.")


class _Front:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._output = JsonOutput() if options.json else TextOutput()
        self._shell: Shell | None = None
        at_terminal = os.isatty(_STDIN) and sys.stdout.isatty()
        self._interactive = at_terminal and not options.scripts and not options.json

    async def run(self, work: Callable[[], Awaitable[int]]) -> int:
        """Do the work, unless a signal ends it. Either way it cleans up."""
        code = 0

        async def watch_signals() -> None:
            nonlocal code
            async for number in received:
                if number != signal.SIGINT or not self._take_ctrl_c():
                    code = 128 + number
                    working.cancel()

        with trio.open_signal_receiver(*_SIGNALS) as received, trio.CancelScope() as working:
            async with in_background(watch_signals):
                try:
                    return await work()
                except ConnectError as error:
                    return self._fail_to_begin(error)
        return code

    async def debug(self, command: Sequence[str]) -> int:
        async with open_child(command) as child:
            async with child.connected() as client:
                shell = await self._converse(client, launched=True)
                if shell.session.ended:
                    return await self._child_ended(shell, child)
                if shell.leaving != "detach":
                    return 0
                child.release(self._show_line)
            code = await child.wait()
            self._output.show([reports.Exit(code=code)])
            return code

    async def attach(self, target: str | None) -> int:
        async with connecting.attach(target) as client:
            shell = await self._converse(client, launched=False)
            return 0 if shell.session.lost is None else _NO_CONNECTION

    async def _converse(self, client: Client, *, launched: bool) -> Shell:
        session = Session(client)
        shell = self._shell = Shell(session, TABLE, self._output, launched=launched)
        async with session.following():
            await self._open(shell)
            if self._interactive:
                from scriptdbg_editor.terminal.prompt import run_prompt  # Slow to import.

                await run_prompt(shell)
            else:
                for descriptor in [each.fileno() for each in self._options.scripts] or [_STDIN]:
                    await run_script(shell, descriptor)
        shell.tell_end()
        self._shell = None
        return shell

    async def _open(self, shell: Shell) -> None:
        for line in self._options.opening:
            self._output.show([(await shell.run(line))[1]])
        shell.repeat_line = ""
        if self._options.introduction:
            suggested = self._options.suggestions
            rows = ((styled(f"  {what}", "bold"), styled(why)) for what, why in suggested)
            self._output.write_lines([[], styled(self._options.introduction), *columns(rows), []])
        elif self._interactive:
            self._output.write_lines([styled(_greeting(shell))])
        await shell.tell_news()

    async def _child_ended(self, shell: Shell, child: Child) -> int:
        code = await child.wait_briefly()
        if shell.session.lost is not None or not shell.model.started:
            _write_stderr(_after(shell.last_complaint, child.stderr))
        if shell.model.exit_code is not None:
            return shell.model.exit_code
        if code is None:
            return _NO_CONNECTION
        self._output.show([reports.Exit(code=code)])
        return code

    def _take_ctrl_c(self) -> bool:
        """Ctrl-C goes to the command that is running. With none, it ends a script."""
        if self._shell is None:
            return False
        if self._interactive:
            self._output.write("\r")  # What comes next covers the terminal's "^C".
        return self._shell.interrupt_command() or self._interactive

    def _show_line(self, stream: str, text: str) -> None:
        self._output.show([reports.Output(thread=None, kind=stream, text=text)])

    def _fail_to_begin(self, error: ConnectError) -> int:
        if self._options.json:
            kinds = {LaunchError: "launch_failed", Unauthorized: "unauthorized"}
            code = kinds.get(type(error), "cannot_connect")
            self._output.show([reports.Failure(code=code, message=str(error))])
        if isinstance(error, LaunchError):
            _write_stderr(str(error))
            return error.exit_code or _NO_CONNECTION
        _write_stderr(f"Error: {error}")
        return _NO_CONNECTION


def _greeting(shell: Shell) -> str:
    model = shell.model
    if not model.started:
        state = "waits for `run` or `start`"
    else:
        state = "is stopped" if model.stop else "is running: Ctrl-C pauses it"
    return f"{model.name} (pid {model.pid}) {state}. `help` lists the commands."


def _after(complaint: str, stderr: str) -> str:
    """What follows a complaint and its indented stack. Events have shown the rest."""
    if not complaint or complaint not in stderr:
        return stderr
    later = stderr.rpartition(complaint)[2].splitlines()[1:]
    return "\n".join(dropwhile(lambda line: line.startswith(" "), later))


def _write_stderr(text: str) -> None:
    for line in text.splitlines():
        print(safe(line), file=sys.stderr)
