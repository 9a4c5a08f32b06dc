"""The connection to one editor. Sending only queues a message, so messages keep their order."""

from __future__ import annotations

import itertools
import math
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

import trio

from scriptdbg_editor.dap.arguments import Refusal
from scriptdbg_editor.dap.framing import Decoder, Garbled, Json, encode
from scriptdbg_editor.tasks import Changes

_STALL_SECONDS = 0.5
_COMFORTABLE_BACKLOG = 256 * 1024  # Characters of output. A stop waits behind them.
_GREATEST_BACKLOG = 8 * 1024 * 1024
_JOINED_OUTPUT = 16 * 1024


class Editor:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._numbers = itertools.count(1)
        self._unsent: list[Json] = []
        self._is_writing = False
        self._backlog = 0
        self._answers: dict[int, Json | None] = {}
        self._changes = Changes()

    @property
    def is_flooded(self) -> bool:
        """Output that cannot be slowed at its source should now be dropped."""
        return self._backlog > _GREATEST_BACKLOG

    async def messages(self) -> AsyncGenerator[Json | Garbled]:
        """All but the answers to our own requests, until the editor leaves."""
        decoder = Decoder()
        while True:
            data = await self._receive(_STALL_SECONDS if decoder.is_midway else math.inf)
            decoder.feed(data or b"")
            while (message := decoder.next(has_stalled=not data)) is not None:
                if isinstance(message, dict) and message.get("type") == "response":
                    self._take_answer(message)
                else:
                    yield message
            if data == b"":
                return

    def respond(self, seq: int, command: str, body: Json | None) -> None:
        self._send(type="response", request_seq=seq, command=command, success=True, body=body)

    def refuse(self, seq: int, command: str, cause: str, code: str | None = None) -> None:
        """`code` is one of the messages that the protocol gives a meaning."""
        outcome = {"success": False, "message": code or cause}
        body = {"error": {"id": 1, "format": cause}}
        self._send(type="response", request_seq=seq, command=command, **outcome, body=body)

    def tell(self, event: str, **body: Any) -> None:
        self._send(type="event", event=event, body=present(body))

    def print(self, category: str, text: str, **place: Any) -> None:
        """Text that has to wait for the editor is sent in fewer events."""
        self._backlog += len(text)
        last = self._unsent[-1].get("body", {}) if self._unsent else {}
        is_alike = last.keys() == {"category", "output"} and last["category"] == category
        if is_alike and not place and len(last["output"]) < _JOINED_OUTPUT:
            last["output"] += text
        elif text:
            self.tell("output", category=category, output=text, **place)

    async def ask(self, command: str, **arguments: Any) -> Json:
        seq = self._send(type="request", command=command, arguments=arguments)
        self._answers[seq] = None
        try:
            while (answer := self._answers[seq]) is None:
                await self._changes.wait()
        finally:
            del self._answers[seq]
        if answer.get("success") is not True:
            raise Refusal(f"the editor refused {command}: {answer.get('message')}")
        return answer

    async def wait_for_room(self) -> None:
        await self._changes.until(lambda: self._backlog < _COMFORTABLE_BACKLOG)

    async def flush(self) -> None:
        await self._changes.until(lambda: not (self._unsent or self._is_writing))

    async def keep_writing(self) -> None:
        """It returns once the editor has gone."""
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            while True:
                await self._changes.until(lambda: self._unsent)
                batch, self._unsent, self._is_writing = self._unsent, [], True
                taken = self._backlog
                await self._stream.send_all(b"".join(map(encode, batch)))
                self._backlog, self._is_writing = self._backlog - taken, False
                self._changes.announce()

    async def _receive(self, patience: float) -> bytes | None:
        """None if nothing came in time."""
        with trio.move_on_after(patience):
            try:
                return bytes(await self._stream.receive_some())
            except trio.BrokenResourceError:
                return b""
        return None

    def _send(self, **message: Any) -> int:
        seq = next(self._numbers)
        self._unsent.append({"seq": seq, **present(message)})
        self._changes.announce()
        return seq

    def _take_answer(self, response: Json) -> None:
        if type(seq := response.get("request_seq")) is int and seq in self._answers:
            self._answers[seq] = response
            self._changes.announce()


def present(fields: Json) -> Json:
    """The protocol has no null: a field with no value is left out."""
    return {name: value for name, value in fields.items() if value is not None}
