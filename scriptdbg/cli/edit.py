"""`scriptdbg edit`: the editor in a browser."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn

import click

from scriptdbg.cli.opening import open_process
from scriptdbg.cli.options import (
    PYTHON,
    BadInput,
    DebuggingCommand,
    ProgramOptions,
    program_options,
)
from scriptdbg_editor.connecting import locate
from scriptdbg_editor.errors import ConnectError
from scriptdbg_protocol.targets import TOKEN_VARIABLE


def editor_options(command: Callable[..., None]) -> Callable[..., None]:
    port = click.option(
        "--port",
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
@functools.partial(program_options, required=False)
def edit(program: ProgramOptions | None, attach: str | None, port: int, no_browser: bool) -> None:
    """Debug a Python program or a script in the browser.

    The program waits for you to start it, and ends with the editor. With no FILE, pick one of the
    programs that are running. Options are read as for `debug`.
    """
    if program is not None and attach is not None:
        raise click.UsageError("--attach cannot go with a FILE.")
    open_editor(program, attach, port, no_browser)


def open_editor(
    options: ProgramOptions | None,
    target: str | None,
    port: int,
    no_browser: bool,
    *,
    starts: bool = False,
) -> NoReturn:
    from scriptdbg_editor.web.link import Plan, Program
    from scriptdbg_editor.web.serving import serve

    program = None
    if options is not None:
        path = os.path.realpath(options.file)
        plain, racing = (replace(options, races=on).to_command("--wait") for on in (False, True))
        program = Program(plain, racing, path, options.language == PYTHON)
    try:
        if target is not None:
            if opened := open_process(target):
                target, os.environ[TOKEN_VARIABLE] = opened
            locate(target)  # A mistake is better told here than in a browser.
        plan = Plan(program, target, starts, checks_races=bool(options and options.races))
        sys.exit(serve(plan, port, opens_browser=not no_browser))
    except ConnectError as error:
        raise BadInput(str(error)) from None
