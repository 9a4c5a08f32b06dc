"""The arguments of `launch` and `attach`. They are only read: nothing is started or dialled."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from scriptdbg_editor.dap.arguments import Arguments, Refusal
from scriptdbg_editor.dap.configuration import Launch, read_attach, read_launch
from tools.fuzz.target import Target
from tools.fuzz.trees import Trees

_SEEDS: tuple[dict[str, Any], ...] = (
    {"program": "main.gd", "cwd": ".", "args": ["a", 1, ">"], "console": "integratedTerminal"},
    {"program": "main.gd", "call": "f", "frames": 2, "stubs": ["s"], "seed": 1, "record": "a.tape"},
    {"module": "m", "args": "a 'b c' $D", "python": ["python", "-u"], "pythonArgs": ["-O"]},
    {"module": "m", "env": {"A": "1", "B": None}, "envFile": ".env", "dumpAfter": 0.5},
    {"module": "m", "pythonPath": "python", "profile": "p", "project": ".", "noDebug": True},
    {"connect": {"host": "::1", "port": 1}, "token": "t", "stopOnEntry": True},
    {"processId": 1, "pathMappings": [{"localRoot": "a", "remoteRoot": "b"}], "listen": None},
)


def _check_for_the_system(launch: Launch) -> None:
    """Starting a process raises `ValueError` for these."""
    values = (each or "" for each in (*launch.env.values(), launch.python, launch.shell_words))
    for text in (launch.program, launch.cwd, *launch.args, *launch.env, *values):
        assert b"\0" not in os.fsencode(text), "a NUL would reach the system"


def _check(data: bytes) -> str | None:
    try:
        given = json.loads(data)
    except (ValueError, RecursionError):
        return "It is the framing's to refuse."
    place = str([given.get("cwd"), given.get("envFile")] if isinstance(given, dict) else "")
    if "/" in place or ".." in place:
        return "It could read a file that is not ours."
    try:
        arguments = Arguments(given)
        if arguments.fields.keys() & {"program", "module"}:
            _check_for_the_system(read_launch(arguments))
        else:
            read_attach(arguments)
    except Refusal as refusal:
        return str(refusal)
    return None


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    (scratch / "main.gd").touch()
    (scratch / ".env").write_text("C=1\n")
    seeds = [json.dumps(each).encode() for each in _SEEDS]
    files = "arguments", "configuration"
    covers = [f"editor_client/scriptdbg_editor/dap/{each}.py" for each in files]
    with chdir(scratch):
        yield Target(_check, seeds, Trees(_SEEDS).mutate_json, covers)
