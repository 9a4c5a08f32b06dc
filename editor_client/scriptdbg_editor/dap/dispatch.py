"""Taking one editor's requests in order, and answering each exactly once."""

from __future__ import annotations

import math
import traceback
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field

import trio

from scriptdbg_editor.dap.arguments import Arguments, NotStopped, Refusal
from scriptdbg_editor.dap.conversation import Conversation, Host, Password
from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.framing import Garbled, Json
from scriptdbg_editor.dap.handlers import HANDLERS, Turn
from scriptdbg_editor.errors import ClientError, RequestError
from scriptdbg_editor.tasks import Changes, in_background

_HEAD_START_SECONDS = 0.25
"""Later requests wait this long for a shared one, so that they see what a quick one did."""
_OVERTAKING_SECONDS = 0.5
"""How long earlier requests may hold up one that ends the program, or the editor's leaving."""
_FLUSH_SECONDS = 2.0
_STARTS = ("launch", "attach", "restart")


@dataclass(eq=False)
class _Request:
    seq: int
    command: str
    arguments: object
    turn: Turn
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    has_begun: bool = False


async def converse(
    stream: trio.abc.Stream, host: Host, *, is_open: bool = False, password: Password | None = None
) -> None:
    """Serve an editor until it leaves. A stream `is_open` if anyone could have connected."""
    editor = Editor(stream)

    async def write() -> None:
        await editor.keep_writing()
        writing.cancel_scope.cancel()

    async with in_background(write) as writing:
        async with in_background() as tasks:
            await _Dispatcher(Conversation(editor, host, tasks, password)).serve(is_open)
        with trio.move_on_after(_FLUSH_SECONDS):
            await editor.flush()


class _Dispatcher:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._editor = conversation.editor
        self._unanswered: list[_Request] = []
        self._changes = Changes()
        self._queue, self._queued = trio.open_memory_channel[_Request](math.inf)

    async def serve(self, is_open: bool) -> None:
        async with in_background(lambda: self._listen(is_open)):
            async for request in self._queued:
                if request.turn is Turn.SHARED:
                    await self._begin(request)
                else:
                    await self._answer(request)
                if self._conversation.is_over:
                    self._queue.close()
                    self._hurry(0)
            await self._changes.until(lambda: not self._unanswered)

    async def _listen(self, is_open: bool) -> None:
        async with aclosing(self._editor.messages()) as messages:
            async for message in messages:
                if self._conversation.is_over:
                    break
                if not isinstance(message, Garbled):
                    self._take(message)
                    is_open = False
                    continue
                self._complain(message)
                if is_open:  # A web page can post to a port, with a message as the body.
                    break
        self._queue.close()
        self._hurry(_OVERTAKING_SECONDS)

    def _take(self, message: Json) -> None:
        seq, command = message.get("seq"), message.get("command")
        if type(seq) is not int or type(command) is not str or message.get("type") != "request":
            cause = 'it needs the "type" request, a "command" and a whole number as "seq"'
            name = command if type(command) is str else ""
            self._complain(Garbled(cause, seq if type(seq) is int else None, name))
            return
        turn = HANDLERS[command].turn if command in HANDLERS else Turn.SHARED
        request = _Request(seq, command, message.get("arguments") or {}, turn)
        if turn is Turn.OVERTAKING:
            # To cancel a start for the sake of another would end the session.
            self._hurry(_OVERTAKING_SECONDS, _STARTS if command == "restart" else ())
        if command == "cancel":
            self._cancel(request)
        else:
            self._unanswered.append(request)
            self._queue.send_nowait(request)

    def _complain(self, garbled: Garbled) -> None:
        cause = f"a message was dropped: {garbled.cause}"
        if garbled.seq is None:
            self._editor.print("important", f"{cause}\n")
        else:
            self._editor.refuse(garbled.seq, garbled.command, cause)

    def _cancel(self, cancel: _Request) -> None:
        """It cuts off no request that is changing things."""
        try:
            given = Arguments(cancel.arguments)
            seq, progress_id = given.optional("requestId", int), given.optional("progressId", str)
        except Refusal as error:
            self._refuse(cancel, error)
            return
        for request in self._unanswered:
            if request.seq == seq and (request.turn is Turn.SHARED or not request.has_begun):
                request.scope.cancel()
        run = self._conversation.run
        if progress_id is not None and run is not None and run.debuggee is not None:
            self._conversation.tasks.start_soon(run.debuggee.progress.cancel, progress_id)
        self._editor.respond(cancel.seq, cancel.command, None)

    def _hurry(self, seconds: float, spared: tuple[str, ...] = ()) -> None:
        for request in self._unanswered:
            if request.command not in (*spared, "disconnect"):  # That has deadlines of its own.
                request.scope.deadline = min(request.scope.deadline, trio.current_time() + seconds)

    async def _begin(self, request: _Request) -> None:
        self._conversation.tasks.start_soon(self._answer, request)
        with trio.move_on_after(_HEAD_START_SECONDS):
            await self._changes.until(lambda: request not in self._unanswered)

    async def _answer(self, request: _Request) -> None:
        request.has_begun, is_shared = True, request.turn is Turn.SHARED
        with nullcontext() if is_shared else self._conversation.holding_events():
            with request.scope:
                try:
                    self._editor.respond(request.seq, request.command, await self._work(request))
                except ClientError as error:
                    self._refuse(request, error)
                except Exception as fault:
                    traceback.print_exc()
                    self._refuse(request, Refusal(f"a fault in the debug adapter: {fault!r}"))
            if request.scope.cancelled_caught:
                self._editor.refuse(request.seq, request.command, "it was cancelled", "cancelled")
        self._unanswered.remove(request)
        self._changes.announce()

    async def _work(self, request: _Request) -> Json | None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if request.command not in HANDLERS:
            raise Refusal(f"the request {request.command!r:.80} is not supported")
        serve = HANDLERS[request.command].serve
        return await serve(self._conversation, Arguments(request.arguments))

    def _refuse(self, request: _Request, error: ClientError) -> None:
        if isinstance(error, RequestError) and error.code == "not_stopped":
            error = NotStopped()
        code = "notStopped" if isinstance(error, NotStopped) else None
        self._editor.refuse(request.seq, request.command, str(error), code)
