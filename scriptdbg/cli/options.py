"""The options that say which program to run and how, shared by `run` and `debug`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

# Everything after FILE belongs to the program, options included.
PROGRAM_COMMAND = {"allow_interspersed_args": False}


class BadInput(click.ClickException):
    """Bad usage that the usage text would not help with."""

    exit_code = 2


@dataclass(frozen=True)
class ProgramOptions:
    file: Path
    args: tuple[str, ...] = ()
    call: str | None = None
    frames: int | None = None
    stubs: tuple[Path, ...] = ()
    no_threads: bool = False

    def to_arguments(self) -> list[str]:
        """The words that give these options to `scriptdbg run`."""
        words = [f"--stubs={folder}" for folder in self.stubs]
        if self.call is not None:
            words.append(f"--call={self.call}")
        if self.frames is not None:
            words.append(f"--frames={self.frames}")
        if self.no_threads:
            words.append("--no-threads")
        return [*words, "--", str(self.file), *self.args]


stubs_option = click.option(
    "--stubs",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take missing engine classes from the GDScript files in DIR.",
)
file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))

_PROGRAM_PARAMETERS = (
    click.option(
        "--call",
        metavar="NAME",
        help="Make an instance outside the tree, and call this method with ARGS.",
    ),
    click.option("--frames", metavar="N", type=click.IntRange(min=0), help="End after N frames."),
    stubs_option,
    click.option("--no-threads", is_flag=True, help="Start no thread: each runs in place."),
    file_argument,
    click.argument("args", nargs=-1, type=click.UNPROCESSED),
)


def program_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which gets them as one argument, `program`."""

    @functools.wraps(command)
    def gather(**given: Any) -> None:
        ours = {field.name: given.pop(field.name) for field in fields(ProgramOptions)}
        command(program=ProgramOptions(**ours), **given)

    decorated: Callable[..., None] = gather
    for parameter in reversed(_PROGRAM_PARAMETERS):
        decorated = parameter(decorated)
    return decorated
