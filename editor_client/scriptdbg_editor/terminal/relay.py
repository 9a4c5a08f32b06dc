"""Shows what a launched program writes to its real stdout and stderr.

Those and the connection are separate roads, with no order between them. But all that the program
wrote before an event is in its streams by the time that event comes. So the output has the relay
catch up before it shows anything else, which puts a print ahead of the stop that follows it.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import trio

from scriptdbg_editor.launching.child import Child
from scriptdbg_editor.launching.whole_lines import WholeLines
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.output import Output


async def relay(
    child: Child,
    output: Output,
    backlog: Mapping[str, str],
    task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Show the `backlog` of each stream, and then all that comes, until cancelled."""
    relaying = WholeLines(child, partial(_show, child, output))
    for stream, text in backlog.items():
        relaying.take(stream, text)
    child.on_text, output.catch_up = relaying.take, relaying.catch_up
    task_status.started()
    try:
        await relaying.show_unfinished_lines()
    finally:
        with suppress(OSError):  # Our terminal may have hung up.
            output.end_line()
        child.on_text, output.catch_up = None, lambda: None


def _show(child: Child, output: Output, stream: str, text: str) -> None:
    unfinished = not text.endswith("\n")
    lines = [text] if unfinished else [it.removesuffix("\r") for it in text[:-1].split("\n")]
    if child.pty is not None:  # It was given a terminal, and drives that as it likes.
        output.relay_verbatim("\n".join(lines) + ("" if unfinished else "\n"))
    else:
        output.relay(
            [
                reports.Output(thread=None, kind=stream, text=line, unfinished=unfinished)
                for line in lines
            ]
        )
