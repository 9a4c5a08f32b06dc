"""The watch log's ring and file, and the targets of the command line."""

import os

import pytest
from click.testing import CliRunner

from scriptdbg.analysis.watching import log
from scriptdbg.analysis.watching.log_file import LogFile
from scriptdbg.analysis.watching.targets import parse_target
from scriptdbg.cli.run import run


def entry(frame):
    return log.Entry(1, "A.b", None, True, "1", "2", frame, 1, "main", None, None, None)


def test_the_ring_keeps_the_latest_and_is_read_by_index_or_by_frame():
    ring = log.Log()
    for number in range(log.CAPACITY + 5):
        ring.add(entry(number // 2))

    def indexes(*arguments):
        return [index for index, _ in ring.read(*arguments).entries]

    assert ring.read()[1:] == (5, log.CAPACITY + 5)
    assert indexes(0, 2) == [5, 6]
    assert indexes(None, 2) == [log.CAPACITY + 3, log.CAPACITY + 4]
    assert indexes(None, 9, lambda each: each.frame == 10) == [20, 21]
    assert indexes(log.CAPACITY * 2, 9) == indexes(0, 0) == []


def test_the_file_is_never_confused_with_one_that_took_its_descriptor(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.write_text("from an earlier run\n")
    file = LogFile(str(ours))
    file.write("one\n")
    taken = file._descriptor
    with theirs.open("w") as other:
        os.dup2(other.fileno(), taken)
    file.write("two\n")
    for each in taken, file._descriptor:
        os.close(each)
    assert (ours.read_text(), theirs.read_text()) == ("one\ntwo\n", "")


def test_a_file_that_cannot_be_written_is_reported_once(tmp_path, capfd):
    file = LogFile(str(tmp_path))
    file.write("lost\n")
    assert capfd.readouterr().err.count("cannot write the watch log") == 1


@pytest.mark.parametrize(
    "owner",
    ["Player", "a.b.Player", "my-ship", "my ship.gd", "res://a/b.gd", "b.gd.Inner", "Größe"],
)
def test_a_target_is_an_owner_and_a_member(owner):
    assert parse_target(f"{owner}.hp") == (owner, "hp")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        *((f"--watch={bad}", "Class.member") for bad in ("hp", "", "A.", ".b", "A..b", "a.gd")),
        *((f"--watch={bad}", "Class.member") for bad in ("A.b[0]", "A.1", "A b.c", "A.b + 1")),
        ("--watch-log={folder}/missing/log", "cannot make a file"),
        ("--watch-log={folder}/main.gd", "would overwrite the program"),
    ],
)
def test_a_bad_option_is_a_usage_error_before_the_program_runs(tmp_path, option, cause):
    (file := tmp_path / "main.gd").write_text("extends Node")
    result = CliRunner().invoke(run, ["--watch=A.b", option.format(folder=tmp_path), str(file)])
    assert result.exit_code == 2 and cause in result.output
