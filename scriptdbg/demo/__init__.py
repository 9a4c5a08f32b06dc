"""The GDScript project that `scriptdbg demo` opens."""

from pathlib import Path

GAME = Path(__file__).with_name("game") / "main.gd"
