"""A mod's tape, whose journal plays the host."""

from __future__ import annotations

import io
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scriptdbg_vm import Color, ModError, Mods, Rect2, Vector2, Vector3i
from tools.fuzz.replays import tape_target
from tools.fuzz.target import Target

_MOD = """extends Node
var hp = 1
var worker = Thread.new()
func _ready(): worker.start(func(): OS.delay_msec(20); return echo(LIMIT))
func _process(delta): hp = BOSS.heal(1).hp
func _exit_tree(): worker.wait_to_finish()
func show(values):
	for each in values: print(each, [echo(each)], each == each, hash(each), var_to_str(each))
func lend(): return [self, func(n): return n + hp]
func nest(): return apply(func(): return echo(2))
func later():
	await get_tree().process_frame
	return 1
func fail(): echo()
func spin():
	while true: print(hp)
func doze(): OS.delay_msec(100000)
"""


class _Unit:
    hp = 10

    def heal(self, points: int) -> _Unit:
        return self


def _record(script: Path, tape: Path) -> bytes:
    """A host that does each thing that a journal can say."""
    shared, silence = [1], io.StringIO()
    values = [2**60, math.inf, 0.1, "\ud83d", b"\0", [shared, shared], {1: {}}, _Unit(), len]
    shapes = [Vector2(1, 2), Vector3i(1, 2, 3), Color(0.1), Rect2(Vector2(1, 2), Vector2(3, 4))]
    api = {"echo": lambda it: it, "apply": lambda it: it(), "LIMIT": 3, "BOSS": _Unit()}
    with Mods(api, budget=5000, on_error=str, stdout=silence, stderr=silence) as mods:
        mods.expose(_Unit, write=["hp"], call=["heal"], name="Unit")
        mod = mods.load(script, record=tape, seed=1)
        mod.call("show", values)
        mod.call("show", shapes)
        lent, function = mod.call("lend")
        lent.set("hp", function(mod.get("hp")))
        visitor = threading.Thread(target=mod.call, args=("nest",))
        visitor.start()
        visitor.join()
        mod.call("later")
        mods.frame()
        for name in "fail", "spin", "doze":
            with suppress(ModError):
                mod.call(name)
        mods.frame()
    return tape.read_bytes()


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    (scratch / "main.gd").write_text(_MOD)
    tape = _record(scratch / "main.gd", scratch / "main.tape")
    files = "player", "usher", "replay", "offer", "journal", "values"
    covers = [f"vm/scriptdbg_vm/embedding/taping/{each}.py" for each in files]
    yield tape_target(scratch, [tape], covers)
