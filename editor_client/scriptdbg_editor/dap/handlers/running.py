"""Run control."""

from __future__ import annotations

import functools
from contextlib import suppress

from scriptdbg_editor.dap.arguments import Arguments
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.handlers.table import Turn, serves
from scriptdbg_editor.errors import ConnectionLost
from scriptdbg_protocol import requests

_STEPS = {"next": requests.Next, "stepIn": requests.Step, "stepOut": requests.Out}
_program_may_end = suppress(ConnectionLost)
"""Before it has answered. That is no failure, and events will tell of it."""


@serves("continue", Turn.SOLE, "supportsSingleThreadExecutionRequests")
async def _continue(conversation: Conversation, given: Arguments) -> Json:
    debuggee, all_go = conversation.debuggee, True
    with _program_may_end:
        if given.get("singleThread", False):
            all_go = await debuggee.stops.release(
                debuggee.stacks.thread(given.need("threadId", int))
            )
        else:
            await debuggee.stops.resume()
    return {"allThreadsContinued": all_go}


async def _step(
    kind: type[requests.Stepping], conversation: Conversation, given: Arguments
) -> None:
    debuggee = conversation.debuggee
    thread = debuggee.stacks.thread(given.need("threadId", int))
    with _program_may_end:
        alone = given.get("singleThread", False)
        await debuggee.stops.step(functools.partial(kind, alone=alone), thread)


for _command, _kind in _STEPS.items():
    serves(_command, Turn.SOLE)(functools.partial(_step, _kind))


@serves("pause", Turn.SOLE)
async def _pause(conversation: Conversation, given: Arguments) -> None:
    """Every thread stops, so it does not matter if the one that was named has ended."""
    session = conversation.debuggee.session
    thread = session.model.threads.get(given.get("threadId", 0))
    with _program_may_end:
        await session.ask(requests.Break(tid=thread.tid if thread else None))
