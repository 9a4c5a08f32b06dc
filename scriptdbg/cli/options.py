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
from typing import TYPE_CHECKING, Any

import click

from scriptdbg.core.checks import Checks
from scriptdbg_protocol.tape_names import (
    SCRIPT_SUFFIXES,
    SOURCE_SUFFIXES,
    SUFFIX,
    is_tape,
    opens_as_tape,
)

if TYPE_CHECKING:
    from scriptdbg_vm.tapes.tape import Tape

GDSCRIPT, PYTHON = "GDScript", "Python"

MAX_SEED = (1 << 53) - 1
"""Any JSON reader keeps it exactly."""
CANNOT_REPLAY_PYTHON = (
    "Python's own threads cannot be seeded, recorded or replayed, and {} runs as Python. "
    "A Python host can record its GDScript mods: see docs/tapes.md."
)
_OWN_OPTIONS = {
    GDSCRIPT: ("call", "frames", "stubs", "no_threads"),
    PYTHON: ("python", "python_arg", "follow_forks", "debugpy", "no_track_locks"),
}


def language_of(file: str, is_module: bool) -> str:
    """Python runs a folder, a zip or a file of any name, so it has all that no other claims."""
    is_the_vms = not is_module and (Path(file).name.endswith(SCRIPT_SUFFIXES) or is_tape(file))
    return GDSCRIPT if is_the_vms else PYTHON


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
    seed: int | None = None
    record: str | None = None
    project: str | None = None
    new_scripts: bool = False
    profile: str | None = None

    @property
    def is_tape(self) -> bool:
        return not self.is_module and is_tape(self.file)

    @property
    def is_seeded(self) -> bool:
        return self.seed is not None or self.record is not None or self.is_tape

    @property
    def language(self) -> str:
        return GDSCRIPT if self.is_tape else language_of(self.file, self.is_module)

    @property
    def needs_debugger(self) -> bool:
        """Even with no client."""
        is_checked = self.races or bool(self.watch) or self.dump_after is not None
        return is_checked or self.is_seeded or self.profile is not None

    def checks(self) -> Checks:
        return Checks(
            races=self.races,
            watches=self.watch,
            watch_log=self.watch_log,
            dump_after=self.dump_after,
            track_locks=not self.no_track_locks,
            ends_when_stuck=True,
            profile=self.profile,
        )

    def read_tape(self) -> Tape:
        from scriptdbg_vm.tapes import files
        from scriptdbg_vm.tapes.tape import TapeError

        try:
            return files.read(Path(self.file), Path(self.project) if self.project else None)
        except TapeError as error:
            raise BadInput(str(error)) from None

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
        self._check_tape_options()
        if self.profile is not None:
            self._check_profile(Path(self.profile))
        defaults = ProgramOptions(self.file)
        for language, names in _OWN_OPTIONS.items():
            for name in names:
                if language != self.language and getattr(self, name) != getattr(defaults, name):
                    raise self.wrong_language(f"--{name.replace('_', '-')}", language)

    def _check_tape_options(self) -> None:
        if self.is_seeded and self.language == PYTHON:
            raise BadInput(CANNOT_REPLAY_PYTHON.format(self.file))
        if not self.is_tape and (self.project is not None or self.new_scripts):
            raise click.UsageError(f"--project and --new-scripts are for tapes, not {self.file}.")
        if self.is_tape:
            defaults = ProgramOptions(self.file)
            for name in ("args", "seed", "record", *_OWN_OPTIONS[GDSCRIPT]):
                if getattr(self, name) != getattr(defaults, name):
                    what = "arguments" if name == "args" else f"--{name.replace('_', '-')}"
                    raise click.UsageError(
                        f"A tape runs as it was recorded, so it takes no {what}."
                    )
        if self.record is not None:
            check_tape_destination("--record", Path(self.record))
            if self.record == self.watch_log:
                raise click.UsageError("--record and --watch-log name the same file.")

    def _check_profile(self, path: Path) -> None:
        check_destination("--profile", path, "profile")
        if not self.is_module and os.path.exists(path) and path.samefile(self.file):
            raise click.UsageError(f"--profile would overwrite the program, {self.file}.")
        if path.suffix == SUFFIX or opens_as_tape(path):
            raise click.UsageError(f"--profile names the profile to write, and {path} is a tape.")
        for option, other in ("--record", self.record), ("--watch-log", self.watch_log):
            if other == self.profile:
                raise click.UsageError(f"--profile and {option} name the same file.")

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
        if not log.exists():
            check_folder_of("--watch-log", log)
        if not self.is_module and log.exists() and log.samefile(self.file):
            raise click.UsageError(f"--watch-log would overwrite the program, {self.file}.")

    def wrong_language(self, option: str, language: str) -> click.UsageError:
        return click.UsageError(
            f"{option} is for {language}, and {self.file} runs as {self.language}."
        )

    def to_command(self, *options: str) -> list[str]:
        """The command that runs the program, with some of `run`'s own options."""
        # -P keeps the user's folder, and any `trio.py` in it, off the child's import path.
        # -u lets a script's output through as it comes.
        python = [sys.executable, "-P", "-u", "-m", "scriptdbg"]
        return [*python, "run", *options, *self.to_arguments()]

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
        for name in "seed", "record", "project", "profile":
            if (value := getattr(self, name)) is not None:
                words.append(f"--{name}={value}")
        if self.new_scripts:
            words.append("--new-scripts")
        if self.is_module:
            words.append("-m")
        return [*words, "--", self.file, *self.args]


def check_tape_destination(option: str, path: Path) -> None:
    check_destination(option, path, "tape")


def check_destination(option: str, path: Path, what: str) -> None:
    """Before the run, so that none of it is lost."""
    check_folder_of(option, path)
    is_special = os.path.exists(path) and not os.path.isfile(path)
    if path.name.endswith((*SOURCE_SUFFIXES, ".godot")) or is_special:
        raise click.UsageError(f"{option} names the {what} to write, and {path} cannot be one.")


def check_folder_of(option: str, path: Path) -> None:
    if not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)):
        raise click.UsageError(f"{option}: cannot make a file in {path.parent}.")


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
    "--races", is_flag=True, help="Report data races in GDScript, and then exit 3."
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
    races_option,
    watch_option,
    watch_log_option,
    click.option(
        "--dump-after",
        metavar="SECONDS",
        type=click.FloatRange(min=0, min_open=True),
        help="Write every stack and lock once a thread has waited this long for a lock or a join.",
    ),
    click.option("--no-track-locks", is_flag=True, help="Leave Python's locks as they are."),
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
        metavar="OUT",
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
