"""Requests about data breakpoints, which the target calls watchpoints."""

from __future__ import annotations

from scriptdbg_editor.dap.arguments import Arguments, Refusal
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.data_breakpoints import DataWish, Spot
from scriptdbg_editor.dap.debuggee import Debuggee
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.handlers.table import Turn, serves
from scriptdbg_editor.errors import RequestError


@serves("dataBreakpointInfo", Turn.SHARED, "supportsDataBreakpoints")
async def _info(conversation: Conversation, given: Arguments) -> Json:
    name = given.need("name", str)
    reference, frame_id = given.get("variablesReference", 0), given.optional("frameId", int)
    try:
        debuggee = conversation.debuggee
        spot = await _spot(debuggee, name, reference, frame_id)
        return await conversation.breakpoints.data.offer(debuggee.session, spot)
    except (Refusal, RequestError) as why:  # VS Code asks whenever it opens a variable's menu.
        return {"dataId": None, "description": str(why)}


async def _spot(debuggee: Debuggee, name: str, reference: int, frame_id: int | None) -> Spot:
    if reference:
        call, name = await debuggee.variables.reach_child(reference, name, "watched")
    elif frame_id is not None:
        call = debuggee.stacks.calls.find(frame_id)
    else:
        return Spot(name.strip())
    return Spot(name.strip(), *await debuggee.stacks.locate(call))


@serves("setDataBreakpoints", Turn.SOLE)
async def _set(conversation: Conversation, given: Arguments) -> Json:
    wishes = [
        DataWish(
            each.need("dataId", str),
            each.get("accessType", "write"),
            each.text("condition") or "",
            each.text("hitCondition") or "",
        )
        for each in given.children("breakpoints")
    ]
    return {"breakpoints": await conversation.breakpoints.data.replace(wishes)}
