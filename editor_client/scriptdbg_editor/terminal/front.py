"""A session with any target: the signals, the greeting, and where the commands come from."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

import trio

from scriptdbg_editor.connection import connecting
from scriptdbg_editor.connection.stale_builds import warning_of
from scriptdbg_editor.errors import ConnectError, LaunchError, Unauthorized
from scriptdbg_editor.features.diagrams import Describer
from scriptdbg_editor.features.tapes import position
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import ENDING_SIGNALS, in_background
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_editor.terminal.keyboard import Keyboard
from scriptdbg_editor.terminal.output import JsonOutput, TextOutput
from scriptdbg_editor.terminal.restarting import Legacy, take_over
from scriptdbg_editor.terminal.script import LineReader, run_script
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.stalls import pause_when_stuck
from scriptdbg_editor.terminal.text import columns, styled
from scriptdbg_editor.text import safe

if TYPE_CHECKING:
    from scriptdbg_editor.remote.waiting import Expectation

STDIN = 0
NO_CONNECTION = 1
_HISTORY_SHOWN = 20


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
    stdin: BinaryIO | None = None
    """What a program with real streams reads, in place of our own stdin."""
    tape: str | None = None
    """The file that the program writes as it ends."""
    describer: Describer | None = None


class Front:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._output = JsonOutput() if options.json else TextOutput()
        self._shell: Shell | None = None
        self._forward_ctrl_c: Callable[[], bool] = lambda: False
        """Says whether the program took it."""
        self._command_files = [each.fileno() for each in options.scripts] or [STDIN]
        self._scripts = [LineReader(each) for each in self._command_files]
        self._restarted: Legacy | None = None
        """That of the program which is to be launched again."""
        at_terminal = os.isatty(STDIN) and sys.stdout.isatty()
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

        with trio.open_signal_receiver(*ENDING_SIGNALS) as received, trio.CancelScope() as working:
            async with in_background(watch_signals):
                try:
                    return await work()
                except ConnectError as error:
                    return self._fail_to_begin(error)
        return code

    async def attach(self, target: str | None) -> int:
        async with connecting.attach(target) as client:
            shell = Shell(Session(client), TABLE, self._output)
            await self._converse(shell)
            return 0 if shell.session.lost is None else NO_CONNECTION

    async def attach_arrivals(self, expected: Expectation) -> int:
        from scriptdbg_editor.terminal.waiting import debug_arrivals

        async def rejoin(shell: Shell, before: Shell | None) -> None:
            self._restarted = Legacy.of(before) if before else None
            try:
                await self._converse(shell)
            finally:
                self._shell = None

        scripts = None if self._interactive else self._scripts
        return await debug_arrivals(expected, self._output, rejoin, scripts)

    async def _converse(self, shell: Shell, keyboard: Keyboard | None = None) -> None:
        self._shell, shell.inspector.describer = shell, self._options.describer
        async with (
            shell.session.following(batching=True),
            in_background(lambda: pause_when_stuck(shell), shell.console.keep_telling),
        ):
            await _warn_of_stale_build(shell)
            await (self._reopen(shell, self._restarted) if self._restarted else self._open(shell))
            if self._interactive:
                from scriptdbg_editor.terminal.prompt import run_prompt  # Slow to import.

                await run_prompt(shell, keyboard)
            else:
                for script in self._scripts:
                    await run_script(shell, script)
        shell.tell_end()
        self._restarted = Legacy.of(shell) if shell.leaving == "restart" else None
        self._shell = None

    async def _reopen(self, shell: Shell, before: Legacy) -> None:
        await take_over(shell, before)
        await _join_console(shell)
        if self._interactive and not shell.session.ended:
            self._output.write_lines(map(styled, _greeting(shell)))
        await shell.tell_news()

    async def _open(self, shell: Shell) -> None:
        await _join_console(shell)
        for line in self._options.opening:
            self._output.show([(await shell.run(line))[1]])
        shell.repeat_line = ""
        if self._options.introduction:
            suggested = self._options.suggestions
            rows = ((styled(f"  {what}", "bold"), styled(why)) for what, why in suggested)
            self._output.write_lines([[], styled(self._options.introduction), *columns(rows), []])
        elif self._interactive:
            self._output.write_lines(map(styled, _greeting(shell)))
        await shell.tell_news()

    def _take_ctrl_c(self) -> bool:
        """Ctrl-C goes to the command that is running. With none, it ends a script."""
        if self._forward_ctrl_c():
            return True
        if self._shell is None:
            return False
        if self._interactive:
            self._output.write("\r")  # What comes next covers the terminal's "^C".
        return self._shell.interrupt_command() or self._interactive

    def _fail_to_begin(self, error: ConnectError) -> int:
        if self._options.json:
            kinds = {LaunchError: "launch_failed", Unauthorized: "unauthorized"}
            code = kinds.get(type(error), "cannot_connect")
            self._output.show([reports.Failure(code=code, message=str(error))])
        if isinstance(error, LaunchError):
            write_stderr(str(error))
            return error.exit_code or NO_CONNECTION
        write_stderr(f"Error: {error}")
        return NO_CONNECTION


async def _warn_of_stale_build(shell: Shell) -> None:
    if not shell.launched and (stale := await shell.session.stale_files()):
        files = tuple(reports.StaleFile(**each._asdict()) for each in stale)
        shell.output.show([reports.StaleBuild(files=files, message=warning_of(stale))])


async def _join_console(shell: Shell) -> None:
    following = shell.following
    if following.shows_console and (
        earlier := await shell.console.join(shell.session, following.console, _HISTORY_SHOWN)
    ):
        text = f"the console has {earlier} more before these; `console COUNT` shows them"
        shell.output.show([reports.Notice(text=text)])


def _greeting(shell: Shell) -> Iterator[str]:
    model = shell.model
    if not model.started:
        state = "waits for `run` or `start`"
    else:
        state = "is stopped" if model.stop else "is running: Ctrl-C pauses it"
    yield f"{model.name} (pid {model.pid}) {state}. `help` lists the commands."
    if tape := model.tape:
        where = position(tape.kind, tape.seed, tape.frame, tape.frames)
        yield f"{where} `seek` and the `reverse-` commands move in it."


def write_stderr(text: str) -> None:
    for line in text.splitlines():
        print(safe(line), file=sys.stderr)
