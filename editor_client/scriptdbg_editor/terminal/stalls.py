"""Explains or ends a silence, while a command waits for a stop.

The target speaks up when a step may be waiting for a thread that it holds. That leaves a step that
waits in native code with nobody held, and a `continue` that waits for a frozen thread.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.model import PYTHON
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_protocol import requests
from scriptdbg_protocol.structs import ThreadRow

_LOOK_SECONDS = 0.5
_PROGRESS_SECONDS = 0.25


async def explain_stall(shell: Shell, stepper: int | None) -> None:
    """Give one notice, once two looks in a row have found the same obstacle."""
    before = None
    with suppress(ClientError):
        while PYTHON in shell.session.client.hello.languages:
            await trio.sleep(_LOOK_SECONDS)
            rows = (await shell.ask(requests.GetThreads())).threads
            found = obstacle(rows, stepper, shell.model.settings.mode)
            is_asking = shell.output.line_is_open  # The program may be waiting for the user.
            if found and found == before and shell.model.stop is None and not is_asking:
                shell.output.show([reports.Notice(text=found)])
                return
            before = found


async def show_journeys(shell: Shell) -> None:
    """Say how far a long one has got. A quick one shows nothing."""
    model = shell.model
    try:
        while model.tape is not None and not shell.session.ended:
            await shell.session.until(lambda: model.is_travelling)
            await trio.sleep(_PROGRESS_SECONDS)
            if model.is_travelling:
                shell.output.set_status(f"Passing frame {model.tape.frame}; Ctrl-C stops here.")
    finally:
        shell.output.set_status("")


async def pause_when_stuck(shell: Shell) -> None:
    """No stop would ever come otherwise, and a script has nobody to press Ctrl-C."""
    session, model = shell.session, shell.model
    with suppress(ClientError):
        while not session.ended:
            await session.until(lambda: model.is_stuck)
            await shell.ask(requests.Break())
            await session.until(lambda: not model.is_stuck)


def obstacle(rows: Sequence[ThreadRow], stepper: int | None, mode: str) -> str | None:
    frozen = ", ".join(f"thread {row.number}" for row in rows if row.frozen)
    all_wait = all(row.frozen or row.state == "native" for row in rows)
    if stepper is None:
        if frozen and all_wait:
            return f"every thread waits, or is frozen ({frozen}); Ctrl-C pauses, for `thaw`"
    elif not frozen and mode not in ("hold", "lockstep"):
        for row in rows:
            if row.number == stepper and row.state == "native" and row.waiting_on:
                return f"the step waits for {row.waiting_on}; Ctrl-C pauses"
        if all_wait and len(rows) > 1:
            return "the step waits in native code, as does every other thread; Ctrl-C shows where"
    return None
