"""A project.godot."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.seeded.program import SeededProgram
from tools.fuzz.scripts import quiet, refusal, run_briefly
from tools.fuzz.target import Target, samples
from tools.fuzz.tokens import Tokens

_SCRIPT = "extends Node2D\nfunc _process(_delta): Input.get_axis('ui_left', 'ui_right')\n"
_OWN_SEED = b"""[autoload]
One="*res://other.gd"
Two="uid://b1"
[rendering]
environment/defaults/default_clear_color=Color(0.1, 0.2, 0.3, 1)
"""
_WORDS = "nan", "inf", "1e999", "9" * 5000, "²", '"\0"', '"\x1b"', '"res://main.gd"'


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    (scratch / "main.gd").write_text(_SCRIPT)
    (scratch / "other.gd").write_text("extends Node\n")
    (scratch / "other.gd.uid").write_text("uid://b1\n")

    def check(data: bytes) -> str | None:
        (scratch / "project.godot").write_bytes(data)
        try:
            run_briefly(SeededProgram(Options(scratch / "main.gd", frames=1, **quiet())))
        except CompileFailed as failure:
            return refusal(failure)
        return None

    seeds = [_OWN_SEED, *samples("scriptdbg/demo/**/project.godot", "tests/**/project.godot")]
    covers = [f"vm/scriptdbg_vm/project/{each}.py" for each in ("settings", "layout")]
    yield Target(check, seeds, Tokens(seeds, _WORDS).mutate, covers)
