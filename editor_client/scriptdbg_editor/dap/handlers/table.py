"""The table that handlers enter themselves in, each with the capabilities that it earns."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import NamedTuple

from scriptdbg_editor.dap.arguments import Arguments
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.framing import Json

Serve = Callable[[Conversation, Arguments], Awaitable[Json | None]]


class Turn(Enum):
    SHARED = auto()  # Later requests pass it if it is slow, and `cancel` can end it.
    SOLE = auto()  # Later requests and the target's events wait for its response.
    OVERTAKING = auto()  # Likewise, and earlier requests that are slow are cancelled.


class Handler(NamedTuple):
    turn: Turn
    serve: Serve


HANDLERS: dict[str, Handler] = {}
CAPABILITIES: Json = {"supportsCancelRequest": True}


def serves(command: str, turn: Turn, *supports: str, **more: object) -> Callable[[Serve], Serve]:
    def enter(serve: Serve) -> Serve:
        HANDLERS[command] = Handler(turn, serve)
        CAPABILITIES.update(dict.fromkeys(supports, True), **more)
        return serve

    return enter
