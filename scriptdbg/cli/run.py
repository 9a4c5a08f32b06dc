"""`scriptdbg run`."""

from __future__ import annotations

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scriptdbg.cli.options import (
    GDSCRIPT,
    PYTHON,
    BadInput,
    ProgramCommand,
    ProgramOptions,
    program_options,
)
from scriptdbg.core.checks import Checks
from scriptdbg_protocol.address import LOOPBACK, Address

if TYPE_CHECKING:
    from scriptdbg.core.debugger import Debugger
    from scriptdbg_vm.hooks import Hooks

SWITCH_SECONDS = 0.001
"""How long a busy thread keeps the GIL. At Python's 5 ms, three of them cost main a frame."""
_ANY_PORT = Address(LOOPBACK, 0)


def _parse_address(context: click.Context, option: click.Parameter, text: str) -> Address | None:
    try:
        return None if text is None else Address.parse(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command(cls=ProgramCommand)
@click.option(
    "--listen",
    metavar="HOST:PORT",
    callback=_parse_address,
    help="Listen for clients here, rather than on a free loopback port.",
)
@click.option(
    "--no-listen",
    is_flag=True,
    help="Open no port, and run with no debugger unless a check such as --races needs it.",
)
@click.option("--wait", is_flag=True, help="Hold the program until a client starts it.")
@program_options
def run(program: ProgramOptions, listen: Address | None, no_listen: bool, wait: bool) -> None:
    """Run a Python program, or a Node or SceneTree script, open to debugger clients.

    A Python program, or with -m a module, runs just as Python would run it.

    A .gd script ends when it quits or has nothing left to do. The exit code is the one given to
    quit, or else 0; 1 after a script error; 2 for bad usage or a script that does not compile.

    In either language it is 3 if the program can never go on, or if --races found a race.
    """
    if no_listen and (listen or wait):
        raise click.UsageError("--no-listen cannot go with --listen or --wait.")
    if no_listen and (program.follow_forks or program.debugpy):
        raise click.UsageError("--no-listen cannot go with --follow-forks or --debugpy.")
    if no_listen and program.language == PYTHON and program.needs_debugger:
        raise click.UsageError(
            "--no-listen leaves a Python program with no debugger, "
            "so it cannot go with --races, --watch or --dump-after."
        )
    _RUNNERS[program.language](program, listen, no_listen, wait)


def _checks(program: ProgramOptions) -> Checks:
    return Checks(
        races=program.races,
        watches=program.watch,
        watch_log=program.watch_log,
        dump_after=program.dump_after,
        track_locks=not program.no_track_locks,
        ends_when_stuck=True,
    )


def _run_python(
    program: ProgramOptions, listen: Address | None, no_listen: bool, wait: bool
) -> None:
    from scriptdbg.process import launch
    from scriptdbg.process.options import StartupOptions

    options = StartupOptions(
        str(listen) if listen else None,
        wait,
        program.follow_forks,
        program.debugpy,
        checks=_checks(program),
    )
    try:
        launch.run(
            program.file,
            program.args,
            is_module=program.is_module,
            chosen_python=program.python,
            python_args=program.python_arg,
            options=None if no_listen else options,
        )
    except launch.LaunchError as error:
        raise BadInput(str(error)) from None


def _run_gdscript(
    program: ProgramOptions, listen: Address | None, no_listen: bool, wait: bool
) -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # End at once, as Godot does. KeyboardInterrupt could land inside any lock, or be missed.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(SWITCH_SECONDS)
    debugger, hooks = _debugger(program, None if no_listen else listen or _ANY_PORT, wait)
    exit_code = BadInput.exit_code
    try:
        exit_code = _run_program(program, hooks)
        if debugger is not None:
            exit_code = _conclude(debugger, exit_code)
    finally:
        if debugger is not None:
            debugger.stop_serving(exit_code)
    sys.exit(exit_code)


def _conclude(debugger: Debugger, exit_code: int) -> int:
    from scriptdbg.analysis.findings import EXIT_CODE, Findings

    debugger.finish()
    return EXIT_CODE if debugger.feature(Findings).has_failed else exit_code


_RUNNERS = {PYTHON: _run_python, GDSCRIPT: _run_gdscript}


def _run_program(program: ProgramOptions, hooks: Hooks | None) -> int:
    from scriptdbg_vm.compiler.problems import CompileFailed
    from scriptdbg_vm.engine.program import Options, Program, UsageError

    options = Options(
        Path(program.file),
        program.args,
        frames=program.frames,
        call=program.call,
        stubs=program.stubs,
        threads=not program.no_threads,
        hooks=hooks,
    )
    try:
        return Program(options).run()
    except UsageError as error:
        raise BadInput(str(error)) from None
    except CompileFailed as failure:
        click.echo(str(failure), err=True)
        return BadInput.exit_code


def _debugger(
    program: ProgramOptions, address: Address | None, wait: bool
) -> tuple[Debugger | None, Hooks | None]:
    """With no address there is no socket, and a debugger only if some check needs one."""
    if address is None and not program.needs_debugger:
        return None, None
    from scriptdbg.captures.registry import Captures
    from scriptdbg.core.debugger import Debugger
    from scriptdbg.languages.gdscript.hooks import DebugHooks
    from scriptdbg.server.handlers.watching import open_log
    from scriptdbg.server.listening import ListenError, Server

    debugger, captures = Debugger(hold_at_start=wait, checks=_checks(program)), Captures()
    name, threads = Path(program.file).name, not program.no_threads
    if address is None:
        debugger.may_start_threads = threads
        open_log(debugger)
        return debugger, DebugHooks(debugger, captures, Path(program.file), on_ready=lambda: None)
    try:
        server = Server(debugger, captures, name, address, threads)
    except ListenError as error:
        if wait:
            raise BadInput(str(error)) from None
        without = "clients" if program.needs_debugger else "the debugger"
        click.echo(f"scriptdbg: {error}; running without {without}", err=True)
        return _debugger(program, None, wait)

    def start_serving() -> None:
        try:
            server.start()
        except ListenError as error:
            if wait and address is _ANY_PORT:  # Nobody could ever find the port.
                raise BadInput(str(error)) from None
            click.echo(f"scriptdbg: {error}", err=True)

    return debugger, DebugHooks(debugger, captures, Path(program.file), on_ready=start_serving)
