"""A tape's keys keep their meaning when the actions change, in the project or in a release."""

import io
from dataclasses import replace

import pytest

from scriptdbg_vm.engine import actions
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes import files
from tests.tapes.support import record

SCRIPT = """
extends Node
func _process(_delta):
    print(InputMap.get_actions().filter(func(it): return Input.is_action_pressed(it)))
"""
UI_LEFT, JUMP, FIRE = 1 << 0, 1 << 6, 1 << 7


def declare(folder, *names):
    (folder / "project.godot").write_text("[input]\n" + "".join(f"{it}={{}}\n" for it in names))


@pytest.fixture
def tape(tmp_path):
    declare(tmp_path, "jump", "fire")
    return files.read(record(tmp_path, SCRIPT, keys=[UI_LEFT, JUMP, FIRE], frames=3))


def pressed(tape):
    stdout = io.StringIO()
    program = replay_of(tape, replace(SeededProgram.options_for(tape), stdout=stdout))
    program.run()
    again = program.tape()
    assert (again.actions, again.input) == (tape.actions, tape.input)
    return [line.strip('[&"]') for line in stdout.getvalue().splitlines()]


def test_a_later_release_may_add_built_in_actions(tape, monkeypatch):
    monkeypatch.setattr(actions, "_BUILT_IN_KEYS", {"ui_home": ()} | actions._BUILT_IN_KEYS)
    assert pressed(tape) == ["ui_left", "jump", "fire"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["duck", "fire", "jump"], ["ui_left", "jump", "fire"]),
        (["hop", "fire"], ["ui_left", "hop", "fire"]),
        (["fire"], ["ui_left", "", "fire"]),
    ],
    ids=["reordered", "renamed", "removed"],
)
def test_a_project_may_change_its_own(tape, tmp_path, names, expected):
    declare(tmp_path, *names)
    assert pressed(tape) == expected
