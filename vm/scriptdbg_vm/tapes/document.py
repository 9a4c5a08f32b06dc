"""Between a tape and its JSON. docs/tapes.md describes format 1, which must stay readable."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

from scriptdbg_vm.syntax.source import is_script
from scriptdbg_vm.tapes.fields import COUNTS, MAX_COUNT, Field, Invalid
from scriptdbg_vm.tapes.tape import End, Input, Setup, Switch, Tape

FORMAT = "scriptdbg-tape"
VERSION = 1

_FRAMES = range(1 << 31)
_MASK_BITS = 16
_SIXTEEN_BITS = range(1 << 16)
_POSITIVE = range(1, MAX_COUNT + 1)
_EXIT_CODES = range(-(1 << 63), 1 << 63)
_PROCESSORS = range(1, 1 << 16)
_MAX_FOLDERS = 16


def to_document(tape: Tape, folders: Sequence[str]) -> dict[str, Any]:
    setup, end = tape.setup, tape.end
    return {
        "format": FORMAT,
        "version": VERSION,
        "program": {
            "folders": folders,
            "script": setup.script,
            "args": setup.args,
            "call": setup.call,
            "frames": setup.frames,
            "stubs": setup.stubs,
            "threads": setup.threads,
            "races": setup.races,
            "host": None if setup.host is None else dict(setup.host),
        },
        "sources": dict(tape.sources),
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
        "luck": [f"{bits:016x}" for bits in tape.luck],  # Many JSON tools would round a number.
        "constants": dict(tape.constants),
        "results": tape.results,
        "prints": tape.prints,
        "marks": tape.marks,
    }


def from_document(document: dict[str, Any]) -> Tape:
    """Its folder is the first that it names. Raises `Invalid`."""
    top = Field(document)
    sources = _sources(top["sources"])
    switches = top["switches"].rows(_POSITIVE, COUNTS, COUNTS, _POSITIVE)
    return Tape(
        _setup(top["program"], sources),
        sources,
        top["seed"].number(),
        _end(top["end"]),
        _actions(top["actions"]),
        _input(top["input"]),
        [*starmap(Switch, switches)],
        [int(each.hexadecimal(16), 16) for each in top["luck"].items()],
        _constants(top["constants"]),
        _results(top["results"]),
        top["prints"].optional(lambda prints: prints.numbers(_SIXTEEN_BITS)),
        top["marks"].numbers(),
        top["inexact"].texts(),
    )


def _sources(field: Field) -> dict[str, str]:
    found = {}
    for name, digest in field.mapping().items():
        Field(name, "each name in sources").path()
        found[name] = Field(digest, f"sources[{name!r}]").hexadecimal(64)
    return found


def _setup(program: Field, sources: dict[str, str]) -> Setup:
    folders, script = program["folders"].paths(), program["script"].path()
    if not 0 < len(folders) <= _MAX_FOLDERS:
        program["folders"].refuse(f"a list of 1 to {_MAX_FOLDERS} paths")
    if not is_script(script) or script not in sources:
        program["script"].refuse("a script or a graph that sources names")
    host = program["host"]
    return Setup(
        Path(folders[0]),
        script,
        program["args"].texts(),
        program["call"].optional(Field.text),
        program["frames"].optional(Field.number),
        program["stubs"].paths(),
        program["threads"].flag(),
        program["races"].flag(),
        host.optional(Field.mapping) and host.plain(),
    )


def _end(end: Field) -> End:
    return End(
        end["frames"].number(_FRAMES),
        end["statements"].optional(Field.number),
        end["exit_code"].number(_EXIT_CODES),
        end["cut"].flag(),
        end["failure"].optional(Field.text),
    )


def _actions(field: Field) -> tuple[str, ...]:
    if len(field.sequence()) > _MASK_BITS:
        field.refuse(f"a list of at most {_MASK_BITS} names")
    return field.texts()


def _input(field: Field) -> Input:
    runs = field.rows(_FRAMES, _SIXTEEN_BITS)
    if sum(count for count, _ in runs) not in _FRAMES:
        raise Invalid(f"input has more than {_FRAMES[-1]:,} frames")
    return Input(runs)


def _constants(field: Field) -> dict[str, Any]:
    constants = field.mapping()
    if "processors" in constants:
        field["processors"].number(_PROCESSORS)
    if "system" in constants:
        field["system"].text()
    field.plain()
    return constants


def _results(field: Field) -> list[tuple[str, Any]]:
    results = []
    for index, row in enumerate(field.sequence()):
        match row:
            case ["stdin", str()]:
                pass
            case [str(kind), _] if kind != "stdin":
                pass
            case _:
                Field(row, f"results[{index}]").refuse("a kind and a value of that kind")
        results.append((row[0], row[1]))
    Field([value for _, value in results], field.name).plain()
    return results
