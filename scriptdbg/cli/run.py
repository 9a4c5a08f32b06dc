"""`scriptdbg run`."""

from __future__ import annotations

import sys

import click

from scriptdbg.cli.options import (
    GDSCRIPT,
    PYTHON,
    BadInput,
    ProgramCommand,
    ProgramOptions,
    program_options,
)
from scriptdbg_protocol.address import Address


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

    A tape is replayed, with the program and the options that it was recorded with.

    In either language it is 3 if the program can never go on, or if --races found a race.
    """
    if no_listen and (listen or wait):
        raise click.UsageError("--no-listen cannot go with --listen or --wait.")
    if no_listen and (program.follow_forks or program.debugpy):
        raise click.UsageError("--no-listen cannot go with --follow-forks or --debugpy.")
    if no_listen and program.language == PYTHON and program.needs_debugger:
        raise click.UsageError(
            "--no-listen leaves a Python program with no debugger, "
            "so it cannot go with --races, --watch, --dump-after or --profile."
        )
    _RUNNERS[program.language](program, listen, no_listen, wait)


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
        checks=program.checks(),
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
    from scriptdbg.cli import gdscript

    sys.exit(gdscript.run(program, None if no_listen else listen or gdscript.ANY_PORT, wait))


_RUNNERS = {PYTHON: _run_python, GDSCRIPT: _run_gdscript}
