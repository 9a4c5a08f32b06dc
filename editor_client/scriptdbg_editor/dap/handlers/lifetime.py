"""Beginning and ending: the conversation, and its program."""

from __future__ import annotations

import hmac

from scriptdbg_editor.dap.arguments import Arguments, Refusal
from scriptdbg_editor.dap.children import CHILD_MARK
from scriptdbg_editor.dap.configuration import Attach, Launch, read_attach, read_launch
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.handlers.table import CAPABILITIES, Turn, serves
from scriptdbg_editor.dap.runs import Run
from scriptdbg_editor.errors import ConnectError, ConnectionLost


@serves("initialize", Turn.SOLE)
async def _initialize(conversation: Conversation, given: Arguments) -> Json:
    if conversation.run is not None:
        raise Refusal("initialize must come before launch or attach")
    conversation.initialize(given)
    return CAPABILITIES


@serves("launch", Turn.SOLE)
async def _launch(conversation: Conversation, given: Arguments) -> None:
    _admit(conversation, given)
    await _open_first(conversation, read_launch(given))


@serves("attach", Turn.SOLE)
async def _attach(conversation: Conversation, given: Arguments) -> None:
    _admit(conversation, given)
    try:
        await _open_first(conversation, read_attach(given))
    except (ConnectError, ConnectionLost):
        if not given.get(CHILD_MARK, False):
            raise
        # A pool may end a worker before its session has come, and the user asked for neither.
        conversation.in_turn(lambda: conversation.editor.tell("terminated"))


@serves("configurationDone", Turn.SOLE, "supportsConfigurationDoneRequest")
async def _configuration_done(conversation: Conversation, given: Arguments) -> None:
    was_configured, conversation.is_configured = conversation.is_configured, True
    if conversation.run is not None and not was_configured:
        await conversation.run.begin()


@serves("restart", Turn.OVERTAKING, "supportsRestartRequest")
async def _restart(conversation: Conversation, given: Arguments) -> None:
    if (old := conversation.run) is None:
        raise Refusal("there is nothing to restart; send launch or attach first")
    configuration = old.configuration
    if (latest := given.child("arguments")).fields:
        read = read_launch if isinstance(configuration, Launch) else read_attach
        configuration = read(latest)
    was_live, old.is_replaced = not old.has_ended, True
    try:
        await old.end()
        await _open(conversation, configuration)
    finally:
        if was_live and conversation.run is old:
            conversation.in_turn(lambda: conversation.editor.tell("terminated"))


@serves("terminate", Turn.OVERTAKING, "supportsTerminateRequest")
async def _terminate(conversation: Conversation, given: Arguments) -> None:
    if conversation.run is None:
        conversation.in_turn(lambda: conversation.editor.tell("terminated"))
    else:
        await conversation.run.terminate()


@serves("disconnect", Turn.OVERTAKING, "supportTerminateDebuggee")
async def _disconnect(conversation: Conversation, given: Arguments) -> None:
    kill = given.optional("terminateDebuggee", bool)
    conversation.is_over = True
    if conversation.run is not None:
        await conversation.run.end(kill=kill)


def _admit(conversation: Conversation, given: Arguments) -> None:
    shown = given.get("adapterToken", "")
    if password := conversation.password:
        if not hmac.compare_digest(ascii(shown), ascii(password.token)):
            raise Refusal(
                '"adapterToken" is wrong, and this editor is not known to be our own user\'s'
            )
        password.on_shown()
    if conversation.run is not None:
        raise Refusal("this session has its program already; send restart, or open another")


async def _open_first(conversation: Conversation, configuration: Launch | Attach) -> None:
    await _open(conversation, configuration)
    conversation.in_turn(lambda: conversation.editor.tell("initialized"))


async def _open(conversation: Conversation, configuration: Launch | Attach) -> None:
    run = Run(conversation, configuration)
    await conversation.tasks.start(run.live)
    conversation.run = run
    if conversation.is_configured:
        await run.begin()
