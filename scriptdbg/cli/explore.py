"""`scriptdbg explore`."""

from __future__ import annotations

import gc
import itertools
import os
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

from scriptdbg.analysis.findings import EXIT_CODE
from scriptdbg.cli.destinations import check_tape_destination
from scriptdbg.cli.flags import stubs_option
from scriptdbg.cli.options import CANNOT_REPLAY_PYTHON, MAX_SEED, PYTHON, BadInput, ProgramOptions
from scriptdbg.cli.parsing import DebuggingCommand
from scriptdbg.explore import progress, report, workers
from scriptdbg.explore.referee import STEPS_PER_WAIT
from scriptdbg.explore.rig import Rig, Subject
from scriptdbg.explore.search import DEFAULT_BUDGET, DEFAULT_RUNS, Search
from scriptdbg.explore.taping import NotRepeatable, make_case
from scriptdbg_protocol.tape_names import SUFFIX, stem_of
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.program import UsageError
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import Tape, TapeError, printable

_EXIT_INTERRUPTED = 128 + signal.SIGINT
_MAX_JOBS = 256
_COUNT = click.IntRange(1, 1_000_000_000)


@click.command(cls=DebuggingCommand)
@click.option(
    "--runs",
    metavar="N",
    type=_COUNT,
    default=DEFAULT_RUNS,
    help=f"Try N schedules, not {DEFAULT_RUNS:,}.",
)
@click.option(
    "--out",
    metavar="TAPE",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write the tape here, rather than under the script's name in this folder.",
)
@click.option("--races", is_flag=True, help="Count a data race or a clash of claims as a failure.")
@click.option(
    "--call",
    metavar="NAME",
    help="Make an instance outside the tree, and call this method with ARGS.",
)
@click.option(
    "--frames", metavar="N", type=click.IntRange(min=0), help="End each run after N frames."
)
@stubs_option
@click.option(
    "--seed",
    metavar="N",
    type=click.IntRange(0, MAX_SEED),
    default=0,
    help="Try another series of schedules than that of 0.",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, _MAX_JOBS),
    help="Use N cores, rather than all. The result is the same.",
)
@click.option(
    "--budget",
    metavar="STEPS",
    type=_COUNT,
    default=DEFAULT_BUDGET,
    help=f"Cut a run off after this many steps, not {DEFAULT_BUDGET:,}. A statement is one, and a "
    f"frame or a wait is {STEPS_PER_WAIT}. With --frames, each frame may take that many.",
)
@click.option("-m", "is_module", is_flag=True, hidden=True)
@click.argument("file")
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def explore(
    file: str,
    args: tuple[str, ...],
    is_module: bool,
    runs: int,
    out: Path | None,
    races: bool,
    call: str | None,
    frames: int | None,
    stubs: tuple[Path, ...],
    seed: int,
    jobs: int | None,
    budget: int,
) -> None:
    """Search for an order of threads that makes a script fail.

    It looks for a failed assert, a script error, a deadlock or a run that never ends. It then tells
    that schedule, cut down to few switches, writes a tape of it and exits 3. FILE is a .gd script
    or a .graph.json graph. A game that never quits needs --frames.

    The exit code is 0 if it finds nothing, and 2 for bad usage or a script that does not compile.
    """
    _check_program(ProgramOptions(file, args, is_module=is_module))
    _check_destination(out, file)
    workers.close_stdin()
    try:
        rig = Rig(Subject(Path(file), args, call, frames, stubs, races))
        gc.freeze()  # The runs' collections need not look at our modules.
        search = Search(rig, runs, seed=seed, budget=budget, jobs=jobs or _cores())
        sys.exit(_explore(rig, search, out))
    except UsageError as error:
        raise BadInput(str(error)) from None
    except CompileFailed as failure:
        click.echo(str(failure), err=True)
        sys.exit(BadInput.exit_code)


def _explore(rig: Rig, search: Search, out: Path | None) -> int:
    _interrupt_on_ctrl_c(rig)
    with progress.meter(search.runs) as meter:
        found, case = search.run(meter.ran), None
        if found is not None:
            meter.shrinking()
            with suppress(NotRepeatable):
                case = make_case(rig, search, found)
    if found is None and rig.is_interrupted:
        click.echo(f"Interrupted after {search.done:,} of {search.runs:,} runs, with no failure.")
        return _EXIT_INTERRUPTED
    if found is None:
        click.echo(report.of_nothing(search, rig.subject.races))
        return 0
    if case is None:
        click.echo(report.of_unrepeatable(found))
        return EXIT_CODE
    told = report.of_case(search, found, case, has_frames=rig.subject.frames is not None)
    try:  # First, since whoever reads our output may have gone.
        path = out or _default_path(rig.subject.file, case.tape)
        files.write(case.tape, path)
    except TapeError as error:
        click.echo(told)
        click.echo(f"Error: {error}", err=True)
    else:
        click.echo(f"{told}\n\n{_next_steps(path)}")
    return EXIT_CODE


def _interrupt_on_ctrl_c(rig: Rig) -> None:
    """KeyboardInterrupt could land inside any of the VM's locks. A second Ctrl-C is fatal."""

    def interrupt(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        rig.interrupt()

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), _MAX_JOBS)
    return min(os.cpu_count() or 1, _MAX_JOBS)


def _check_program(program: ProgramOptions) -> None:
    program.check()
    if program.language == PYTHON:
        raise BadInput(CANNOT_REPLAY_PYTHON.format(program.file))
    if program.is_tape:
        raise BadInput(f"{program.file} is a tape, and explore takes the script itself.")


def _check_destination(out: Path | None, file: str) -> None:
    if out is None:
        if not os.access(os.curdir, os.W_OK):
            raise click.UsageError("Cannot make a tape in this folder. Name one with --out.")
        return
    check_tape_destination("--out", out)


def _default_path(script: Path, tape: Tape) -> Path:
    """A name that the user did not choose replaces nothing but the very same tape."""
    data = files.encode(tape, Path.cwd().resolve())
    for number in itertools.count(1):
        path = Path(f"{stem_of(script.name)}{f'-{number}' * (number > 1)}{SUFFIX}")
        if not os.path.lexists(path):
            break
        with suppress(OSError):
            if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
                break
    return path


def _next_steps(path: Path) -> str:
    name = f"{os.curdir}{os.sep}{path}" if str(path).startswith("-") else str(path)
    word = printable(shlex.quote(name))
    return (
        f"Wrote {word}.\n"
        f"  To see it again:  scriptdbg run {word}\n"
        f"  To debug it:      scriptdbg debug {word}"
    )
