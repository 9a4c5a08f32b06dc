"""What the editor keeps must open in every later release, and is never written over unread."""

import json

import pytest

from scriptdbg_editor.web.store import KeptBreakpoint, KeptFile, KeptLayout, KeptProgram, KeptStops

# As released. Add a sample for each new version, and change none.
VERSION_1 = """{
 "version": 1, "program": "/game/main.gd", "watches": ["hp"],
 "stops": {"errors": false, "raised": true, "libraries": false},
 "breakpoints": [
  {"path": "/game/main.gd", "line": 7, "condition": "hp < 0", "hit_condition": "%2",
   "enabled": true, "anchor": ["func hurt():", "hp -= 1", ""]},
  {"function": "heal", "log": "hp is {hp}", "enabled": false}
 ]
}"""
LAYOUT_VERSION_1 = (
    '{"version": 1, "layout": {"sizes": {"left": 20}, "folded": [], "theme": "dark"}}'
)
WATCHING = KeptProgram(watches=("mana",))


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (tmp_path / "scriptdbg" / "editor").mkdir(parents=True)
    return tmp_path / "scriptdbg" / "editor" / "kept.json"


def opened(kind=KeptProgram):
    complaints = []
    return KeptFile("kept.json", kind, complaints.append), complaints


def test_version_1_opens_whole(path):
    path.write_text(VERSION_1)
    file, complaints = opened()
    assert (file.content.program, file.content.watches, complaints) == (
        "/game/main.gd",
        ("hp",),
        [],
    )
    assert file.content.breakpoints == (
        KeptBreakpoint(
            path="/game/main.gd",
            line=7,
            condition="hp < 0",
            hit_condition="%2",
            anchor=("func hurt():", "hp -= 1", ""),
        ),
        KeptBreakpoint(function="heal", log="hp is {hp}", enabled=False),
    )
    assert file.content.stops == KeptStops(errors=False, raised=True)
    assert (file.content.graphs, file.content.ties) == (("frame_time", "threads", "nodes"), ())
    path.write_text(LAYOUT_VERSION_1)
    assert opened(KeptLayout)[0].content.layout == json.loads(LAYOUT_VERSION_1)["layout"]


@pytest.mark.parametrize(
    "text", [VERSION_1[:50], "", "[]", '{"version": 1, "watches": 3}', "\udcff"]
)
def test_a_damaged_file_is_moved_aside(path, text):
    path.write_text(text, errors="surrogateescape")
    file, complaints = opened()
    file.write(WATCHING)
    (aside,) = path.parent.glob("*.damaged")
    assert aside.read_text(errors="surrogateescape") == text
    assert [str(aside) in each for each in complaints] == [True]
    assert opened()[0].content == WATCHING


def test_a_newer_version_is_left_alone(path):
    path.write_text(newer := '{"version": 2, "watches": {"hp": true}}')
    file, complaints = opened()
    file.write(WATCHING)
    assert path.read_text() == newer
    assert ["version 2" in each for each in complaints] == [True]


def test_a_failure_to_save_is_told_once_and_a_later_save_makes_it_good(path):
    file, complaints = opened()
    path.mkdir()
    file.write(KeptProgram(watches=("hp",)))
    file.write(WATCHING)
    assert ["Cannot save" in each for each in complaints] == [True]
    path.rmdir()
    file.write(WATCHING)
    assert (opened()[0].content, list(path.parent.iterdir())) == (WATCHING, [path])


def test_two_editors_keep_each_other_s_changes(path):
    opened()[0].write(KeptProgram(watches=("a", "b")))
    one, other = opened()[0], opened()[0]
    one.write(KeptProgram(watches=("b", "c"), stops=KeptStops(raised=True)))
    other.write(KeptProgram(watches=("a", "b", "d")))
    one.write(KeptProgram(watches=("c",), stops=KeptStops(raised=True)))
    assert opened()[0].content == KeptProgram(watches=("c", "d"), stops=KeptStops(raised=True))
