"""Context labels, as the watch log shows them."""

import json

from tests.support.debuggee import scriptdbg, write_script

SCRIPT = """
    class_name Hero
    extends Node

    signal go

    var step := ""
    var kept

    func _ready():
        step = "none"
        if true:
            var _outer = label("outer")
            step = "block"
            var _inner := EngineDebugger.label("inner")
            note("callee")
            _inner = null
            step = "cleared"
            var thread := Thread.new()
            thread.start(note.bind("thread"))
            thread.wait_to_finish()
        step = "after block"
        leave(false)
        step = "after return"
        leave(true)
        step = "after error"
        cutscene()
        step = "while it awaits"
        var _emitter = label("emitter")
        go.emit()
        _emitter = null
        kept = label("member")
        EngineDebugger.label("dropped")
        step = "not in a local"

    func note(text):
        step = text

    func leave(fails):
        var _label = label("left")
        assert(not fails)

    func cutscene():
        var _label = label("cutscene")
        await line()
        step = "resumed"

    func line():
        await go
        step = "awaited"

    static func label(text):
        return EngineDebugger.call("label", text) if EngineDebugger.has_method("label") else null
"""


def labels(tmp_path, script, *watches):
    log = tmp_path / "log.jsonl"
    options = [word for each in watches for word in ("--watch", each)]
    result = scriptdbg("run", *options, "--watch-log", log, script)
    rows = map(json.loads, log.read_text().splitlines())
    return result, {row["new"][1:-1]: row["label"] for row in rows if row["label"]}


def test_a_script_label_lasts_as_long_as_its_local(tmp_path):
    result, found = labels(tmp_path, write_script(tmp_path / "main.gd", SCRIPT), "Hero.step")
    assert found == {
        "block": "outer",
        "callee": "inner",
        "cleared": "outer",
        "awaited": "cutscene",
        "resumed": "cutscene",
    }
    assert result.stderr.count("A label lasts only while a local variable has it") == 1


HOST = """
    import asyncio, contextlib, contextvars, os, threading
    from scriptdbg import game
    from scriptdbg_vm import Mods

    class Hero:
        pass

    def note(text):
        hero.step = text

    @game.label("callback")
    def labelled(text):
        note(text)

    async def task(name):
        with game.label(name):
            await asyncio.sleep(0)
            note(name)

    async def late():
        note("outlives its block")

    async def tasks():
        with game.label("spawner"):
            spawned = asyncio.create_task(late())
        await asyncio.gather(spawned, task("one"), task("two"))

    hero = Hero()
    mods = Mods({"note": note, "labelled": labelled})
    mod = mods.load(os.path.join(os.path.dirname(__file__), "mod.gd"))
    with game.label("outer"):
        with contextlib.suppress(KeyError), game.label("inner"):
            note("nested")
            raise KeyError
        note("after error")
        thread = threading.Thread(target=contextvars.copy_context().run, args=(note, "thread"))
        thread.start()
        thread.join()
        mod.call("act")
    note("after block")
    asyncio.run(tasks())
    with game.label("x" * 1000):
        note("long")
"""
MOD = """
    func act():
        note("through a script")
        var _label = EngineDebugger.label("script")
        note("in a script's")
        labelled("in a callback's")
"""


def test_the_innermost_label_wins_in_either_language(tmp_path):
    write_script(tmp_path / "mod.gd", MOD)
    result, found = labels(tmp_path, write_script(tmp_path / "main.py", HOST), "Hero.step")
    assert result.returncode == 0, result.stderr
    assert found == {
        "nested": "inner",
        "after error": "outer",
        "through a script": "outer",
        "in a script's": "script",
        "in a callback's": "callback",
        "one": "one",
        "two": "two",
        "long": "x" * 200,
    }
