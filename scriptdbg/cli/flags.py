"""The options and arguments that several commands take."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from scriptdbg.cli.options import MAX_SEED, ProgramOptions
from scriptdbg_protocol.address import Destination

stubs_option = click.option(
    "--stubs",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take missing engine classes from the GDScript files in DIR.",
)
project_option = click.option(
    "--project",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="Take a tape's scripts from DIR, rather than from where they were recorded.",
)
new_scripts_option = click.option(
    "--new-scripts", is_flag=True, help="Let a tape's scripts load ones that it does not name."
)
races_option = click.option(
    "--races",
    is_flag=True,
    help="Report data races in GDScript, and then exit 3. Python's variables are not checked.",
)
watch_option = click.option(
    "--watch", metavar="CLASS.MEMBER", multiple=True, help="Log each write to this variable."
)
watch_log_option = click.option(
    "--watch-log",
    metavar="FILE",
    type=click.Path(dir_okay=False, writable=True, resolve_path=True),
    help="Write that log here as JSON Lines, rather than to stderr.",
)
file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))

_PROGRAM_OPTIONS = (
    click.option(
        "-m", "is_module", is_flag=True, help="FILE is a module's name, as with `python -m`."
    ),
    click.option(
        "--python",
        metavar="PYTHON",
        help="Use this Python or virtual environment, rather than the active one.",
    ),
    click.option(
        "--python-arg",
        metavar="WORD",
        multiple=True,
        help="Give Python itself this word, such as -Xdev.",
    ),
    click.option(
        "--follow-forks", is_flag=True, help="Let debuggers attach to each child process too."
    ),
    click.option(
        "--debugpy",
        metavar="PORT",
        type=click.IntRange(1, 65535),
        help="Leave the Python frames to debugpy, on this loopback port, and debug only scripts.",
    ),
    click.option(
        "--call",
        metavar="NAME",
        help="Make an instance outside the tree, and call this method with ARGS.",
    ),
    click.option("--frames", metavar="N", type=click.IntRange(min=0), help="End after N frames."),
    stubs_option,
    click.option("--no-threads", is_flag=True, help="Start no thread: each runs in place."),
    races_option,
    watch_option,
    watch_log_option,
    click.option(
        "--dump-after",
        metavar="SECONDS",
        type=click.FloatRange(min=0, min_open=True),
        help="Write every stack and lock once a thread has waited this long for a lock or a join.",
    ),
    click.option(
        "--no-track-locks",
        is_flag=True,
        help="Leave Python's locks as they are, with their holders unknown.",
    ),
    click.option(
        "--seed",
        metavar="N",
        type=click.IntRange(0, MAX_SEED),
        help="Run GDScript's threads one at a time, in an order that N decides.",
    ),
    click.option(
        "--record",
        metavar="TAPE",
        type=click.Path(dir_okay=False, writable=True, resolve_path=True),
        help="Write the run to this tape. It is seeded at random unless --seed is given.",
    ),
    project_option,
    new_scripts_option,
    click.option(
        "--profile",
        metavar="FILE",
        type=click.Path(dir_okay=False, writable=True, resolve_path=True),
        help="Time every function and section, and write a file for speedscope at the end.",
    ),
)


def program_options(command: Callable[..., None], *, required: bool = True) -> Callable[..., None]:
    """Add the options to a command, which gets them as one argument, `program`. That is None if
    FILE is not `required`, and is left out."""

    @functools.wraps(command)
    def gather(**given: Any) -> None:
        ours = {field.name: given.pop(field.name) for field in fields(ProgramOptions)}
        program = ProgramOptions(**ours)
        if ours.get("file") is not None:
            program.check()
            command(program=program, **given)
        elif program == ProgramOptions(program.file):
            command(program=None, **given)
        else:
            raise click.UsageError("Those options are for a program, and no FILE is given.")

    arguments = (
        click.argument("file", required=required),
        click.argument("args", nargs=-1, type=click.UNPROCESSED),
    )
    decorated: Callable[..., None] = gather
    for parameter in reversed((*_PROGRAM_OPTIONS, *arguments)):
        decorated = parameter(decorated)
    return decorated


def _check_addresses(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> tuple[str, ...]:
    try:
        return tuple(str(Destination.parse(each)) for each in texts)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def waiting_options(command: Callable[..., None]) -> Callable[..., None]:
    """Those with which `attach` and `edit` wait for a target that has no port."""
    listen = click.option(
        "--listen",
        metavar="[ws://]HOST:PORT",
        multiple=True,
        callback=_check_addresses,
        help="Wait here for `run --connect`. No HOST means loopback, and port 0 a free one.",
    )
    mailbox = click.option(
        "--mailbox",
        metavar="DIR",
        multiple=True,
        type=click.Path(file_okay=False, path_type=Path),
        help="Wait in this folder for `run --mailbox`.",
    )
    return listen(mailbox(command))
