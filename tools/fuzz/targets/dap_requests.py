"""An editor's requests about a stopped program. That is a process of ours, started for this."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn
from unittest import mock

import trio
from trio.testing import memory_stream_pair

from scriptdbg_editor.dap.conversation import Host
from scriptdbg_editor.dap.dispatch import converse
from scriptdbg_editor.dap.framing import Decoder, Json, encode
from scriptdbg_protocol.targets import FOLDER_VARIABLE, TargetRecord, read_records
from tools.fuzz.target import Target
from tools.fuzz.trees import Trees

_SCRIPT = """extends Node
var hp = 1
var reader = Thread.new()
func _ready(): reader.start(func(): OS.read_string_from_stdin(); get_tree().quit.call_deferred())
func _process(_delta):
	var items = [1, {"a": 2}]
	breakpoint
	hp = 1
"""
_SOURCE = {"path": "main.gd"}
_THREAD, _FRAME = {"threadId": 1}, {"frameId": 1}
_SCOPE = {"variablesReference": 1}
_CONDITIONS = {"condition": "hp", "hitCondition": "2", "logMessage": "{hp}"}
_REQUESTS: dict[str, Json] = {
    "setBreakpoints": {"source": _SOURCE, "breakpoints": [{"line": 8, **_CONDITIONS}]},
    "setFunctionBreakpoints": {"breakpoints": [{"name": "_ready", **_CONDITIONS}]},
    "setExceptionBreakpoints": {
        "filters": ["uncaught"],
        "filterOptions": [{"filterId": "raised", "condition": "KeyError"}],
    },
    "breakpointLocations": {"source": {"path": "file:///main.gd"}, "line": 1, "endLine": 9},
    "dataBreakpointInfo": {"name": "hp", **_FRAME, **_SCOPE},
    "setDataBreakpoints": {"breakpoints": [{"dataId": "1", "accessType": "write", **_CONDITIONS}]},
    "threads": {},
    "stackTrace": {**_THREAD, "startFrame": 0, "levels": 2},
    "scopes": _FRAME,
    "variables": {**_SCOPE, "filter": "indexed", "start": 0, "count": 2},
    "evaluate": {**_FRAME, "expression": "items[1]", "context": "repl"},
    "setVariable": {**_SCOPE, "name": "items", "value": "2"},
    "setExpression": {**_FRAME, "expression": "hp", "value": "2"},
    "completions": {**_FRAME, "text": "self.h", "line": 1, "column": 7},
    "exceptionInfo": _THREAD,
    "source": {"source": _SOURCE, "sourceReference": 0},
    "next": {**_THREAD, "singleThread": False},
    "continue": {**_THREAD, "singleThread": True},
    "pause": _THREAD,
    "cancel": {"requestId": 1, "progressId": "1"},
}
"""None of them starts or reaches another program."""
_HANG_SECONDS = 60


def _never(_: object) -> NoReturn:
    raise AssertionError("no other program is wanted")


class _Editor:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream, self._decoder = stream, Decoder()
        self._heard: list[Json] = []
        self._seq = 0

    async def ask(self, command: str, arguments: object) -> Json:
        self._seq += 1
        request = {"seq": self._seq, "type": "request", "command": command, "arguments": arguments}
        await self._stream.send_all(encode(request))
        return await self.hear("request_seq", self._seq)

    async def hear(self, key: str, value: object) -> Json:
        while not (found := [each for each in self._heard if each.get(key) == value]):
            self._decoder.feed(data := bytes(await self._stream.receive_some()))
            assert data, "the adapter has gone"
            self._heard += (it for it in iter(self._decoder.next, None) if isinstance(it, dict))
        return found[0]


def _with_ids(arguments: object, ids: Json) -> object:
    """In an input, 1 stands for the id that the adapter has really given out."""
    if not isinstance(arguments, dict):
        return arguments
    return arguments | {name: real for name, real in ids.items() if arguments.get(name) == 1}


async def _ask_at_a_stop(program: TargetRecord, requests: dict[str, Any]) -> str | None:
    ours, theirs = memory_stream_pair()
    editor = _Editor(ours)
    with trio.fail_after(_HANG_SECONDS):
        async with trio.open_nursery() as nursery, ours:
            nursery.start_soon(converse, theirs, Host(_never, open_process=lambda _: None))
            attached = await editor.ask(
                "attach", {"target": program.address, "token": program.token}
            )
            assert attached["success"], attached["message"]
            await editor.ask("configurationDone", {})
            await editor.hear("event", "stopped")
            frame = (await editor.ask("stackTrace", _THREAD))["body"]["stackFrames"][0]["id"]
            scope = (await editor.ask("scopes", {"frameId": frame}))["body"]["scopes"][0]
            ids = {"frameId": frame, "variablesReference": scope["variablesReference"]}
            answers = [
                await editor.ask(command, _with_ids(arguments, ids))
                for command, arguments in requests.items()
                if command in _REQUESTS
            ]
    refusals = [str(each["message"]) for each in answers if not each["success"]]
    for each in refusals:
        assert "a fault in" not in each and "internal" not in each.lower(), (
            f"a fault: {each[-300:]}"
        )
    return next(iter(refusals), None)


@contextmanager
def _program(script: Path) -> Iterator[TargetRecord]:
    """It ends when its input does, even if this process is killed."""
    command = [sys.executable, "-m", "scriptdbg", "run", str(script)]
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=script.parent, stdin=subprocess.PIPE, **quiet) as process:
        try:
            while not (records := read_records()):
                assert process.poll() is None, "the program did not start"
                time.sleep(0.02)
            yield records[0]
        finally:
            process.kill()


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    scratch.chmod(0o700)
    (script := scratch / "main.gd").write_text(_SCRIPT)
    documents = [{command: arguments} for command, arguments in _REQUESTS.items()]
    seeds = [json.dumps(each).encode() for each in documents]
    files = "arguments", "handlers/looking", "handlers/breakpoints", "handlers/running"
    covers = [f"editor_client/scriptdbg_editor/dap/{each}.py" for each in files]

    def check(data: bytes) -> str | None:
        try:
            requests = dict(json.loads(data))
        except (ValueError, TypeError, RecursionError):
            return "It is the framing's to refuse."
        if "save" in str(requests):
            return "It could write a file that is not ours."
        return trio.run(_ask_at_a_stop, program, requests)

    with mock.patch.dict(os.environ, {FOLDER_VARIABLE: str(scratch)}), _program(script) as program:
        yield Target(check, seeds, Trees(documents).mutate_json, covers)
