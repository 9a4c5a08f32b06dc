"""`scriptdbg edit`: the editor in a browser."""

from __future__ import annotations

import functools
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from scriptdbg.cli.by_pid import open_process
from scriptdbg.cli.flags import program_options, waiting_options
from scriptdbg.cli.graph_diagrams import describe_graph
from scriptdbg.cli.options import PYTHON, BadInput, ProgramOptions
from scriptdbg.cli.parsing import DebuggingCommand
from scriptdbg_editor.connection.connecting import locate
from scriptdbg_editor.errors import ConnectError
from scriptdbg_protocol.targets import TOKEN_VARIABLE

if TYPE_CHECKING:
    from scriptdbg_editor.remote.waiting import Expectation


def editor_options(command: Callable[..., None]) -> Callable[..., None]:
    port = click.option(
        "--port",
        metavar="PORT",
        type=click.IntRange(0, 65535),
        default=0,
        help="Serve the editor on this loopback port, rather than on a free one.",
    )
    no_browser = click.option("--no-browser", is_flag=True, help="Only print the editor's address.")
    return port(no_browser(command))


@click.command(cls=DebuggingCommand)
@editor_options
@click.option(
    "--attach", metavar="TARGET", help="Open on a running program: a pid, name or address."
)
@waiting_options
@functools.partial(program_options, required=False)
def edit(
    program: ProgramOptions | None,
    attach: str | None,
    listen: tuple[str, ...],
    mailbox: tuple[Path, ...],
    port: int,
    no_browser: bool,
) -> None:
    """Debug a program or a tape in the browser.

    FILE and the options are as for `debug`. The program waits for you to start it, and ends with
    the editor. With no FILE, pick one of the programs that are running.

    With --listen or --mailbox it also waits for programs that have no port, and joins one whenever
    it has no target. --attach then names the one to wait for.
    """
    if program is not None and attach is not None:
        raise click.UsageError("--attach cannot go with a FILE.")
    if listen or mailbox:
        from scriptdbg_editor.remote.waiting import Expectation

        open_editor(program, None, port, no_browser, expected=Expectation(listen, mailbox, attach))
    open_editor(program, attach, port, no_browser)


def open_editor(
    options: ProgramOptions | None,
    target: str | None,
    port: int,
    no_browser: bool,
    *,
    starts: bool = False,
    expected: Expectation | None = None,
) -> NoReturn:
    from scriptdbg.cli.editor_runs import ScriptReruns, program_of
    from scriptdbg_editor.web.link import Plan
    from scriptdbg_editor.web.serving import serve

    try:
        if target is not None:
            if opened := open_process(target):
                target, os.environ[TOKEN_VARIABLE] = opened
            locate(target)  # A mistake is better told here than in a browser.
        races = bool(options and options.races)
        plan = Plan(None, target, starts, races, expected=expected, describer=describe_graph)
        with tempfile.TemporaryDirectory(prefix="scriptdbg-") as scratch:
            if options is not None and options.language == PYTHON:
                plan = replace(plan, program=program_of(options, options.file))
            elif options is not None:
                reruns = ScriptReruns(options, Path(scratch))
                plan = replace(plan, program=reruns.first, reruns=reruns)
            sys.exit(serve(plan, port, opens_browser=not no_browser))
    except ConnectError as error:
        raise BadInput(str(error)) from None
