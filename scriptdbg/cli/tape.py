"""`scriptdbg tape`. Each command imports what it needs as it runs."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scriptdbg.cli.destinations import check_folder_of, check_tape_destination
from scriptdbg.cli.flags import (
    new_scripts_option,
    project_option,
    races_option,
    watch_log_option,
    watch_option,
)
from scriptdbg.cli.help import Group
from scriptdbg.cli.options import CANNOT_REPLAY_PYTHON, BadInput, ProgramOptions
from scriptdbg_protocol.tape_names import SCRIPT_SUFFIXES, is_tape

if TYPE_CHECKING:
    from scriptdbg_vm.tapes.tape import Tape

_DIFFERS = 1
_PYTHON_SUFFIXES = (".py", ".pyw", ".pyc", ".pyz")
_FRAME = click.IntRange(min=0)
_FILE = click.Path(dir_okay=False, path_type=Path)

_tape_argument = click.argument("file", metavar="TAPE", type=click.Path(path_type=Path))


class _TapeGroup(Group):
    def invoke(self, ctx: click.Context) -> Any:
        from scriptdbg_vm.tapes.tape import TapeError

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # As for `run`.
        try:
            return super().invoke(ctx)
        except TapeError as error:
            raise BadInput(str(error)) from None


@click.group(cls=_TapeGroup)
def tape() -> None:
    """Replay, compare and fetch tapes of GDScript runs.

    Frame N is the moment when N frames have ended, so frame 0 comes just after _ready.
    """


def _refuse_programs(file: Path) -> None:
    if file.suffix in _PYTHON_SUFFIXES:
        raise BadInput(CANNOT_REPLAY_PYTHON.format(file))
    if file.name.endswith(SCRIPT_SUFFIXES):
        raise BadInput(
            f"{file} is a script. Make a tape with `scriptdbg run --record TAPE {file}`."
        )


def _read(file: Path, project: str | None, *, needs_project: bool = True) -> Tape:
    from scriptdbg_vm.tapes import files

    _refuse_programs(file)
    return files.read(file, Path(project) if project else None, needs_project=needs_project)


def _check_frame(option: str, frame: int, found: Tape) -> None:
    from scriptdbg_vm.tapes.changes import changed_sources

    if frame > found.end.frames and not changed_sources(found):
        raise BadInput(f"{option} {frame}: the tape ends at frame {found.end.frames}.")


def _show(lines: Iterable[str | None], *, as_warnings: bool = False) -> None:
    from scriptdbg_vm.tapes.tape import printable

    for line in filter(None, lines):
        click.echo("scriptdbg: " * as_warnings + printable(line), err=as_warnings)


@tape.command()
@_tape_argument
@click.option("--hashes", is_flag=True, help="Print hashes of each frame's state and drawing.")
@click.option("--png", metavar="N", type=_FRAME, help="Draw frame N.")
@click.option("--out", metavar="FILE", type=_FILE, help="Draw it here, not in frame-N.png.")
@watch_option
@watch_log_option
@races_option
@project_option
@new_scripts_option
@click.option("--verdict", type=_FILE, hidden=True)  # For the pytest fixture.
def replay(
    file: Path, hashes: bool, png: int | None, out: Path | None, verdict: Path | None, **given: Any
) -> None:
    """Run a tape again, with the same output and exit code."""
    from scriptdbg.cli import gdscript
    from scriptdbg.tapes.replaying import Extras

    if out is not None and png is None:
        raise click.UsageError("--out needs a --png.")
    found = _read(file, given["project"])

    class OfThisTape(ProgramOptions):
        """It has been read, whatever its name."""

        is_tape = True

        def read_tape(self) -> Tape:
            return found

    program = OfThisTape(str(file), **given)
    program.check()
    picture = None if png is None else (png, out or Path(f"frame-{png}.png"))
    if picture is not None:
        _check_frame("--png", picture[0], found)
        _check_picture(picture[1])
    extras = Extras(hashes, picture, verdict)
    exit_code = gdscript.run(program, None, prepare=extras.prepare)
    extras.finish(exit_code)
    sys.exit(BadInput.exit_code if extras.lacks_png else exit_code)


def _check_picture(path: Path) -> None:
    check_folder_of("--out", path)
    if os.path.exists(path) and (path.suffix.lower() != ".png" or not os.path.isfile(path)):
        raise click.UsageError(f"--out would overwrite {path}, which is no .png file.")


@tape.command()
@_tape_argument
@click.option("--at", metavar="N", type=_FRAME, help="The frame. By default it is the last.")
@project_option
@new_scripts_option
def tree(file: Path, at: int | None, project: str | None, new_scripts: bool) -> None:
    """Print the scene at one frame, as JSON."""
    from scriptdbg.tapes.following import QuietReplay, ended_before
    from scriptdbg.tapes.scene import scene_of
    from scriptdbg_vm.tapes.changes import cautions

    found = _read(file, project)
    frame = found.end.frames if at is None else at
    _check_frame("--at", frame, found)
    _show(cautions(found), as_warnings=True)
    quiet, scene = QuietReplay(found, new_scripts), {}

    def look(frames: int) -> bool:
        if frames == frame:
            scene.update(scene_of(quiet.program))
        return frames < frame

    quiet.run(look)
    _show([quiet.left], as_warnings=True)
    if not scene:
        raise BadInput(ended_before(frame, quiet.frames))
    click.echo(json.dumps({"frame": frame, **scene}, indent=2))


@tape.command()
@click.argument("first", metavar="TAPE|LOG", type=click.Path(exists=True, path_type=Path))
@click.argument("second", metavar="[HASHES|LOG]", type=_FILE, required=False)
@click.option("--against", metavar="HASHES|LOG", type=_FILE, help="The file to compare with.")
@project_option
@new_scripts_option
def diff(
    first: Path, second: Path | None, against: Path | None, project: str | None, new_scripts: bool
) -> None:
    """Name the first frame, or the first write, that differs.

    A tape is replayed with the scripts as they are now, and compared with the saved output of
    `replay --hashes`. Two files from --watch-log are compared with each other.

    The exit code is 1 if they differ, and 0 if not.
    """
    from scriptdbg.tapes import watch_diff

    _refuse_programs(first)
    other = second or against
    if other is None or (second and against):
        raise click.UsageError("Give a tape and --against HASHES, or else two watch logs.")
    _refuse_programs(other)
    if is_tape(first) and not (first.is_file() and watch_diff.looks_like_log(first)):
        differs = _diff_frames(_read(first, project), other, new_scripts)
    else:
        differs, lines = watch_diff.compare_logs(first, other)
        _show(lines)
    sys.exit(_DIFFERS if differs else 0)


def _diff_frames(found: Tape, hashes: Path, new_scripts: bool) -> bool:
    from scriptdbg.tapes.following import QuietReplay
    from scriptdbg.tapes.frame_diff import first_difference
    from scriptdbg.tapes.hashes import read_hashes
    from scriptdbg_vm.tapes.changes import cautions

    saved, quiet = read_hashes(hashes), QuietReplay(found, new_scripts)
    told = first_difference(quiet, saved)
    _show(told or [f"No frame differs, from 0 to {saved[-1].frame}."])
    _show([*cautions(found), quiet.left])
    return bool(told)


@tape.command()
@_tape_argument
@project_option
def info(file: Path, project: str | None) -> None:
    """Say what a tape holds, and run nothing."""
    from scriptdbg.tapes.summary import summary

    _show(summary(_read(file, project, needs_project=False)))


@tape.command()
@click.argument("target", required=False)
@click.option("--out", metavar="TAPE", type=_FILE, required=True, help="The tape to write.")
def dump(target: str | None, out: Path) -> None:
    """Save a running program's flight recorder, or its seeded run so far.

    TARGET is a pid, a name or HOST:PORT, and by default the only running target. It runs on.
    """
    import trio

    from scriptdbg_editor import ClientError, RequestError, attach
    from scriptdbg_editor.features.tapes import fetch_tape
    from scriptdbg_editor.session import Session
    from scriptdbg_vm.tapes import files
    from scriptdbg_vm.tapes.changes import inexactness
    from scriptdbg_vm.tapes.tape import printable

    async def fetch() -> bytes:
        async with attach(target) as client:
            return (await fetch_tape(Session(client))).data

    check_tape_destination("--out", out)
    try:
        found = files.decode(trio.run(fetch))
    except RequestError as error:
        raise BadInput(printable(str(error))) from None
    except ClientError as error:
        if target is not None and target.endswith(_PYTHON_SUFFIXES):
            raise BadInput(CANNOT_REPLAY_PYTHON.format(target)) from None
        raise click.ClickException(printable(str(error))) from None
    files.write(found, out)
    _show([f"Wrote {found.end.frames:,} frames to {out}.", inexactness(found)])
