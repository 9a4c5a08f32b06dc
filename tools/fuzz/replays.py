"""What the two targets for tapes share."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from scriptdbg.tapes.summary import summary
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.changes import cautions
from scriptdbg_vm.tapes.tape import TapeError
from tools.fuzz.scripts import quiet, refusal, run_briefly
from tools.fuzz.target import Target, shown
from tools.fuzz.trees import Trees

_MOST_STATEMENTS = 1000
"""More than any sample has, so that a replay gets to the marks and the end."""


def tape_target(folder: Path, tapes: Sequence[bytes], covers: Sequence[str]) -> Target:
    """`folder` has their scripts."""
    documents = [json.loads(each) for each in tapes]
    for each in documents:
        del each["checksum"]  # It would refuse every change.
    seeds = [*tapes, *(json.dumps(each).encode() for each in documents)]
    return Target(partial(_check, folder), seeds, Trees(documents).mutate_json, covers)


def _check(folder: Path, data: bytes) -> str | None:
    try:
        tape = files.decode(data)
    except TapeError as error:
        return shown(error)
    assert files.encode(files.decode(again := files.encode(tape))) == again, "it changes when saved"
    setup = replace(tape.setup, folder=folder)
    if any("/" in each or ".." in each for each in (setup.script, *setup.stubs, *tape.sources)):
        return "It could read a file that is not ours."
    tape = replace(tape, setup=setup)
    summary(tape)
    for each in cautions(tape):
        shown(each)
    try:
        options = replace(SeededProgram.options_for(tape), **quiet())
        run_briefly(replay_of(tape, options), _MOST_STATEMENTS)
    except TapeError as error:
        return shown(error)
    except CompileFailed as failure:
        return refusal(failure)
    return None
