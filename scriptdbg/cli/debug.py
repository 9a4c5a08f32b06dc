"""`scriptdbg debug`, `attach` and `demo`: the terminal client."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click
from click.core import ParameterSource

from scriptdbg.cli.by_pid import NOTICE_SECONDS, open_process
from scriptdbg.cli.edit import editor_options, open_editor
from scriptdbg.cli.flags import program_options, waiting_options
from scriptdbg.cli.graph_diagrams import describe_graph
from scriptdbg.cli.help import Command
from scriptdbg.cli.options import PYTHON, ProgramOptions
from scriptdbg.cli.parsing import DebuggingCommand
from scriptdbg_editor.errors import ConnectError
from scriptdbg_protocol.targets import TOKEN_VARIABLE

if TYPE_CHECKING:
    from scriptdbg_editor.terminal.main import Launcher


class _DebugCommand(DebuggingCommand):
    """With `--json`, bad usage is reported in JSON too."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if "--json" in self.split(ctx, args)[0]:
                _report_as_json(error)
            raise

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if ctx.params["json"]:
                _report_as_json(error)
            raise


def _report_as_json(error: click.UsageError) -> None:
    from scriptdbg_editor.terminal import main as terminal

    terminal.report_bad_usage(error.format_message())


def _refuse_nan(context: click.Context, option: click.Parameter, seconds: float) -> float:
    if math.isnan(seconds):
        raise click.BadParameter("nan is not a number of seconds.")
    return seconds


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


@click.command(cls=_DebugCommand)
@_terminal_options
@click.option(
    "--stdin",
    metavar="FILE",
    type=click.File("rb"),
    help="Give a Python program FILE as its standard input.",
)
@click.option("--local", is_flag=True, help="Open no port, so that no other client can join.")
@program_options
def debug(
    program: ProgramOptions,
    stdin: BinaryIO | None,
    local: bool,
    scripts: tuple[BinaryIO, ...],
    json: bool,
) -> None:
    """Debug a program or a tape in the terminal.

    FILE is a Python program, a .gd script, a .graph.json graph or a tape. It waits for `run` or
    `start`, and is killed if you leave before it ends. Commands may also come from a pipe. A tape,
    and a run with --seed or --record, can go back.

    All that follows a Python program goes to it. These options may follow any other FILE; other
    words, and all that follows `--`, go to the program.
    """
    from scriptdbg_editor.terminal import main as terminal

    is_python = program.language == PYTHON
    if stdin is not None and not is_python:
        raise program.wrong_language("--stdin", PYTHON)
    options = terminal.Options(
        scripts, json, stdin=stdin, tape=program.record, describer=describe_graph
    )
    if local:
        from scriptdbg.cli.local import debug_locally

        debug_locally(program, options)
    sys.exit(terminal.debug(_launcher(program), options, real_streams=is_python))


def _launcher(program: ProgramOptions) -> Launcher:
    from scriptdbg_editor.launching.child import open_child

    return partial(open_child, program.to_command("--wait"))


@click.command(cls=Command)
@_terminal_options
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(min=0, min_open=True),
    callback=_refuse_nan,
    default=NOTICE_SECONDS,
    help="How long a process that does not listen has to notice the request: by default "
    f"{NOTICE_SECONDS:g}. With --listen or --mailbox, how long to wait: by default for ever.",
)
@waiting_options
@click.argument("target", required=False)
def attach(
    target: str | None,
    timeout: float,
    listen: tuple[str, ...],
    mailbox: tuple[Path, ...],
    scripts: tuple[BinaryIO, ...],
    json: bool,
) -> None:
    """Debug a running program in the terminal.

    TARGET is a pid, a name or HOST:PORT, and by default the only running target. Targets are
    the programs that `scriptdbg targets` lists; for any other address, set SCRIPTDBG_TOKEN. The pid
    may also be that of any Python 3.14 or later whose main thread is not blocked. When you leave,
    the program runs on.

    With --listen or --mailbox it waits for a program that has no port, or for the one that TARGET
    names. At a prompt, it joins that program again whenever it comes back. Other commands outlast
    only a broken connection.
    """
    from scriptdbg_editor.terminal import main as terminal

    options = terminal.Options(scripts, json, describer=describe_graph)
    if listen or mailbox:
        from scriptdbg_editor.remote.waiting import Expectation

        source = click.get_current_context().get_parameter_source("timeout")
        patience = math.inf if source is ParameterSource.DEFAULT else timeout
        expected = Expectation(listen, mailbox, target, patience)
        sys.exit(terminal.attach_arrivals(expected, options))
    try:
        if target is not None and (opened := open_process(target, timeout)):
            target, os.environ[TOKEN_VARIABLE] = opened
    except ConnectError as error:
        if json:
            terminal.report_bad_usage(str(error), code="cannot_connect")
        raise click.ClickException(str(error)) from None
    sys.exit(terminal.attach(target, options))


@click.command(cls=Command)
@click.option(
    "--terminal", "in_terminal", is_flag=True, help="Take a tour in the terminal instead."
)
@_terminal_options
@editor_options
def demo(
    in_terminal: bool, scripts: tuple[BinaryIO, ...], json: bool, port: int, no_browser: bool
) -> None:
    """Open the editor on a small game whose workers build the world.

    -x and --json are for the terminal's tour, and choose that.
    """
    from scriptdbg import demo
    from scriptdbg.demo import tour

    if not (in_terminal or scripts or json):
        open_editor(ProgramOptions(str(demo.GAME)), None, port, no_browser, starts=True)

    from scriptdbg_editor.terminal import main as terminal

    options = terminal.Options(scripts, json, tour.opening(), tour.INTRODUCTION, tour.SUGGESTIONS)
    sys.exit(terminal.debug(_launcher(ProgramOptions(str(tour.SCRIPT))), options))
