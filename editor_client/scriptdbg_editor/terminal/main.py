"""The terminal front from start to finish, for a program that it launches or attaches to."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext, suppress
from dataclasses import dataclass
from itertools import dropwhile
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import trio

from scriptdbg_editor.connection import connecting
from scriptdbg_editor.connection.stale_builds import warning_of
from scriptdbg_editor.errors import ConnectError, LaunchError, Unauthorized
from scriptdbg_editor.features.diagrams import Describer
from scriptdbg_editor.features.tapes import position
from scriptdbg_editor.launching.child import Child
from scriptdbg_editor.launching.stdio import Wiring, through_pipes, through_pty
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import ENDING_SIGNALS, in_background
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_editor.terminal.keyboard import Keyboard, open_keyboard
from scriptdbg_editor.terminal.output import JsonOutput, TextOutput
from scriptdbg_editor.terminal.relay import relay
from scriptdbg_editor.terminal.restarting import Legacy, take_over
from scriptdbg_editor.terminal.script import LineReader, run_script
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.stalls import pause_when_stuck
from scriptdbg_editor.terminal.text import columns, styled
from scriptdbg_editor.text import safe
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_protocol import requests
from scriptdbg_protocol.targets import TargetRecord

if TYPE_CHECKING:
    from prompt_toolkit.key_binding import KeyPress

    from scriptdbg_editor.remote.waiting import Expectation

_STDIN = 0
_NO_CONNECTION = 1
_FOUND_FAULT = 3  # As `scriptdbg run` gives.
_OFFSPRING_SECONDS = 0.2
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


class Handover(NamedTuple):
    """All that a `restart` must bring to a new process. It can be pickled."""

    legacy: Legacy
    trace: TraceStore
    scripts: list[LineReader]
    typed_ahead: list[KeyPress]


Launcher = Callable[[Wiring], AbstractAsyncContextManager[Child]]
"""Sets going a program that waits for `start`."""


def debug(launch: Launcher, options: Options, *, real_streams: bool = False) -> int:
    """Launch a program, and debug it. Gives the exit code.

    With `real_streams` the program has a stdin, and what it writes is read from its stdout and
    stderr rather than from events.
    """
    front = _Front(options)
    debug_it = front.debug_with_streams if real_streams else front.debug
    return trio.run(front.run, lambda: front.run_after_run(lambda: debug_it(launch)))


def debug_once(launch: Launcher, options: Options, earlier: Handover | None) -> int | Handover:
    """As `debug`, for a program that cannot run twice in this process. A `restart` ends it."""
    front = _Front(options)
    if earlier is not None:
        front.take(earlier)
    return trio.run(front.run_once, launch)


def attach(target: str | None, options: Options) -> int:
    """Debug a running target. Gives the exit code."""
    front = _Front(options)
    return trio.run(front.run, lambda: front.attach(target))


def attach_arrivals(expected: Expectation, options: Options) -> int:
    """Wait for a target that has no port, and debug it. Gives the exit code."""
    front = _Front(options)
    return trio.run(front.run, lambda: front.attach_arrivals(expected))


def report_bad_usage(message: str, code: str = "launch_failed") -> None:
    """Tell a reader of JSON why there will be no session."""
    JsonOutput().show([reports.Failure(code=code, message=message)])


class _Front:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._output = JsonOutput() if options.json else TextOutput()
        self._shell: Shell | None = None
        self._forward_ctrl_c: Callable[[], bool] = lambda: False
        """Says whether the program took it."""
        self._command_files = [each.fileno() for each in options.scripts] or [_STDIN]
        self._scripts = [LineReader(each) for each in self._command_files]
        self._trace = TraceStore()
        self._restarted: Legacy | None = None
        """That of the program which is to be launched again."""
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

        with trio.open_signal_receiver(*ENDING_SIGNALS) as received, trio.CancelScope() as working:
            async with in_background(watch_signals):
                try:
                    return await work()
                except ConnectError as error:
                    return self._fail_to_begin(error)
        return code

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

    async def attach(self, target: str | None) -> int:
        async with connecting.attach(target) as client:
            shell = Shell(Session(client), TABLE, self._output)
            await self._converse(shell)
            return 0 if shell.session.lost is None else _NO_CONNECTION

    async def attach_arrivals(self, expected: Expectation) -> int:
        from scriptdbg_editor.terminal.waiting import debug_arrivals

        async def converse(shell: Shell, before: Shell | None) -> None:
            self._restarted = Legacy.of(before) if before else None
            try:
                await self._converse(shell)
            finally:
                self._shell = None

        scripts = None if self._interactive else self._scripts
        return await debug_arrivals(expected, self._output, converse, scripts)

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

    async def _converse(self, shell: Shell, keyboard: Keyboard | None = None) -> None:
        self._shell, shell.describer = shell, self._options.describer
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

    async def _child_ended(self, shell: Shell, child: Child) -> int:
        code = await child.wait_briefly()
        if shell.session.lost is not None or not shell.model.started:
            _write_stderr(_after(shell.last_complaint, child.stderr))
        if shell.model.exit_code is not None:
            return shell.model.exit_code
        return _NO_CONNECTION if code is None else self._tell_exit(code)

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
            _write_stderr(str(error))
            return error.exit_code or _NO_CONNECTION
        _write_stderr(f"Error: {error}")
        return _NO_CONNECTION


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
    return os.path.sameopenfile(descriptor, _STDIN)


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


def _after(complaint: str, stderr: str) -> str:
    """What follows a complaint and its indented stack. Events have shown the rest."""
    if not complaint or complaint not in stderr:
        return stderr
    later = stderr.rpartition(complaint)[2].splitlines()[1:]
    return "\n".join(dropwhile(lambda line: line.startswith(" "), later))


def _write_stderr(text: str) -> None:
    for line in text.splitlines():
        print(safe(line), file=sys.stderr)
