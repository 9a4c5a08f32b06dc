"""`scriptdbg debug`, `attach` and `demo`: the terminal client."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import BinaryIO

import click

from scriptdbg.cli.options import ProgramOptions, program_options


class _DebugCommand(click.Command):
    """Takes its own options on either side of FILE, and leaves all other words to the program.

    Click's `ignore_unknown_options` will not do: it finds our `-x` in the program's `-max`.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ours, program = self._split(ctx, args)
        try:
            return super().parse_args(ctx, [*ours, "--", *program] if program else list(ours))
        except click.UsageError as error:
            if "--json" in ours:
                from scriptdbg_editor.terminal import main as terminal

                terminal.report_bad_usage(error.format_message())
            raise

    def _split(self, ctx: click.Context, args: list[str]) -> tuple[list[str], list[str]]:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        takes_value = {name: not option.is_flag for option in options for name in option.opts}
        ours: list[str] = []
        program: list[str] = []
        words = iter(args)
        for word in words:
            name = word.partition("=")[0] if word.startswith("--") else word
            if word == "--":
                program += words
            elif name in takes_value or (word.startswith("-") and not program):
                ours.append(word)
                if takes_value.get(word):
                    if (value := next(words, None)) is None:
                        return ours, []  # Click says that the value is missing.
                    ours.append(value)
            else:
                program.append(word)
        return ours, program


def _terminal_options(command: Callable[..., None]) -> Callable[..., None]:
    scripts = click.option(
        "-x",
        "--commands",
        "scripts",
        metavar="FILE",
        multiple=True,
        type=click.File("rb"),
        help="Take the commands from FILE, and leave at its end. Several are run in order.",
    )
    json = click.option("--json", is_flag=True, help="Print one JSON object a line.")
    return scripts(json(command))


def _run_command(program: ProgramOptions) -> list[str]:
    # -P keeps the user's folder, and any `trio.py` in it, off the child's import path.
    # -u lets its output through as it comes, which shows after `detach`.
    return [sys.executable, "-P", "-u", "-m", "scriptdbg", "run", "--wait", *program.to_arguments()]


@click.command(cls=_DebugCommand)
@_terminal_options
@program_options
def debug(program: ProgramOptions, scripts: tuple[BinaryIO, ...], json: bool) -> None:
    """Debug a script in the terminal.

    The program waits for `run` or `start`, and is killed if you leave before it ends. Commands may
    also come from a pipe. These options may follow FILE too; any others, and all that follows
    `--`, go to the script.
    """
    from scriptdbg_editor.terminal import main as terminal

    sys.exit(terminal.debug(_run_command(program), terminal.Options(scripts, json)))


@click.command()
@_terminal_options
@click.argument("target", required=False)
def attach(target: str | None, scripts: tuple[BinaryIO, ...], json: bool) -> None:
    """Debug a program that is already running.

    TARGET is a pid, a name or HOST:PORT, and by default the only running target. For an address
    that `scriptdbg targets` does not list, set SCRIPTDBG_TOKEN. When you leave, it runs on.
    """
    from scriptdbg_editor.terminal import main as terminal

    sys.exit(terminal.attach(target, terminal.Options(scripts, json)))


@click.command()
@_terminal_options
def demo(scripts: tuple[BinaryIO, ...], json: bool) -> None:
    """Take a tour of a small threaded program."""
    from scriptdbg.demo import tour
    from scriptdbg_editor.terminal import main as terminal

    options = terminal.Options(scripts, json, tour.opening(), tour.INTRODUCTION, tour.SUGGESTIONS)
    sys.exit(terminal.debug(_run_command(ProgramOptions(tour.SCRIPT)), options))
