"""Explains a silence, while a command waits for a stop.

The target speaks up when a step may be waiting for a thread that it holds. That leaves a step that
waits in native code with nobody held, and a `continue` that waits for a frozen thread.
"""

from __future__ import annotations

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
    frozen = ", ".join(f"thread {row.number}" for row in rows if row.frozen)
    if frozen and all(row.frozen or row.state == "native" for row in rows):
        return f"every thread waits, or is frozen ({frozen}); Ctrl-C pauses, and `thaw all` thaws"
    return None


def _obstacle_to_step(rows: Sequence[ThreadRow], stepper: int, mode: str) -> str | None:
    if mode in ("hold", "lockstep") or any(row.frozen for row in rows):
        return None
    for row in rows:
        if row.number == stepper and row.state == "native" and row.waiting_on:
            return f"the step waits for {row.waiting_on}; Ctrl-C pauses"
    return None
