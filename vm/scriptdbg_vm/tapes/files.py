"""Tape files. One is JSON, and nothing in it is ever run."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from scriptdbg_vm.tapes.tape import End, Input, Setup, Switch, Tape, TapeError, name_within

FORMAT = "scriptdbg-tape"
VERSION = 1
MAX_BYTES = 64 << 20


def encode(tape: Tape, beside: Path | None = None) -> bytes:
    """`beside` is the folder that the file is for, so that it can move with its project."""
    setup, end = tape.setup, tape.end
    document: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "program": {
            "folders": [
                *([name_within(beside, setup.folder)] if beside else []),
                str(setup.folder),
            ],
            "script": setup.script,
            "args": setup.args,
            "call": setup.call,
            "frames": setup.frames,
            "stubs": setup.stubs,
            "threads": setup.threads,
            "races": setup.races,
            "host": setup.host,
        },
        "sources": tape.sources,
        "seed": tape.seed,
        "end": {
            "frames": end.frames,
            "statements": end.statements,
            "exit_code": end.exit_code,
            "cut": end.is_cut,
            "failure": end.failure,
        },
        "inexact": tape.inexact,
        "actions": tape.actions,
        "input": tape.input.runs(),
        "switches": tape.switches,
        "luck": tape.luck,
        "constants": tape.constants,
        "results": tape.results,
        "prints": tape.prints,
        "marks": tape.marks,
    }
    document["checksum"] = _checksum(document)
    lines = (f"{json.dumps(key)}: {_compact(value)}" for key, value in document.items())
    return ("{" + ",\n".join(lines) + "}\n").encode()


def write(tape: Tape, path: Path) -> None:
    """The file is whole or else untouched. Raises `TapeError`."""
    path = Path(os.path.realpath(path))
    data, temporary = encode(tape, path.parent), None
    try:
        descriptor, temporary = tempfile.mkstemp(".part", f".{path.name}.", path.parent)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, path)
    except OSError as error:
        if temporary is not None:
            with suppress(OSError):
                os.unlink(temporary)
        raise TapeError(f"cannot write the tape {path}: {error.strerror}") from None


def read(path: Path, project: Path | None = None) -> Tape:
    """`project` is where its scripts are, if not where it says. Raises `TapeError`."""
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise TapeError(f"cannot read the tape {path}: {error}") from None
    program, end = document["program"], document["end"]
    beside = Path(os.path.realpath(path)).parent
    folders = [project] if project else [beside / each for each in program["folders"]]
    folder = next((each for each in folders if (each / program["script"]).is_file()), folders[0])
    setup = Setup(
        Path(os.path.realpath(folder)),
        program["script"],
        tuple(program["args"]),
        program["call"],
        program["frames"],
        tuple(program["stubs"]),
        program["threads"],
        program["races"],
        program["host"],
    )
    return Tape(
        setup,
        document["sources"],
        document["seed"],
        End(end["frames"], end["statements"], end["exit_code"], end["cut"], end["failure"]),
        tuple(document["actions"]),
        Input(document["input"]),
        [Switch(*each) for each in document["switches"]],
        document["luck"],
        document["constants"],
        [(kind, value) for kind, value in document["results"]],
        document["prints"],
        document["marks"],
        tuple(document["inexact"]),
    )


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True)


def _checksum(document: dict[str, Any]) -> str:
    """Of the content, so that reformatting does no harm."""
    return hashlib.sha256(_compact(document).encode()).hexdigest()
