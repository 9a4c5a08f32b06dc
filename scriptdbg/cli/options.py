"""The options that say which program to run and how, shared by `run`, `debug` and `edit`."""

from __future__ import annotations

import functools
import itertools
import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

GDSCRIPT, PYTHON = "GDScript", "Python"

_LANGUAGE_BY_SUFFIX = {".gd": GDSCRIPT}
_OWN_OPTIONS = {
    GDSCRIPT: ("call", "frames", "stubs", "no_threads"),
    PYTHON: ("python", "python_arg", "follow_forks", "debugpy", "no_track_locks"),
}


def language_of(file: str, is_module: bool) -> str:
    """Python runs a folder, a zip or a file of any name, so it has all that no other claims."""
    return PYTHON if is_module else _LANGUAGE_BY_SUFFIX.get(Path(file).suffix, PYTHON)


class BadInput(click.ClickException):
    """Bad usage that the usage text would not help with."""

    exit_code = 2


@dataclass(frozen=True)
class ProgramOptions:
    file: str
    """As it was typed, which is what a Python program finds in `sys.argv`."""
    args: tuple[str, ...] = ()
    call: str | None = None
    frames: int | None = None
    stubs: tuple[Path, ...] = ()
    no_threads: bool = False
    is_module: bool = False
    python: str | None = None
    follow_forks: bool = False
    debugpy: int | None = None
    python_arg: tuple[str, ...] = ()
    races: bool = False
    watch: tuple[str, ...] = ()
    watch_log: str | None = None
    dump_after: float | None = None
    no_track_locks: bool = False

    @property
    def language(self) -> str:
        return language_of(self.file, self.is_module)

    @property
    def needs_debugger(self) -> bool:
        """Even with no client."""
        return self.races or bool(self.watch) or self.dump_after is not None

    def check(self) -> None:
        if not self.is_module:
            path = click.Path(exists=True, dir_okay=self.language == PYTHON)
            path.convert(self.file, click.Argument(["file"]), click.get_current_context())
        if self.watch_log is not None and not self.watch:
            raise click.UsageError("--watch-log needs a --watch.")
        if self.watch:
            self._check_watches()
        if self.dump_after is not None and not math.isfinite(self.dump_after):
            raise click.UsageError(
                f"--dump-after needs a number of seconds, not {self.dump_after}."
            )
        if self.dump_after is not None and self.no_track_locks:
            raise click.UsageError(
                "--dump-after cannot go with --no-track-locks, which hides waits."
            )
        defaults = ProgramOptions(self.file)
        for language, names in _OWN_OPTIONS.items():
            for name in names:
                if language != self.language and getattr(self, name) != getattr(defaults, name):
                    raise self.wrong_language(f"--{name.replace('_', '-')}", language)

    def _check_watches(self) -> None:
        from scriptdbg.analysis.watching.targets import parse_target
        from scriptdbg.core.errors import BadRequest

        try:
            for target in self.watch:
                parse_target(target)
        except BadRequest as error:
            raise click.UsageError(f"--watch: {error}.") from None
        if self.watch_log is None:
            return
        log = Path(self.watch_log)
        if not log.exists() and not (log.parent.is_dir() and os.access(log.parent, os.W_OK)):
            raise click.UsageError(f"--watch-log: cannot make a file in {log.parent}.")
        if not self.is_module and log.exists() and log.samefile(self.file):
            raise click.UsageError(f"--watch-log would overwrite the program, {self.file}.")

    def wrong_language(self, option: str, language: str) -> click.UsageError:
        return click.UsageError(
            f"{option} is for {language}, and {self.file} runs as {self.language}."
        )

    def to_command(self, option: str) -> list[str]:
        """The command that runs the program, with one of `run`'s own options."""
        # -P keeps the user's folder, and any `trio.py` in it, off the child's import path.
        # -u lets a script's output through as it comes.
        return [sys.executable, "-P", "-u", "-m", "scriptdbg", "run", option, *self.to_arguments()]

    def to_arguments(self) -> list[str]:
        """The words that give these options to `scriptdbg run`."""
        words = [f"--stubs={folder}" for folder in self.stubs]
        if self.call is not None:
            words.append(f"--call={self.call}")
        if self.frames is not None:
            words.append(f"--frames={self.frames}")
        if self.no_threads:
            words.append("--no-threads")
        if self.python is not None:
            words.append(f"--python={self.python}")
        words += (f"--python-arg={word}" for word in self.python_arg)
        if self.follow_forks:
            words.append("--follow-forks")
        if self.debugpy is not None:
            words.append(f"--debugpy={self.debugpy}")
        if self.races:
            words.append("--races")
        words += (f"--watch={target}" for target in self.watch)
        if self.watch_log is not None:
            words.append(f"--watch-log={self.watch_log}")
        if self.dump_after is not None:
            words.append(f"--dump-after={self.dump_after}")
        if self.no_track_locks:
            words.append("--no-track-locks")
        if self.is_module:
            words.append("-m")
        return [*words, "--", self.file, *self.args]


