"""The example game, as a user would run it."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.wire import HANG_SECONDS

FOUNTAIN = Path(__file__).parents[2] / "examples/fountain/fountain.py"


def run(*command):
    result = subprocess.run(
        [sys.executable, *command], capture_output=True, text=True, timeout=HANG_SECONDS
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture
def pygame(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return pytest.importorskip("pygame")


def test_the_example_draws_what_its_mods_make(pygame, tmp_path):
    run(FOUNTAIN, "--frames", "60", "--screenshot", tmp_path / "frame.png")
    pixels = pygame.image.tobytes(pygame.image.load(tmp_path / "frame.png"), "RGBA")
    # One mod sprays a drop a frame, and the other gives each a colour of its own.
    assert len(set(memoryview(pixels).cast("I"))) > 50


def test_the_example_is_debugged_through_both_languages(pygame, launch_python):
    files = {
        str(path.relative_to(FOUNTAIN.parent)): path.read_text()
        for path in FOUNTAIN.parent.rglob("*.gd")
    }
    client = launch_python(FOUNTAIN.read_text(), files=files, args=["--frames", "5"]).attach()
    client.ask("add_breakpoint", function="on_drop", hit_condition="2", temporary=True)
    client.do("start")
    scripts = [each["function"] for each in client.stack() if each["language"] == "gdscript"]
    assert scripts == ["on_drop", "_ready"]
    assert "World.spawn" in client.functions()
    assert len(client.ask("scene:request_scene_tree").root["children"]) == 2
    assert client.finish() == 0
