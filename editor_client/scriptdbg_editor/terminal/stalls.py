"""Explains a silence, while a command waits for a stop.

The target ends a step that waits for a thread it holds, but only where it knows who waits for whom.
Of a thread in native code it may not, so then the step goes on, and we say what is in the way.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.shell import PYTHON, Shell
from scriptdbg_protocol import requests
from scriptdbg_protocol.structs import ThreadRow

LOOK_SECONDS = 0.5


async def explain_stall(shell: Shell, stepper: int | None) -> None:
    """Give one notice, once two looks in a row have found the same obstacle."""
    before = None
    with suppress(ClientError):
        while PYTHON in shell.session.client.hello.languages:
            await trio.sleep(LOOK_SECONDS)
            rows = (await shell.ask(requests.GetThreads())).threads
            if stepper is None:
                found = _obstacle_to_program(rows)
            else:
                found = _obstacle_to_step(rows, stepper, shell.model.settings.mode)
            if found is not None and found == before and shell.model.stop is None:
                shell.output.show([reports.Notice(text=found)])
                return
            before = found


def _obstacle_to_program(rows: Sequence[ThreadRow]) -> str | None:
    frozen = [row for row in rows if row.frozen]
    if frozen and all(row.frozen or row.state == "native" for row in rows):
        return f"all threads wait, with {_named(frozen)} frozen; Ctrl-C pauses, and `thaw` frees"
    return None


def _obstacle_to_step(rows: Sequence[ThreadRow], stepper: int, mode: str) -> str | None:
    row = next((each for each in rows if each.number == stepper), None)
    if row is None or row.state != "native":
        return None
    others = [each for each in rows if each is not row]
    waits = f"thread {stepper} waits"
    if row.where is not None:
        waits += f" at {os.path.basename(row.where.path)}:{row.where.line}"
    if row.waiting_on is not None:
        waits += f" for {row.waiting_on}"
    if others and mode in ("hold", "lockstep"):
        holds = f"{mode} mode keeps {_named(others)} parked"
        return f"{waits}, while {holds}; Ctrl-C pauses, and `mode barrier` lets them run"
    if frozen := [each for each in others if each.frozen]:
        return f"{waits}, with {_named(frozen)} frozen; Ctrl-C pauses, and `thaw` frees"
    return None if row.waiting_on is None else f"{waits}; Ctrl-C pauses"


def _named(rows: Sequence[ThreadRow]) -> str:
    return f"thread{'s' * (len(rows) > 1)} {', '.join(str(row.number) for row in rows)}"
