"""Tape files: what is refused and why, and what must open."""

import codecs
import io
import json
import os
import shutil
import stat
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scriptdbg_vm.engine.program import UsageError
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.changes import cautions
from scriptdbg_vm.tapes.tape import Switch, TapeError
from tests.tapes.support import FORMAT_1, copy_of_format_1, unsummed

TAPE = FORMAT_1 / "main.tape"
DATA = TAPE.read_bytes()


def refusal(action, *arguments):
    with pytest.raises(TapeError) as caught:
        action(*arguments)
    assert str(caught.value).isprintable()
    return str(caught.value)


def changed(place, value):
    document = holder = unsummed(TAPE)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return json.dumps(document).encode()


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


BAD_FILES = {
    "it is empty": b" \n",
    "it is not a tape": b"\x89PNG\r\n\x1a\n\0\0",
    "checksum does not match": DATA.replace(b'"seed": 11', b'"seed": 12'),
    "garbled at line 5": DATA.replace(b'"seed": 11', b'"seed": \xff'),
    "garbled at line 1,": b"```\n" + DATA + b"```",
    "garbled at line 17": DATA + b"more",
    "format version 2": b'{"format": "scriptdbg-tape", "version": 2, "checksum": 0}',
    "program is missing": b'{"format": "scriptdbg-tape", "version": 1, "sources": {}, '
    b'"switches": []}',
    "nested too deeply": DATA.replace(b'"luck": []', b'"luck": ' + b"[" * 500_000),
    "a number that is out of range": DATA.replace(b'"seed": 11', b'"seed": ' + b"9" * 5000),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(cause):
    assert cause in refusal(files.decode, BAD_FILES[cause])


def test_a_file_cut_anywhere_is_called_cut():
    for size in range(1, len(DATA.rstrip())):
        assert "cut short" in refusal(files.decode, DATA[:size]), size


def test_each_bad_field_is_named():
    for place, value, cause in [
        (["version"], True, "version must be a whole number"),
        (["seed"], -1, "seed must be a whole number from 0 to 9,007,199,254,740,991, not -1"),
        (["seed"], 1.0, "seed must be"),
        (["program", "script"], "other.gd", "a script or a graph that sources names"),
        (["program", "script"], "project.godot", "a script or a graph that sources names"),
        (["program", "folders"], [], "program.folders must be"),
        (["program", "stubs"], ["a\0b"], "program.stubs[0] must be a path"),
        (["program", "stubs"], ["\ud800"], "program.stubs[0] must be a path"),
        (["program", "args"], "\x1b[2J", "program.args must be a list"),
        (["program", "host"], {"a": nested(257)}, "program.host is nested more than 256 deep"),
        (["sources", "main.gd"], "", "64 hexadecimal digits"),
        (["end", "frames"], 1 << 31, "end.frames must be"),
        (["end", "cut"], 0, "end.cut must be true or false"),
        (["actions"], ["a"] * 17, "at most 16"),
        (["input"], [[1 << 30, 0], [1 << 30, 1]], "input has more than"),
        (["input", 2], [1, 1 << 16], "input[2][1] must be"),
        (["switches", 3], [1, 2, 3], "switches[3] must be a list of 4"),
        (["switches", 3, 3], 0, "switches[3][3] must be"),
        (["luck"], [5], "luck[0] must be text"),
        (["constants"], {"processors": 10**9}, "constants.processors must be"),
        (["results"], [["stdin", 5]], "results[0] must be"),
        (["results"], [["host", float("nan")]], "results has a number that is out of range"),
        (["results"], [["host", 1 << 64]], "results has a number that is out of range"),
        (["prints", 0], "1", "prints[0] must be"),
    ]:
        assert cause in refusal(files.decode, changed(place, value))
    assert files.decode(changed(["program", "host"], {"a": nested(255)})).setup.host


def test_what_is_no_plain_file_is_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    assert "it is a pipe" in refusal(files.read, tmp_path / "pipe")
    assert "too large" in refusal(files.read, tmp_path / "huge")
    assert "it is a folder" in refusal(files.read, tmp_path)
    assert "No such file" in refusal(files.read, tmp_path / "none")


def test_a_tape_opens_however_it_was_saved():
    text, tape = DATA.decode(), files.decode(DATA)
    for data in (
        codecs.BOM_UTF8 + DATA,
        DATA.replace(b"\n", b"\r\n"),
        text.encode("utf-16"),
        json.dumps(json.loads(text), indent=4, sort_keys=True).encode(),
        changed(["added by a later version"], 1),
    ):
        assert files.decode(data) == tape
    assert files.decode(changed(["seed"], 12)).seed == 12


def test_luck_survives_a_tool_whose_numbers_are_floats():
    tape = replace(files.read(TAPE), luck=[(1 << 64) - 3])
    rounded = json.loads(files.encode(tape), parse_int=lambda text: int(float(text)))
    assert files.decode(json.dumps(rounded).encode()) == tape


def test_the_project_is_found_wherever_it_or_the_tape_has_gone(tmp_path, monkeypatch):
    project = copy_of_format_1(tmp_path).parent
    tape, moved = tmp_path / "run.tape", tmp_path / "deep" / "er" / "run.tape"
    files.write(files.read(project / "main.tape"), tape)
    moved.parent.mkdir(parents=True)
    shutil.copy(tape, moved)
    assert files.read(tape).setup.folder == files.read(moved).setup.folder == project

    project = project.rename(tmp_path / "renamed")
    monkeypatch.chdir(tmp_path / "deep")
    message = refusal(files.read, tape)
    assert f"main.gd is not in {tmp_path / 'mine'} or {tmp_path / 'deep'} or {tmp_path}." in message
    assert "--project" in message
    assert files.read(tape, project).setup.folder == project
    assert files.read(shutil.copy(tape, project / "own.tape")).setup.folder == project
    monkeypatch.chdir(project)
    assert files.read(tape).setup.folder == project


def test_writing_is_whole_or_nothing_and_keeps_permissions(tmp_path, monkeypatch):
    tape, path, plain = files.read(TAPE), tmp_path / "run.tape", tmp_path / "plain"
    files.write(tape, path)
    plain.touch()
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o600)
    files.write(tape, path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

    for bad in (
        replace(tape, seed=1 << 53),
        replace(tape, sources={}),
        replace(tape, switches=[Switch(0, 0, 0, 0)]),
        replace(tape, results=[("host", {1: 2})]),
        replace(tape, results=[("host", b"bytes")]),
    ):
        assert "cannot write" in refusal(files.write, bad, path)
    with monkeypatch.context() as patch:
        patch.setattr(files, "MAX_BYTES", 1000)
        assert "too large" in refusal(files.write, tape, path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: os.fstat(-1))
        assert "cannot write" in refusal(files.write, replace(tape, seed=5), path)
    assert files.read(path) == tape
    assert sorted(tmp_path.iterdir()) == [plain, path]


def test_changed_sources_are_named_but_line_endings_are_no_change(tmp_path):
    tape = files.read(copy_of_format_1(tmp_path))
    main, ledger = tape.setup.folder / "main.gd", tape.setup.folder / "ledger.gd"
    main.write_bytes(codecs.BOM_UTF8 + main.read_bytes().replace(b"\n", b"\r\n"))
    assert cautions(tape) == []
    main.write_bytes(b"\xff")
    ledger.unlink()
    assert cautions(replace(tape, inexact=("\x1b[2J",))) == [
        r"This tape may not replay exactly: \x1b[2J.",
        "Changed since the tape was recorded: ledger.gd (missing), main.gd.",
    ]


def places(value, here=()):
    pairs = value.items() if isinstance(value, dict) else enumerate(value[:2])
    for key, part in pairs:
        yield (*here, key)
        if isinstance(part, dict | list):
            yield from places(part, (*here, key))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 99) | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=6,
)
PLACES = st.sampled_from([*places(unsummed(TAPE))])


@given(st.integers(0, len(DATA)), st.integers(0, 4), st.binary(max_size=4))
def test_damage_is_refused_or_else_harmless(at, lost, gained):
    try:
        tape = files.decode(DATA[:at] + gained + DATA[at + lost :])
    except TapeError as error:
        assert str(error).isprintable()
    else:
        assert tape == files.decode(DATA)


@pytest.mark.slow
@settings(max_examples=600)
@given(PLACES, JSON)
def test_an_edited_tape_is_refused_or_else_runs(place, value):
    try:
        tape = files.decode(changed(place, value))
        assert files.decode(files.encode(tape)) == tape
        tape = replace(tape, setup=replace(tape.setup, folder=FORMAT_1))
        options = SeededProgram.options_for(tape)
        program = replay_of(tape, replace(options, stdout=io.StringIO(), stderr=io.StringIO()))
        program.compile()
    except (TapeError, UsageError) as error:
        assert str(error)
    else:
        program.last_frame = 100
        assert isinstance(program.run(), int)
