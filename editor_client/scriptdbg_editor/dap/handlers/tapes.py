"""Going back, and tapes. What the protocol has no request for is a request of our own, and a
command in the debug console for editors that cannot send those."""

from __future__ import annotations

import os
import re
from functools import partial

from scriptdbg_editor.dap.arguments import Arguments, Refusal
from scriptdbg_editor.dap.configuration import Launch
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.debuggee import Debuggee
from scriptdbg_editor.dap.editor import present
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.handlers.table import Turn, serves
from scriptdbg_editor.features.tapes import (
    TapeFile,
    as_caution,
    fetch_summary,
    frame_meant,
    position,
    save_tape,
)
from scriptdbg_protocol import tapes

CONSOLE_COMMAND = re.compile(r"\s*\.([a-z][a-z-]*(?: +save\b)?)(.*)", re.DOTALL)
"""Neither language has an expression that begins so."""

_COMMANDS = (
    ".seek FRAME, .last-write [EXPRESSION], .reverse-step, .reverse-next, .reverse-finish, "
    ".reverse-continue, .tape and .tape save FILE"
)
_STEPS_BACK = {
    "reverse-step": partial(tapes.StepBack, kind="into"),
    "reverse-next": partial(tapes.StepBack, kind="over"),
    "reverse-finish": partial(tapes.StepBack, kind="out"),
}


@serves("stepBack", Turn.SOLE)
async def _step_back(conversation: Conversation, given: Arguments) -> None:
    debuggee = await _with_a_past(conversation)
    thread = debuggee.stacks.thread(given.need("threadId", int))
    await debuggee.stops.step(tapes.StepBack, thread)


@serves("reverseContinue", Turn.SOLE)
async def _reverse_continue(conversation: Conversation, given: Arguments) -> None:
    await (await _with_a_past(conversation)).stops.go_back(tapes.ReverseContinue)


@serves("scriptdbg/seek", Turn.SOLE)
async def _seek(conversation: Conversation, given: Arguments) -> None:
    if (text := given.text("frame")) is None:
        raise Refusal('"frame" is missing')
    if type(given.fields["frame"]) is int:
        given.count("frame")  # Only a string can mean "five frames back".
    session = conversation.debuggee.session
    await session.ask(tapes.Seek(frame=await frame_meant(session, text.strip())))
    await session.sync()


@serves("scriptdbg/lastWrite", Turn.SOLE)
async def _last_write(conversation: Conversation, given: Arguments) -> None:
    debuggee, name = await _with_a_past(conversation), given.get("name", "")
    if reference := given.get("variablesReference", 0):
        call, name = await debuggee.variables.reach_child(reference, name, "followed back")
    else:
        call = await debuggee.stacks.chosen(given.optional("frameId", int))
    tid, frame = await debuggee.stacks.locate(call)
    await debuggee.stops.go_back(partial(tapes.GoToWrite, expression=name, tid=tid, frame=frame))


@serves("scriptdbg/tape", Turn.SHARED)
async def _tape(conversation: Conversation, given: Arguments) -> Json:
    state, uses = await fetch_summary(conversation.debuggee.session)
    return present({**vars(state), "input": [use._asdict() for use in uses]})


@serves("scriptdbg/saveTape", Turn.SHARED)
async def _save_tape(conversation: Conversation, given: Arguments) -> Json:
    if (name := given.text("path")) is None:
        raise Refusal('"path" is missing')
    path, saved = await _save(conversation, name)
    return {"path": path, "frames": saved.frames, "inexact": saved.inexact}


async def _save(conversation: Conversation, name: str) -> tuple[str, TapeFile]:
    session, run = conversation.debuggee.session, conversation.run
    if run is not None and isinstance(run.configuration, Launch):
        name = os.path.join(run.configuration.cwd, os.path.expanduser(name))
    return await save_tape(session, name)


async def run_command(conversation: Conversation, typed: re.Match[str], frame: int | None) -> str:
    """Gives the text to show. `frame` is the id of the one that the user has selected."""
    name, rest = " ".join(typed[1].split()), typed[2].strip()
    match name, bool(rest):
        case "seek", True:
            await _seek(conversation, Arguments({"frame": rest}))
        case "last-write", _:
            await _last_write(conversation, Arguments({"name": rest, "frameId": frame}))
        case "reverse-continue", False:
            await _reverse_continue(conversation, Arguments({}))
        case _, False if name in _STEPS_BACK:
            debuggee = await _with_a_past(conversation)
            thread = debuggee.stacks.thread((await debuggee.stacks.chosen(frame)).thread)
            await debuggee.stops.step(_STEPS_BACK[name], thread)
        case "tape", False:
            return await _describe(conversation.debuggee)
        case "tape save", True:
            path, saved = await _save(conversation, rest.replace('"', ""))
            done = f"Saved the tape, up to frame {saved.frames}, to {path}"
            return "\n".join([done, *map(as_caution, saved.inexact)])
        case "help", False:
            return f"The commands are {_COMMANDS}."
        case _:
            raise Refusal(f"the commands are {_COMMANDS}")
    return ""


async def _describe(debuggee: Debuggee) -> str:
    state, uses = await fetch_summary(debuggee.session)
    return "\n".join(
        [
            position(state.kind, state.seed, state.frame, state.frames),
            *map(as_caution, state.inexact),
            *state.warnings,
            *(f"{use.action}: presses {use.presses}, frames held {use.frames}" for use in uses),
        ]
    )


async def _with_a_past(conversation: Conversation) -> Debuggee:
    """A target that cannot go back says why, before anything is moved for the request's sake."""
    debuggee = conversation.debuggee
    if debuggee.session.model.tape is None:
        await debuggee.session.ask(tapes.StepBack())
    return debuggee
