"""Snapshot files, and the commands that read them."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from scriptdbg.cli.snapshot import snapshot as command
from scriptdbg_editor import snapshots
from scriptdbg_editor.snapshots import file
from scriptdbg_editor.snapshots.model import Node, Property, Snapshot, Thread, node_paths
from scriptdbg_protocol.snapshots import EventSummary, SnapshotValue
from scriptdbg_protocol.structs import StackFrame

FORMAT_1 = Path(__file__).parent / "snapshot_format_1"
BEFORE, AFTER = FORMAT_1 / "before.json", FORMAT_1 / "after.json"
TEXT = BEFORE.read_text(encoding="utf-8")
TAPE = next((Path(__file__).parents[1] / "tapes" / "format_1").rglob("*.tape"))
BLANK = Snapshot(program="game", pid=1, taken="today", values=(), threads=(), scene=())


def run(*words):
    return CliRunner().invoke(command, [*map(str, words)], catch_exceptions=False)


def edited(change):
    fields = json.loads(TEXT)
    del fields["checksum"]
    change(fields)
    return json.dumps(fields)


def test_format_1_opens_and_is_shown():
    shown = run("show", BEFORE)
    assert shown.exit_code == 0
    lines = shown.stdout.splitlines()
    for line in (
        '    level = "Höhle"  (first of 2)',
        "        average = 10  (average of 6)",
        "  hits: mean 2 (min 2, max 2, total 4), 2 times",
        "      Orc2 (Node2D, arena.gd)",
        "    holds saving, taken in save at arena.gd:24",
        "      save at arena.gd:25",
    ):
        assert line in lines
    assert json.loads(run("show", BEFORE, "--json").stdout) == json.loads(TEXT)


def test_a_diff_of_format_1():
    shown = run("diff", BEFORE, AFTER)
    assert shown.exit_code == 1
    assert "  ~ arena/score: 0 -> 25 (+25)\n" in shown.stdout
    assert shown.stdout.endswith(
        "Scene\n"
        "  ~ /root/Arena: score 0 -> 25\n"
        '  ~ /root/Arena/Orc0: hp 10 -> 4; mood "idle" -> "angry"\n'
        "  - /root/Arena/Orc2: Node2D, arena.gd\n"
        "Threads\n"
        "  + 3 load_level: blocked: mutex saving, in load_level at arena.gd:28\n"
        "Threads that have not moved\n"
        "  = 2 save: blocked: semaphore work, in save at arena.gd:25, for 3.4 s\n"
    )
    score = json.loads(run("diff", BEFORE, AFTER, "--json").stdout)["values"][-1]
    assert (score["how"], score["before"]["value"], score["after"]["value"]) == ("changed", 0, 25)
    same = run("diff", AFTER, AFTER)
    assert (same.exit_code, same.stdout.splitlines()[-1]) == (
        0,
        "No value, node or thread differs.",
    )


def test_files_open_as_users_save_them():
    wanted = snapshots.load(BEFORE)
    for data in (
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.encode("utf-16-be"),
        json.dumps(json.loads(TEXT), sort_keys=True).encode(),
        TEXT.replace(".0,\n", ",\n").encode(),  # As JavaScript writes a whole number.
        edited(lambda fields: fields.update(added_later=[1])).encode(),
    ):
        assert snapshots.decode(data, "saved") == wanted


DAMAGES = {
    "it is empty": " \n",
    "it is cut short, at line 1": TEXT[:1],
    "it is cut short, at line 4": TEXT[: TEXT.index("arena.gd")],
    "it is garbled at line 3, column 12": TEXT.replace('"version":', '"version";'),
    "its checksum does not match": TEXT.replace("60.0", "61.0"),
    "is not utf-8": TEXT.encode("cp1252"),
    "it is not a snapshot": b"\x89PNG\r\n\x1a\n",
    "it is nested too deeply": TEXT.replace('"notes": [', '"notes": ' + "[" * 200_000),
    "out of range: NaN": TEXT.replace("60.0", "NaN"),
    "out of range: 1e999": TEXT.replace("60.0", "1e999"),
    "out of range: 9999": TEXT.replace("60.0", "9" * 5000),
    "format version 2, and is newer": '{"format": "scriptdbg-snapshot", "version": 2}',
    "its version must be an integer": edited(lambda it: it.update(version=True)),
    "it lacks the field 'pid'": edited(lambda it: it.pop("pid")),
    "threads[1].stack must be a list": edited(lambda it: it["threads"][1].update(stack=3)),
    "values[0].value must be a number or": edited(lambda it: it["values"][0].update(value=[[]])),
    "a list of [value, count]": edited(lambda it: it["values"][-2].update(value=[["a"]])),
    "values[9] repeats the path": edited(lambda it: it["values"].append(it["values"][0])),
    "events[0].count must be at least 1": edited(lambda it: it["events"][0].update(count=0)),
    "scene[1].depth must be from 0 to 1": edited(lambda it: it["scene"][1].update(depth=10**9)),
    "it is a tape": TAPE.read_bytes(),
    "it is a profile": '{"$schema": "https://www.speedscope.app/file-format-schema.json"}',
}


@pytest.mark.parametrize("cause", DAMAGES)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, cause):
    path, content = tmp_path / "damaged.json", DAMAGES[cause]
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    for words in ("show", path), ("diff", BEFORE, path, "--json"):
        refusal = run(*words)
        assert (refusal.exit_code, refusal.stdout) == (2, "")
        assert f"cannot open the snapshot {path}: " in refusal.stderr
        assert cause in refusal.stderr


def test_no_cut_opens():
    data = TEXT.rstrip().encode()
    for size in range(1, len(data), 53):
        with pytest.raises(snapshots.SnapshotError, match="it is cut short"):
            snapshots.decode(data[:size], "cut")


def test_what_is_no_file_or_too_large_is_refused(tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (".", "a folder"), ("pipe", "a pipe"), ("none", "No such file"):
        with pytest.raises(snapshots.SnapshotError, match=cause):
            snapshots.load(tmp_path / name)
    whole = snapshots.load(BEFORE)
    monkeypatch.setattr(file, "MAX_BYTES", BEFORE.stat().st_size - 100)
    with pytest.raises(snapshots.SnapshotError, match="too large"):
        snapshots.load(BEFORE)
    with pytest.raises(snapshots.SnapshotError, match="too large"):
        snapshots.save(whole, tmp_path / "large.json")
    assert os.listdir(tmp_path) == ["pipe"]


def test_saving_replaces_only_a_snapshot(tmp_path):
    path = tmp_path / "out.json"
    for content in "", TEXT, TEXT[:100], json.dumps(json.loads(TEXT), sort_keys=True):
        path.write_text(content, encoding="utf-8")
        assert snapshots.load(snapshots.save(BLANK, path)) == BLANK
    for content in b"{}", TAPE.read_bytes(), b'FORMAT = "scriptdbg-snapshot"\n':
        path.write_bytes(content)
        refusal = run("take", "--out", path)  # Before any target is looked for.
        assert refusal.exit_code == 2
        assert "it exists, and is not a snapshot" in refusal.stderr
        with pytest.raises(snapshots.SnapshotError):
            snapshots.save(BLANK, path)
        assert path.read_bytes() == content
    assert "no file can be made in" in run("take", "--out", tmp_path / "none" / "out").stderr
    missing = run("take", "nobody")
    assert missing.exit_code == 1
    assert "no target has the pid, name or address 'nobody'" in missing.stderr


def test_text_from_a_file_stays_text(tmp_path):
    bad = "\x1b[2J\x9b\u202e\ud800\r"
    frame = StackFrame(function=bad, path=bad, line=1, language=bad)
    odd = replace(
        BLANK,
        program=bad,
        notes=(bad,),
        values=(SnapshotValue(path=f"{bad}/{bad}", aggregate=bad, value=bad),),
        events=(EventSummary(name=bad, unit=bad, count=1, total=0.0, min=0.0, max=0.0),),
        threads=(Thread(number=1, name=bad, state=bad, stack=(frame,)),),
        scene=(Node(depth=0, name=bad, type=bad),),
    )
    path = snapshots.save(odd, tmp_path / "odd.json")
    assert snapshots.load(path) == odd
    lines = *snapshots.lines(odd), *snapshots.diff_lines(snapshots.diff(BLANK, odd))
    assert all(line.text.isprintable() for line in lines)
    assert run("show", path, "--json").stdout.strip().isprintable()


def changes(before, after, part):
    found = snapshots.diff(replace(BLANK, **before), replace(BLANK, **after))
    return [(each.how, each.name, each.text) for each in getattr(found, part)]


def thread(number, name, *lines, folder="/a", state="running"):
    calls = (StackFrame(function="f", path=f"{folder}/m.py", line=n, language="") for n in lines)
    return Thread(number=number, name=name, state=state, stack=tuple(calls))


def test_threads_are_matched_by_number_in_one_process_and_else_by_name():
    before = {"threads": (thread(2, "pool", 5, 9), thread(3, "pool", 5))}
    moved = {"threads": (thread(2, "pool", 5, 10), thread(4, "pool", 5))}
    assert changes(before, moved, "threads") == [
        ("changed", "2 pool", "running, in f at m.py:5, by way of f at m.py:9 -> f at m.py:10"),
        ("removed", "3 pool", "running, in f at m.py:5"),
        ("added", "4 pool", "running, in f at m.py:5"),
    ]
    elsewhere = thread(7, "pool", 5, 9, folder="/b", state="paused"), thread(8, "pool", 6)
    found = changes(before, {"pid": 2, "threads": elsewhere}, "threads")
    assert [each[:2] for each in found] == [("unmoved", "7 pool"), ("changed", "8 pool")]


def test_an_objects_identity_counts_only_within_one_process():
    def scene(*previews):
        found = (Property(name=f"p{index}", value=each) for index, each in enumerate(previews))
        return {"scene": (Node(depth=0, name="r", type="", properties=tuple(found)),)}

    before, after = scene("<Orc#4>", "<Elf at 0x7f10>"), scene("<Orc#9>", "<Elf at 0x55a0>")
    text = "p0 <Orc#4> -> <Orc#9>; p1 <Elf at 0x7f10> -> <Elf at 0x55a0>"
    assert changes(before, after, "nodes") == [("changed", "/r", text)]
    assert changes(before, after | {"pid": 2}, "nodes") == []
    assert changes(before | {"run": "one container"}, after | {"run": "another"}, "nodes") == []


def test_a_small_change_is_shown_in_full():
    before, after = (
        {"values": (SnapshotValue(path="x", aggregate="list", value=[each]),)}
        for each in (0.1, 0.10000001)
    )
    assert changes(before, after, "values") == [("changed", "x", "[0.1] -> [0.10000001]")]


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        (100.0, 100.00000000000009, False),
        (9e-14, 0.0, False),
        (-3e-14, 9e-14, False),
        (1e-9, 2e-9, True),
        (1e15, 1e15 + 1, True),
        (1.5, 1.500000001, True),
    ],
)
def test_rounding_noise_is_no_change(old, new, differs):
    def parts(it):
        written = {"last": it, "list": ["a", it], "group": [[it, 2]]}
        previews = Property(name="at", value=f"({it!r}, 2)"), Property(name="x", value=repr(it))
        return {
            "values": tuple(
                SnapshotValue(path=k, aggregate=k, value=v) for k, v in written.items()
            ),
            "events": (EventSummary(name="e", count=2, total=2 * it, min=it, max=it),),
            "scene": (Node(depth=0, name="r", type="", properties=previews),),
        }

    found = snapshots.diff(replace(BLANK, **parts(old)), replace(BLANK, **parts(new)))
    if differs:
        assert (len(found.values), found.nodes[0].text.count("->")) == (3, 2)
    else:
        assert (found.differs, found.events) == (False, ())


def test_digits_in_a_string_are_not_a_number():
    before, after = (
        {"scene": (Node(depth=0, name="r", type="", properties=(Property(name="v", value=it),)),)}
        for it in ('"1.10"', '"1.1"')
    )
    assert changes(before, after, "nodes") == [("changed", "/r", 'v "1.10" -> "1.1"')]


def test_the_traffic_of_the_taking_is_not_compared():
    names = "bytes_in", "bytes_out/main", "round_trip", "drops", "lost"
    events = (
        EventSummary(name=f"connection/{it}", count=1, total=1.0, min=1.0, max=1.0) for it in names
    )
    found = changes({}, {"events": tuple(events)}, "events")
    assert [name for _, name, _ in found] == ["connection/drops", "connection/lost"]


def test_a_part_that_was_not_had_is_not_called_removed():
    whole = snapshots.load(BEFORE)
    found = snapshots.diff(whole, replace(whole, values=None, scene=None, events=()))
    assert (found.differs, found.values, found.nodes, len(found.notes)) == (False, (), (), 2)
    assert {each.how for each in found.events} == {"removed"}


def test_nodes_of_one_name_have_paths_of_their_own():
    scene = [(0, "r"), (1, "a"), (1, "a#2"), (1, "a"), (2, "b"), (1, "c")]
    paths = node_paths(Node(depth=depth, name=name, type="") for depth, name in scene)
    assert [*paths] == ["/r", "/r/a", "/r/a#2", "/r/a#3", "/r/a#3/b", "/r/c"]
