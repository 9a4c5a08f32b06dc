"""How the demo opens, and what it suggests."""

from __future__ import annotations

from pathlib import Path

SCRIPT = Path(__file__).with_name("world.gd")

INTRODUCTION = "Three workers build a map while main joins them. Thread 2 holds the lock. Try:"
SUGGESTIONS = (
    ("threads", "who waits for whom"),
    ("bt all", "every thread's stack"),
    ("locals", "this thread's variables"),
    ("view 4", "look at another thread, where `locals` works too"),
    ("thread 3", "move to the worker that wants the lock"),
    ("next", "step over that lock: thread 2 runs on and lets it go"),
    ("scene", "the scene tree"),
    ("continue", "finish the map"),
    ("help", "every command"),
)

_MARK = "# The demo stops here."


def opening() -> tuple[str, ...]:
    """The commands that stop the first worker while it holds the lock."""
    lines = SCRIPT.read_text("utf-8").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.endswith(_MARK))
    return f'break "{SCRIPT}":{line} if chunk.index == 0', "run"
