"""`tape diff` of two watch logs."""

import pytest

from scriptdbg_protocol.structs import StackFrame
from scriptdbg_protocol.watch_rows import watch_row
from scriptdbg_protocol.watching import WatchEntry
from tests.tapes.support import tape_command


def row(new="7", owner="<Node#36>", line=7, **fields):
    entry = {
        "index": 0,
        "watchpoint_id": 1,
        "target": "Enemy.hp",
        "object": owner,
        "access": "write",
        "frame": 12,
        "tid": b"",
        "thread": 1,
        "thread_name": "main",
        "where": StackFrame(function="hit", path="/game/main.gd", line=line, language="gdscript"),
        "old": "10",
        "new": new,
    }
    return watch_row(WatchEntry(**entry | fields))


@pytest.fixture
def diff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def diff(first, second):
        (tmp_path / "a.json").write_text("".join(first))
        (tmp_path / "b.jsonl").write_text("".join(second), encoding="utf-8-sig", newline="\r\n")
        done = tape_command("diff", "a.json", "--against", "b.jsonl")
        return done.exit_code, done.output.splitlines()

    return diff


def test_the_first_write_that_differs_is_shown_from_both_sides(diff):
    assert diff([row(), row(), row("1")], [row(access="read"), row(), row("\x1b6", line=9)]) == (
        1,
        [
            "Write 2 is the first that differs.",
            "  a.json:2: Enemy.hp of <Node#36>: 10 -> 7",
            "    frame 12, thread 1 (main), in hit at /game/main.gd:7",
            r"  b.jsonl:3: Enemy.hp of <Node#36>: 10 -> \x1b6",
            "    frame 12, thread 1 (main), in hit at /game/main.gd:9",
        ],
    )


def test_lines_frames_and_ids_alone_are_no_difference(diff):
    first = [row("[<RefCounted#-92233>]", "@Node@2:<Node#36>"), row("<Foo object at 0x7f10>")]
    second = [
        row("[<RefCounted#-92234>]", "@Node@3:<Node#40>", line=8, index=5, watchpoint_id=2),
        row("<Foo object at 0x7fa0>", "<Node#40>", thread=2, frame=13),
    ]
    assert diff(first, second) == (
        0,
        [
            "No write differs, of 2.",
            "Write 2 is the first that comes in another frame: 12 in a.json, and 13 in b.jsonl.",
        ],
    )


def test_a_write_to_another_object_or_a_missing_one_differs(diff):
    code, lines = diff([row(), row()], [row(), row(owner="<Node#37>")])
    assert (code, lines[0]) == (1, "Write 2 is the first that differs.")
    code, lines = diff([row()], [])
    assert (code, lines[-1]) == (1, "  b.jsonl: it has no more writes")


def test_a_bad_row_is_refused_with_its_line(diff):
    for bad, cause in [
        (row()[:40], "it is cut short"),
        (row().replace('"version": 1', '"version": 2'), "newer"),
        (row().replace('"line": 7', '"line": []'), "where.line must be"),
    ]:
        code, (line,) = diff([row(), row()], [row(), bad])
        assert code == 2 and "b.jsonl:2 " in line and cause in line
