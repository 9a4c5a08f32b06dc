"""`scriptdbg dap`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import click

from scriptdbg.cli.by_pid import open_process
from scriptdbg.cli.help import Command
from scriptdbg.cli.options import PYTHON, BadInput, ProgramOptions
from scriptdbg_editor.dap.configuration import Launch
from scriptdbg_editor.dap.conversation import Host
from scriptdbg_editor.dap.serving import serve
from scriptdbg_editor.errors import ConnectError


@click.command(cls=Command)
@click.option(
    "--port",
    metavar="PORT",
    type=click.IntRange(0, 65535),
    help="Serve editors on this loopback port, or with 0 on a free one.",
)
def dap(port: int | None) -> None:
    """Be an editor's debug adapter, on standard input and output.

    VS Code, Neovim and other editors that speak the Debug Adapter Protocol run this for you.
    """
    try:
        sys.exit(serve(Host(_command_for, open_process), port))
    except ConnectError as error:
        raise BadInput(str(error)) from None


def _command_for(launch: Launch) -> list[str]:
    """One configuration may serve files of either language, so the other's options are left out."""
    program = ProgramOptions(launch.program, launch.args, is_module=launch.is_module)
    # But not these: a Python program must say that it cannot be recorded.
    program = replace(program, seed=launch.seed, record=launch.record, profile=launch.profile)
    if program.language == PYTHON:
        program = replace(
            program,
            python=launch.python,
            python_arg=launch.python_args,
            follow_forks=launch.sub_process,
            no_track_locks=not launch.track_locks,
        )
    elif program.is_tape:
        program = replace(program, project=launch.project, new_scripts=launch.new_scripts)
    else:
        program = replace(
            program,
            call=launch.call,
            frames=launch.frames,
            stubs=tuple(map(Path, launch.stubs)),
            no_threads=launch.no_threads,
        )
    if not launch.no_debug:
        program = replace(program, races=launch.races, dump_after=launch.dump_after)
    python, *words = program.to_command("--no-listen" if launch.no_debug else "--wait")
    # These are meant for the program's Python. Ours passes them on, and must not heed them.
    return [python, *["-E"] * ("PYTHONPATH" in launch.env or "PYTHONHOME" in launch.env), *words]
