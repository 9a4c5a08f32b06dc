"""Which program to run and how, as `run`, `debug`, `edit` and `dap` are told it."""

from __future__ import annotations

import math
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scriptdbg.cli.destinations import check_destination, check_folder_of, check_tape_destination
from scriptdbg.core.checks import Checks
from scriptdbg_protocol.tape_names import (
    SCRIPT_SUFFIXES,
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
_GODOT_SUFFIXES = (".godot", ".tscn", ".scn")
_INTERPRETER = re.compile(r"python[\d.]*t?")
_OWN_OPTIONS = {
    GDSCRIPT: ("call", "frames", "stubs", "no_threads"),
    PYTHON: ("python", "python_arg", "follow_forks", "debugpy", "no_track_locks"),
}


def language_of(file: str, is_module: bool) -> str:
    """Python runs a folder, a zip or a file of any name, so it has all that no other claims."""
    name = Path(file).name
    is_the_vms = not is_module and (name.endswith(SCRIPT_SUFFIXES) or is_tape(file))
    if not (is_the_vms or is_module) and name.lower().endswith((*SCRIPT_SUFFIXES, SUFFIX)):
        # A graph is valid Python, and would do nothing without a word.
        raise BadInput(f"{file} would be taken for Python. Spell its suffix in lower case.")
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
            self._check_file()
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

    def _check_file(self) -> None:
        """Python takes any file or folder, and would make no sense of Godot's."""
        file = Path(self.file)
        if _INTERPRETER.fullmatch(self.file) and not os.path.exists(file):
            raise BadInput(f"Leave out `{file}`: FILE is the program, and --python picks a Python.")
        path = click.Path(exists=True, dir_okay=self.language == PYTHON)
        path.convert(self.file, click.Argument(["file"]), click.get_current_context())
        is_project = os.path.exists(file / "project.godot")
        if file.suffix in _GODOT_SUFFIXES or (is_project and not any(file.glob("__main__.py*"))):
            raise BadInput(
                f"Cannot run {self.file}: scriptdbg loads no scenes. Name a .gd script that "
                "extends Node or SceneTree, such as that of the main scene's root."
            )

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
