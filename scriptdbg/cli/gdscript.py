"""Running a script or a tape in this process, with its debugger."""

from __future__ import annotations

import gc
import secrets
import signal
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scriptdbg.cli.options import BadInput, ProgramOptions
from scriptdbg.languages.gdscript.supply import supply_instruments
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.program import Options, Program, UsageError

if TYPE_CHECKING:
    from scriptdbg.cli.local_script import LocalScript
    from scriptdbg.core.debugger import Debugger
    from scriptdbg.server.links import Door
    from scriptdbg.server.ways import Way
    from scriptdbg_vm.hooks import Hooks
    from scriptdbg_vm.seeded.program import SeededProgram
    from scriptdbg_vm.tapes.tape import Tape

SWITCH_SECONDS = 0.001
"""How long a busy thread keeps the GIL. At Python's 5 ms, three of them cost main a frame."""
_RANDOM_SEEDS = 1_000_000


def run(
    given: ProgramOptions,
    way: Way | Door | None,
    wait: bool = False,
    prepare: Callable[[SeededProgram], None] = lambda program: None,
    local: LocalScript | None = None,
) -> int:
    """Give the exit code. `way` may be a door that is open already. `prepare` gets a seeded program
    just before it runs. For a `local` one, the process's streams and signals are left alone."""
    if local is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # End at once, as Godot does. KeyboardInterrupt could land inside any lock, or be missed.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(SWITCH_SECONDS)
    supply_instruments()
    tape = given.read_tape() if given.is_tape else None
    options = _options(given, tape)
    if tape is not None:
        given = replace(given, races=given.races or tape.setup.races)
    debugger, hooks = _debugger(given, options, way, wait)
    exit_code = BadInput.exit_code
    try:
        options = replace(options, hooks=hooks)
        if debugger is not None and local is not None:
            options = local.take_in(options, debugger)
        if debugger is not None and given.profile is not None:
            _profile(given, options, debugger, local)
        if debugger is not None and given.is_seeded:
            prepare(program := _seeded(given, options, tape, debugger))
            if given.record is not None:
                _record(program, Path(given.record), debugger, local)
            exit_code = _run(program)
            _tell_of_the_cut(program)
        else:
            exit_code = _run(Program(options))
        if debugger is not None:
            exit_code = _conclude(debugger, exit_code)
    finally:
        if debugger is not None:
            debugger.stop_serving(exit_code)
    return exit_code


def _options(given: ProgramOptions, tape: Tape | None) -> Options:
    if tape is not None:
        from scriptdbg_vm.seeded.program import SeededProgram

        return SeededProgram.options_for(tape)
    return Options(
        Path(given.file),
        given.args,
        frames=given.frames,
        call=given.call,
        stubs=given.stubs,
        threads=not given.no_threads,
    )


def _seeded(
    given: ProgramOptions, options: Options, tape: Tape | None, debugger: Debugger
) -> SeededProgram:
    from scriptdbg.languages.gdscript.travel.seeded import SeededTimeline
    from scriptdbg_vm.seeded.opening import replay_of
    from scriptdbg_vm.seeded.program import SeededProgram
    from scriptdbg_vm.tapes.changes import cautions
    from scriptdbg_vm.tapes.tape import TapeError

    gc.freeze()  # The run's own collections need not look at our modules.
    seed = secrets.randbelow(_RANDOM_SEEDS) if given.seed is None else given.seed
    try:
        program = replay_of(tape, options) if tape else SeededProgram(options, seed)
    except TapeError as error:
        raise BadInput(str(error)) from None
    program.setup = replace(program.setup, races=given.races)
    program.take.allows_new_scripts |= given.new_scripts
    timeline = SeededTimeline(debugger, program)
    for text in cautions(tape) if tape else ():
        timeline.warn(text)
    return program


def _tell_of_the_cut(program: SeededProgram) -> None:
    """A run that never ends has nothing else to show for its exit code."""
    from scriptdbg.core.stderr import say

    if program.source is not None and program.is_cut_as_recorded and not program.is_halted:
        for line in (program.source.end.failure or "").splitlines()[:1]:
            say(f"The tape ends here, at its failure: {line}")


def _profile(
    given: ProgramOptions, options: Options, debugger: Debugger, local: LocalScript | None
) -> None:
    from scriptdbg.server.profile_file import ProfileFile

    file = debugger.feature(ProfileFile)
    file.begin(Path(given.file).name)
    if given.record is not None:  # The recording writes both, and has the signals.
        return
    if local is not None:
        local.save = file.write
    else:
        interruption = file.write_on_signals()
        if options.threads:
            interruption.keep_main_awake()


def _record(
    program: SeededProgram, path: Path, debugger: Debugger, local: LocalScript | None
) -> None:
    """Every way to end, a deadlock's too, goes through `stop_serving`."""
    from scriptdbg.cli.recording import Recording
    from scriptdbg.server.profile_file import ProfileFile

    recording = Recording(program, path, debugger.feature(ProfileFile).write, local is None)
    if local is not None:
        local.save = recording.cut_short
    stop_serving = debugger.stop_serving

    def write_and_stop(exit_code: int) -> None:
        recording.finish(exit_code)
        stop_serving(exit_code)
        if recording.has_failed and not exit_code:
            sys.exit(BadInput.exit_code)

    debugger.stop_serving = write_and_stop


def _run(program: Program) -> int:
    try:
        return program.run()
    except UsageError as error:
        raise BadInput(str(error)) from None
    except CompileFailed as failure:
        click.echo(str(failure), program.options.stderr, err=True)
        return BadInput.exit_code


def _conclude(debugger: Debugger, exit_code: int) -> int:
    from scriptdbg.analysis.findings import EXIT_CODE, Findings

    debugger.finish()
    return EXIT_CODE if debugger.feature(Findings).has_failed else exit_code


def _debugger(
    given: ProgramOptions, options: Options, way: Way | Door | None, wait: bool
) -> tuple[Debugger | None, Hooks | None]:
    """With no way in there is no server, and a debugger only if some check needs one."""
    if way is None and not given.needs_debugger:
        return None, None
    from scriptdbg.captures.registry import Captures
    from scriptdbg.core.debugger import Debugger
    from scriptdbg.languages.gdscript.hooks import DebugHooks
    from scriptdbg.server.handlers.watching import open_log
    from scriptdbg.server.links import DoorError
    from scriptdbg.server.listening import Server
    from scriptdbg.server.ways import Way

    debugger, captures = Debugger(hold_at_start=wait, checks=given.checks()), Captures()
    if way is None:
        debugger.may_start_threads = options.threads
        open_log(debugger)
        return debugger, DebugHooks(debugger, captures, options.file, on_ready=lambda: None)
    try:
        door = way.open(options.threads) if isinstance(way, Way) else way
        server = Server(debugger, captures, Path(given.file).name, door, options.threads)
    except DoorError as error:
        if wait:
            raise BadInput(str(error)) from None
        without = "clients" if given.needs_debugger else "the debugger"
        click.echo(f"scriptdbg: {error}; running without {without}", err=True)
        return _debugger(given, options, None, wait)

    def start_serving() -> None:
        try:
            server.start()
        except DoorError as error:
            if wait and isinstance(way, Way) and way.needs_record:
                raise BadInput(str(error)) from None
            click.echo(f"scriptdbg: {error}", err=True)
            return
        if given.is_tape:
            from scriptdbg.languages.gdscript.travel.indexing import index_in_background

            index_in_background(debugger)

    return debugger, DebugHooks(debugger, captures, options.file, on_ready=start_serving)
