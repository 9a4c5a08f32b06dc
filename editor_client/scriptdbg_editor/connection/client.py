"""One connection to a target: requests go out, and replies and events come back.

A reader task and a writer task own the stream. Making a request only queues its bytes, with no
checkpoint before that, so requests keep their order and a cancelled one is never half sent.
"""

from __future__ import annotations

import itertools
import math
import typing
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import trio

from scriptdbg_editor.connection.event_stream import EventStream
from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol import (  # noqa: F401 - a message is parsed only once its module is loaded
    console,
    diagrams,
    events,
    measuring,
    profiling,
    replies,
    requests,
    snapshots,
)
from scriptdbg_protocol.captures import capture_frame
from scriptdbg_protocol.errors import (
    BadMessage,
    LocalProtocolError,
    RemoteProtocolError,
    UnknownMessage,
)
from scriptdbg_protocol.frames import Channel, Decoder, Frame
from scriptdbg_protocol.message import Event, Reply, ReplyT, Request, TargetMessage, is_capture

_CANCELLABLE = {
    requests.Evaluate.NAME,
    requests.SetVariable.NAME,
    requests.EvaluateOnMain.NAME,
    console.RunCommand.NAME,
    snapshots.TakeReadings.NAME,
}


@dataclass
class _Call:
    """A request that waits for its answer."""

    expected: type[Reply]
    answer: list[Any] = field(default_factory=list)
    failure: RequestError | ConnectionLost | None = None
    done: trio.Event = field(default_factory=trio.Event)

    def add(self, reply: TargetMessage) -> None:
        if isinstance(reply, replies.Error):
            self.fail(RequestError(reply.code, reply.message))
            return
        expected = replies.StackFrameVar if self.answer else self.expected
        if not isinstance(reply, expected):
            raise BadMessage(f"got {reply.NAME} in place of {expected.NAME}")
        self.answer.append(reply)
        head = self.answer[0]
        if not isinstance(head, replies.StackFrameVars) or len(self.answer) > head.count:
            self.done.set()

    def fail(self, failure: RequestError | ConnectionLost) -> None:
        self.failure = failure
        self.done.set()


class Client:
    """A connection to a target. Get one from `connect`, `connect_over`, `attach` or `launch`.

    Any number of tasks may make requests at once. None times out by itself: use a cancel scope.
    """

    hello: replies.Hello
    """What the target said of itself."""

    def __init__(self, stream: trio.abc.Stream) -> None:
        self.events = EventStream()
        self._stream = stream
        self._outbox, self._unsent = trio.open_memory_channel[bytes](math.inf)
        self._ids = itertools.count(1)
        self._calls: dict[int, _Call] = {}
        self._exited = False
        self._why_closed: str | None = None

    async def request(self, request: Request[ReplyT]) -> ReplyT:
        """Send a request and give its reply, or raise `RequestError` or `ConnectionLost`.

        Cancelling the wait for an evaluation, a command or readings aborts that in the target.
        """
        answer = await self._call(request.to_frame(), request.reply_type())
        return typing.cast(ReplyT, answer[0])

    async def variables(
        self, request: requests.GetStackFrameVars
    ) -> tuple[replies.StackFrameVars, list[replies.StackFrameVar]]:
        """Make the one request whose answer has several parts, and give them all."""
        head, *variables = await self._call(request.to_frame(), replies.StackFrameVars)
        return head, variables

    async def send_capture(self, name: str, data: list[Any], *, discardable: bool = False) -> None:
        """Send `PREFIX:NAME` to the program, and wait until its main thread has handled that.

        A `discardable` one may be dropped, so it is not waited for. What the program sends back
        comes through `events`.
        """
        if discardable:
            self._send(capture_frame(name, data, Channel.DISCARDABLE))
            await trio.lowlevel.checkpoint()
        else:
            await self._call(capture_frame(name, data), Reply)

    @asynccontextmanager
    async def _running(self) -> AsyncIterator[None]:
        async with self._stream, in_background(self._read, self._write):
            try:
                yield
            finally:
                self._close("the client is closed", expected=True)

    async def _call(self, frame: Frame, expected: type[Reply]) -> list[Any]:
        number = next(self._ids)
        self._send(replace(frame, fields=frame.fields | {"id": number}))
        call = self._calls[number] = _Call(expected)
        try:
            await call.done.wait()
        finally:
            del self._calls[number]
            if not call.done.is_set() and frame.name in _CANCELLABLE:
                self._send(requests.Cancel(request=number).to_frame())
        if call.failure is not None:
            raise call.failure
        return call.answer

    def _send(self, frame: Frame) -> None:
        if self._why_closed is not None:
            raise ConnectionLost(self._why_closed)
        try:
            self._outbox.send_nowait(frame.encode())
        except LocalProtocolError as error:
            raise RequestError("bad_request", str(error)) from None

    async def _write(self) -> None:
        # The reader reports a broken connection, once it has read what came before the break.
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async for data in self._unsent:
                await self._stream.send_all(data)

    async def _read(self) -> None:
        decoder = Decoder()
        why = "the target closed the connection"
        try:
            async for data in self._stream:
                decoder.feed(bytes(data))
                while (frame := decoder.next_frame()) is not None:
                    self._receive(frame)
            decoder.check_end()
        except RemoteProtocolError as error:
            # Even a single bad frame is fatal: it may be the reply or the stop that is waited for.
            why = f"the target sent a bad message ({error})"
        except trio.BrokenResourceError:
            why = "the connection to the target broke"
        self._close("the program has ended" if self._exited else why, expected=self._exited)
        await self._stream.aclose()

    def _receive(self, frame: Frame) -> None:
        number = frame.fields.get("re")
        try:
            message = TargetMessage.from_frame(frame)
        except UnknownMessage:
            if is_capture(frame.name):
                self.events._put(frame)
            return
        if isinstance(message, measuring.Ping):
            if self._why_closed is None:
                self._send(measuring.Pong(number=message.number).to_frame())
            return
        if isinstance(message, Event):
            self._exited |= isinstance(message, events.Exited)
            self.events._put(message)
            return
        if number is None and self._is_greeting():
            number = 1  # A target that refuses a client need not say which request it refuses.
        call = self._calls.get(number) if isinstance(number, int) else None
        if call is not None and not call.done.is_set():
            call.add(message)

    def _is_greeting(self) -> bool:
        return not hasattr(self, "hello")

    def _close(self, why: str, *, expected: bool) -> None:
        if self._why_closed is not None:
            return
        self._why_closed = why
        self.events._end(None if expected else why)
        for call in self._calls.values():
            if not call.done.is_set():
                call.fail(ConnectionLost(why))