class ProgramCommand(click.Command):
    """Takes its options before FILE, and leaves all that follows to the program."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ours, program = self.split(ctx, args)
        return super().parse_args(ctx, [*ours, "--", *program] if program else ours)

    def split(self, ctx: click.Context, args: list[str]) -> tuple[list[str], list[str]]:
        """Our words, and FILE with the program's."""
        takes_value = self.value_takers(ctx)
        ours: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                return ours, list(words)
            if not word.startswith("-") or word == "-":
                return ours, [word, *words]
            if word.startswith("-m") and word != "-m":  # As Python takes `-mpytest`.
                return [*ours, "-m"], [word.removeprefix("-m"), *words]
            ours += [word, *itertools.islice(words, takes_value.get(word, False))]
        return ours, []

    def value_takers(self, ctx: click.Context) -> dict[str, bool]:
        """For each spelling of an option, whether a value follows it."""
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        return {name: not option.is_flag for option in options for name in option.opts}


class DebuggingCommand(ProgramCommand):
    """After a GDScript file it takes its own options too, and leaves all other words to the script.

    Click's `ignore_unknown_options` will not do: it finds our `-x` in the script's `-max`.
    """

    def split(self, ctx: click.Context, args: list[str]) -> tuple[list[str], list[str]]:
        ours, rest = super().split(ctx, args)
        is_after_dashes = "--" in args[len(ours) : len(ours) + 1]
        if not rest or is_after_dashes or language_of(rest[0], "-m" in ours) == PYTHON:
            return ours, rest
        takes_value = self.value_takers(ctx)
        del takes_value["-m"]
        program, words = rest[:1], iter(rest[1:])
        for word in words:
            name = word.partition("=")[0] if word.startswith("--") else word
            if word == "--":
                program += words
            elif name not in takes_value:
                program.append(word)
            elif not takes_value.get(word):
                ours.append(word)
            elif (value := next(words, None)) is not None:
                ours += [word, value]
            else:
                return [*ours, word], []  # Click says that the value is missing.
        return ours, program


stubs_option = click.option(
    "--stubs",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take missing engine classes from the GDScript files in DIR.",
)
file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))

_PROGRAM_OPTIONS = (
    click.option("-m", "is_module", is_flag=True, help="Run FILE as a Python module's name."),
    click.option(
        "--python",
        metavar="PYTHON",
        help="Use this Python or virtual environment, rather than the active one.",
    ),
    click.option(
        "--python-arg",
        metavar="WORD",
        multiple=True,
        help="Give Python itself this word, as in --python-arg=-Xdev.",
    ),
    click.option("--follow-forks", is_flag=True, help="Make each child process a target too."),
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
    click.option("--races", is_flag=True, help="Report data races in GDScript, and then exit 3."),
    click.option(
        "--watch", metavar="CLASS.MEMBER", multiple=True, help="Log each write to this variable."
    ),
    click.option(
        "--watch-log",
        metavar="FILE",
        type=click.Path(dir_okay=False, writable=True, resolve_path=True),
        help="Write that log here as JSON Lines, rather than to stderr.",
    ),
    click.option(
        "--dump-after",
        metavar="SECONDS",
        type=click.FloatRange(min=0, min_open=True),
        help="Write every stack and lock once a thread has waited this long for a lock or a join.",
    ),
    click.option("--no-track-locks", is_flag=True, help="Leave Python's locks as they are."),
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
