"""A tape is written over nothing but a tape."""

import pytest

from scriptdbg_protocol.tape_names import would_spoil
from scriptdbg_vm import Mods
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import TapeError
from tests.support.debuggee import scriptdbg
from tests.tapes.support import FORMAT_1

TAPE = FORMAT_1 / "main.tape"


@pytest.mark.parametrize("name", ["notes.txt", "package.json", "demo.tape"])
def test_another_file_is_kept(tmp_path, name):
    (path := tmp_path / name).write_text('{"mine": 1}')
    assert would_spoil(path)
    with pytest.raises(TapeError, match="it exists, and is not a tape"):
        files.write(files.read(TAPE), path)
    assert path.read_text() == '{"mine": 1}'


@pytest.mark.parametrize("length", [0, 100, None], ids=["empty", "cut short", "whole"])
def test_a_tape_is_replaced(tmp_path, length):
    (path := tmp_path / "old.tape").write_bytes(TAPE.read_bytes()[:length])
    assert not would_spoil(path)
    files.write(files.read(TAPE), path)
    assert files.read(path) == files.read(TAPE)


def test_a_recording_is_refused_before_it_runs(tmp_path):
    (script := tmp_path / "main.gd").write_text("extends Node\nfunc _ready(): print('ran')\n")
    (path := tmp_path / "demo.tape").write_text("Type 'hello'\n")
    done = scriptdbg("run", "--record", path, script)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"--record would replace {path}, which is not a tape." in done.stderr
    with Mods() as mods, pytest.raises(ValueError, match="it exists, and is not a tape"):
        mods.load(script, record=path)
    assert path.read_text() == "Type 'hello'\n"
