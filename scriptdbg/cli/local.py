"""`scriptdbg debug --local`: a session with no port and no record.

A script shares this process. Its threads cannot be killed, so `quit` ends the process at once, and
`restart` replaces it with one that runs this file. A Python program is a child, on two pipes.
"""

from __future__ import annotations

import os
import pickle
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

import click

from scriptdbg.cli.options import PYTHON, ProgramOptions
from scriptdbg_editor.launching.child import open_piped_child
from scriptdbg_editor.terminal import main as terminal

_CANNOT_RESTART = 1


def debug_locally(program: ProgramOptions, options: terminal.Options) -> NoReturn:
    if sys.platform == "win32":
        raise click.UsageError("--local does not work on Windows.")
    if program.follow_forks or program.debugpy is not None:
        option = "--follow-forks" if program.follow_forks else "--debugpy"
        raise click.UsageError(f"{option} opens ports, so it cannot go with --local.")
    if program.language != PYTHON:
        _debug_script(program, options)
    launch = partial(open_piped_child, lambda pipes: program.to_command("--wait", "--pipes", pipes))
    sys.exit(terminal.debug(launch, options, real_streams=True))


def _debug_script(
    program: ProgramOptions, options: terminal.Options, earlier: terminal.Handover | None = None
) -> NoReturn:
    from scriptdbg.cli.local_script import open_local_script

    outcome = terminal.debug_once(lambda wiring: open_local_script(program), options, earlier)
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):
            stream.flush()
    if isinstance(outcome, int):
        os._exit(outcome)
    try:
        _start_afresh(program, options, outcome)
    except OSError as error:
        click.echo(f"Error: cannot restart: {error}", err=True)
        os._exit(_CANNOT_RESTART)


def _start_afresh(
    program: ProgramOptions, options: terminal.Options, handover: terminal.Handover
) -> NoReturn:
    """The files of commands stay open, since one may be a pipe."""
    scripts = [each.fileno() for each in options.scripts]
    with tempfile.TemporaryFile() as file:
        pickle.dump((program, replace(options, scripts=()), scripts, handover), file)
        file.seek(0)
        for descriptor in file.fileno(), *scripts:
            os.set_inheritable(descriptor, True)
        words = ["-P", "-m", __spec__.name, str(file.fileno()), program.file]  # The last, for `ps`.
        os.execv(sys.executable, [sys.executable, *words])


def _resume(descriptor: int) -> NoReturn:
    with open(descriptor, "rb") as file:
        program, options, scripts, handover = pickle.load(file)
    with suppress(ChildProcessError):  # A tape's indexer ends with the run that began it.
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    files = tuple(os.fdopen(each, "rb") for each in scripts)
    _debug_script(program, replace(options, scripts=files), handover)


if __name__ == "__main__":
    _resume(int(sys.argv[1]))
