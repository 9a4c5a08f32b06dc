"""`scriptdbg debug`, `attach` and `demo`: the terminal client."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import BinaryIO

import click

from scriptdbg.cli.options import PROGRAM_COMMAND, ProgramOptions, program_options


def _terminal_options(command: Callable[..., None]) -> Callable[..., None]:
    script = click.option(
        "-x",
        "--commands",
        "script",
        metavar="FILE",
        type=click.File("rb"),
        help="Take the commands from FILE, and leave at its end.",
    )
    json = click.option("--json", is_flag=True, help="Print one JSON object a line.")
    return script(json(command))


def _run_command(program: ProgramOptions) -> list[str]:
    # -P keeps the user's folder, and any `trio.py` in it, off the child's import path.
    # -u lets its output through as it comes, which shows after `detach`.
    return [sys.executable, "-P", "-u", "-m", "scriptdbg", "run", "--wait", *program.to_arguments()]


@click.command(context_settings=PROGRAM_COMMAND)
@_terminal_options
@program_options
def debug(program: ProgramOptions, script: BinaryIO | None, json: bool) -> None:
    """Debug a script in the terminal.

    The program waits for `run` or `start`, and is killed if you leave before it ends. Commands may
    also come from a pipe.
    """
    from scriptdbg_editor.terminal import main as terminal

    sys.exit(terminal.debug(_run_command(program), terminal.Options(script, json)))


@click.command()
@_terminal_options
@click.argument("target", required=False)
def attach(target: str | None, script: BinaryIO | None, json: bool) -> None:
    """Debug a program that is already running.

    TARGET is a pid, a name or HOST:PORT, and by default the only running target. For an address
    that `scriptdbg targets` does not list, set SCRIPTDBG_TOKEN. When you leave, it runs on.
    """
    from scriptdbg_editor.terminal import main as terminal

    sys.exit(terminal.attach(target, terminal.Options(script, json)))


@click.command()
@_terminal_options
def demo(script: BinaryIO | None, json: bool) -> None:
    """Take a tour of a small threaded program."""
    from scriptdbg.demo import tour
    from scriptdbg_editor.terminal import main as terminal

    options = terminal.Options(script, json, tour.opening(), tour.INTRODUCTION, tour.SUGGESTIONS)
    sys.exit(terminal.debug(_run_command(ProgramOptions(tour.SCRIPT)), options))
