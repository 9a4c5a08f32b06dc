"""`scriptdbg run`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from scriptdbg.cli.flags import program_options
from scriptdbg.cli.options import GDSCRIPT, PYTHON, BadInput, ProgramOptions
from scriptdbg.cli.parsing import RunningCommand

if TYPE_CHECKING:
    from scriptdbg.server.ways import Way


@click.command(cls=RunningCommand)
@click.option(
    "--listen",
    metavar="HOST:PORT",
    help="Listen for clients here, rather than on a free loopback port.",
)
@click.option(
    "--connect",
    metavar="[ws://]HOST:PORT",
    help="Open no port, and call `attach --listen` or `edit --listen`. It needs SCRIPTDBG_TOKEN.",
)
@click.option(
    "--mailbox",
    metavar="DIR",
    help="Open no port, and talk through files in DIR if that has a file named `debug`.",
)
@click.option(
    "--no-listen",
    is_flag=True,
    help="Open no port, and run with no debugger unless a check such as --races needs it.",
)
@click.option("--pipes", hidden=True)  # For `debug --local`.
@click.option("--wait", is_flag=True, help="Hold the program until a client starts it.")
@program_options
def run(
    program: ProgramOptions,
    listen: str | None,
    connect: str | None,
    mailbox: str | None,
    no_listen: bool,
    pipes: str | None,
    wait: bool,
) -> None:
    """Run a program, explain any deadlock, and let debuggers attach.

    Options go before FILE. All that follows it is for the program.

    A Python program, or with -m a module, runs just as Python would run it.

    A .gd script or a .graph.json graph must extend Node or SceneTree. It ends when it quits or has
    nothing left to do. The exit code is the one given to quit, or else 0; 1 after a script error;
    2 for bad usage or a script that does not compile.

    A tape is replayed, with the program and the options that it was recorded with.

    In any language the exit code is 3 if the program can never go on, or if --races found a race.
    """
    places = {"--listen": listen, "--connect": connect, "--mailbox": mailbox}
    given = [option for option, place in places.items() if place is not None]
    if no_listen and (listen or wait):
        raise click.UsageError("--no-listen cannot go with --listen or --wait.")
    if len(chosen := ["--no-listen"] * no_listen + given) > 1:
        raise click.UsageError(f"{chosen[0]} cannot go with {chosen[1]}.")
    if no_listen and (program.follow_forks or program.debugpy):
        raise click.UsageError("--no-listen cannot go with --follow-forks or --debugpy.")
    if no_listen and program.language == PYTHON and program.needs_debugger:
        raise click.UsageError(
            "--no-listen leaves a Python program with no debugger, "
            "so it cannot go with --races, --watch, --dump-after or --profile."
        )
    if program.debugpy and (connect is not None or mailbox is not None):
        raise click.UsageError(f"--debugpy opens a port, so it cannot go with {given[0]}.")
    way = None
    if pipes is not None:
        from scriptdbg.server import ways

        way = ways.Way(ways.PIPES, pipes)
    elif not no_listen:
        from scriptdbg.process.choose_way import choose

        try:
            way = choose(listen, connect, mailbox, wait=wait, follow_forks=program.follow_forks)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint=given) from None
        except OSError as error:
            raise BadInput(str(error)) from None
    _RUNNERS[program.language](program, way, wait)


def _run_python(program: ProgramOptions, way: Way | None, wait: bool) -> None:
    from scriptdbg.process import launch
    from scriptdbg.process.startup_options import StartupOptions
    from scriptdbg.server.ways import NOWHERE, Way

    if way is None and program.needs_debugger:
        way = Way(NOWHERE)
    options = way and StartupOptions(
        way, wait, program.follow_forks, program.debugpy, checks=program.checks()
    )
    try:
        launch.run(
            program.file,
            program.args,
            is_module=program.is_module,
            chosen_python=program.python,
            python_args=program.python_arg,
            options=options,
        )
    except launch.LaunchError as error:
        raise BadInput(str(error)) from None


def _run_gdscript(program: ProgramOptions, way: Way | None, wait: bool) -> None:
    from scriptdbg.cli import gdscript

    sys.exit(gdscript.run(program, way, wait))


_RUNNERS = {PYTHON: _run_python, GDSCRIPT: _run_gdscript}
