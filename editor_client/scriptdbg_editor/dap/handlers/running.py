"""Run control."""

from __future__ import annotations

import functools

from scriptdbg_editor.dap.arguments import Arguments
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.handlers.table import Turn, serves
from scriptdbg_protocol import requests

_STEPS = {"next": requests.Next, "stepIn": requests.Step, "stepOut": requests.Out}


@serves("continue", Turn.SOLE, "supportsSingleThreadExecutionRequests")
async def _continue(conversation: Conversation, given: Arguments) -> Json:
    debuggee = conversation.debuggee
    if given.get("singleThread", False):
        thread = debuggee.stacks.thread(given.need("threadId", int))
        return {"allThreadsContinued": await debuggee.stops.release(thread)}
    await debuggee.stops.resume()
    return {"allThreadsContinued": True}


async def _step(
    kind: type[requests.Stepping], conversation: Conversation, given: Arguments
) -> None:
    debuggee = conversation.debuggee
    thread = debuggee.stacks.thread(given.need("threadId", int))
    await debuggee.stops.step(kind, thread, alone=given.get("singleThread", False))


for _command, _kind in _STEPS.items():
    serves(_command, Turn.SOLE)(functools.partial(_step, _kind))


@serves("pause", Turn.SOLE)
async def _pause(conversation: Conversation, given: Arguments) -> None:
    """Every thread stops, so it does not matter if the one that was named has ended."""
    session = conversation.debuggee.session
    thread = session.model.threads.get(given.get("threadId", 0))
    await session.ask(requests.Break(tid=thread.tid if thread else None))
