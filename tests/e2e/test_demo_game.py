"""The game that `scriptdbg demo` opens, played through the wire."""

import shutil
from pathlib import Path

import pytest

import scriptdbg.demo
from tests.support.debuggee import Debuggee
from tests.support.debuggee import scriptdbg as run
from tests.support.wire import until

GAME = Path(scriptdbg.demo.__file__).with_name("game")
MARK = "# Try a breakpoint here."


@pytest.fixture
def client(tmp_path):
    debuggee = Debuggee(shutil.copytree(GAME, tmp_path / "game") / "main.gd")
    try:
        yield debuggee.attach()
    finally:
        debuggee.close()
    assert debuggee.stderr == ""


def test_it_quits_cleanly_while_its_workers_are_busy():
    finished = run("run", "--frames", 5, GAME / "main.gd")
    assert (finished.returncode, finished.stderr) == (0, "")


def test_it_can_be_played_and_debugged(client):
    def value(expression):
        return client.ask("scene:evaluate", expression=expression).value

    client.ask("viewport:watch", enabled=True)
    client.ask("start")
    client.expect("viewport:drawn", width=640, height=400)
    keys = {each["name"]: each["keys"] for each in client.heard("viewport:state")[-1].actions}
    assert keys["sail_right"] == ["KeyD", "ArrowRight"]
    client.ask("viewport:watch", enabled=False)

    # Sailing brings new cells into view, and the workers chart them.
    assert value("sea.chunks.has(Vector2i(3, 0))") == "false"
    client.ask("viewport:input", mask=1 << list(keys).index("sail_right"))
    until(lambda: value("sea.chunks.has(Vector2i(3, 0))") == "true")
    client.ask("viewport:input", mask=0)
    is_charted = "sea.chunks.values().all(func(chunk): return chunk.chart != null)"
    until(lambda: value(f"{is_charted} and boat.velocity == Vector2.ZERO") == "true")
    shown = client.ask("viewport:request_draw_list")
    assert 100 < len(shown.commands) < 600

    score = int(value("pearls"))
    has_one = "func(chunk): return chunk.has_pearl"
    pearl = "chunk.position + chunk.chart.pearl"
    pearls = f"sea.chunks.values().filter({has_one}).map(func(chunk): return {pearl})"

    def has_scored():  # A gull may get there first.
        value(f"boat.set_position(({pearls} + [boat.position])[0])")
        return int(value("hud.score")) > score

    until(has_scored)

    assert client.ask("console:run", line="gulls 2", timeout=60).text == "5 gulls are about."
    taken = {it["path"]: it for it in client.ask("take_readings", timeout=60)["values"]}
    assert taken["game/gulls/speed"]["samples"] == 5

    # The tide keeps the workers busy although the boat lies still.
    source = client.debuggee.script.with_name("surveyors.gd")
    (line,) = (n for n, text in enumerate(source.read_text().splitlines(), 1) if MARK in text)
    client.ask("set_breakpoints", path=str(source), breakpoints=[{"line": line}])
    stop = client.stop(is_main=False)
    assert client.functions(stop.tid) == ["enter_in_atlas", "survey", "surveyor"]
    assert len(client.threads()) == 5

    client.ask("set_breakpoints", path=str(source), breakpoints=[])
    client.ask("continue")
    client.send("scene:evaluate", expression="get_tree().quit()")
    assert client.exit_code() == 0
