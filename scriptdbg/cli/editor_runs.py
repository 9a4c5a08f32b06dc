"""What the editor launches: the program as it was given, or else free, seeded or from a tape."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from scriptdbg.cli.options import MAX_SEED, PYTHON, ProgramOptions
from scriptdbg_editor.web.panel import Refusal
from scriptdbg_editor.web.program import Program
from scriptdbg_vm.project.layout import Project
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import Setup, TapeError, printable


def program_of(options: ProgramOptions, script: str | Path) -> Program:
    plain, racing = (replace(options, races=on).to_command("--wait") for on in (False, True))
    program = Program(plain, racing, os.path.realpath(script), options.language == PYTHON)
    if options.is_tape:
        return replace(program, kind="tape", tape=options.file)
    return replace(program, kind="seeded", tape=options.record) if options.is_seeded else program


class ScriptReruns:
    most_tape_bytes = files.MAX_BYTES
    most_seed = MAX_SEED

    def __init__(self, given: ProgramOptions, scratch: Path) -> None:
        """A seeded run is always recorded, in `scratch` if nowhere else, so that its tape can be
        had after it has ended."""
        self.why_not_live: str | None = None
        self._record = given.record or str(scratch / "recording.tape")
        self._new_scripts = given.new_scripts
        if given.is_tape:
            setup = given.read_tape().setup
            self._project, self._live = setup.folder, _as_recorded(given, setup)
            self.first = replace(
                program_of(given, self._live.file), always_checks_races=setup.races
            )
            if setup.host is not None:
                self.why_not_live = "This tape is of a mod, which runs live only in its host."
        else:
            self._project = Project(Path(given.file), ()).root
            self._live = replace(given, seed=None, record=None)
            self.first = self.seeded(given.seed) if given.is_seeded else self.free()

    def free(self) -> Program:
        return program_of(self._live, self._live.file)

    def seeded(self, seed: int | None) -> Program:
        return program_of(replace(self._live, seed=seed, record=self._record), self._live.file)

    def replay(self, tape: str) -> Program:
        try:
            setup = files.read(Path(tape), self._project, needs_project=False).setup
        except TapeError as error:
            raise Refusal(str(error)) from None
        ours = [os.path.realpath(each) for each in (self._project, *self._live.stubs)]
        for name in setup.script, *setup.stubs:
            path = Path(os.path.realpath(self._project / name))
            if not (any(map(path.is_relative_to, ours)) and os.path.exists(path)):
                why = f"it needs {name}, which is not in {self._project}"
                raise Refusal(printable(f"cannot open the tape {tape}: {why}."))
        live = self._live
        bare = ProgramOptions(tape, project=str(self._project), new_scripts=self._new_scripts)
        full = replace(bare, watch=live.watch, watch_log=live.watch_log, dump_after=live.dump_after)
        program = program_of(full, self._project / setup.script)
        trial = bare.to_command("--wait")
        return replace(program, trial_command=trial, always_checks_races=setup.races)


def _as_recorded(given: ProgramOptions, setup: Setup) -> ProgramOptions:
    return replace(
        given,
        file=str(setup.folder / setup.script),
        args=setup.args,
        call=setup.call,
        frames=setup.frames,
        stubs=tuple(setup.folder / each for each in setup.stubs),
        no_threads=not setup.threads,
        project=None,
        new_scripts=False,
    )
