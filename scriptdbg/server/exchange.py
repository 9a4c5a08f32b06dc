"""One request, from its arrival to its answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scriptdbg.core.errors import Busy, Cancelled
from scriptdbg.core.jobs import Job
from scriptdbg.core.leash import Leash
from scriptdbg.server import convert
from scriptdbg_protocol import replies
from scriptdbg_protocol.errors import BadMessage, LocalProtocolError
from scriptdbg_protocol.frames import Channel, Frame
from scriptdbg_protocol.message import Reply, Request

if TYPE_CHECKING:
    from scriptdbg.server.session import Session


class Exchange:
    def __init__(self, session: Session, frame: Frame, size: int) -> None:
        self.session = session
        self.debugger = session.hub.debugger
        self.frame = frame
        self.size = size
        given_id = frame.fields.get("id")
        self.id = given_id if type(given_id) is int else None
        self.is_answered = False
        self.holds_queue = True
        """Later OTHER requests wait for it."""
        self.is_aside = False
        """A thread of ours will answer it, and no request waits for that."""
        self.is_dropped = False
        self.cancelled: Cancelled | None = None
        self.evaluation: Job | None = None

    def request(self) -> Request[Any]:
        if self.id is None and self.frame.fields.get("id") is not None:
            raise BadMessage("id must be an integer")
        return Request.from_frame(self.frame)

    def job(self, work: Callable[[Leash], object], runs_script: bool = True) -> Job:
        """Work for a script thread, whose result is the answer."""
        return Job(work, self.answer, runs_script)

    def cancel(self, error: Cancelled) -> None:
        self.cancelled = error
        if self.evaluation is not None:
            self.debugger.jobs.abort(self.evaluation, error)

    def answer(self, outcome: object) -> None:
        """Send a reply, a list of them, an exception as `error` or None as `ok`. Any thread may."""
        try:
            for reply in self._replies(outcome):
                self._send(reply)
        except LocalProtocolError as error:
            self._send(convert.error(error))
        self.is_answered, self.evaluation = True, None
        self.release_queue()

    def release_queue(self) -> None:
        self.holds_queue = False
        self.session.notify()

    def _replies(self, outcome: object) -> list[Reply]:
        is_capture = self.frame.channel is not Channel.OTHER
        if is_capture and self.id is None and (outcome is None or self.is_dropped):
            return []  # A flood that asked for no answers gets none, unless it went wrong.
        match outcome:
            case None:
                return [replies.Ok()]
            case Exception():
                return [convert.error(outcome)]
            case Reply() if is_capture and self.session.outbox.is_full(self._channel()):
                return [convert.error(Busy("the client is behind in reading MAIN"))]
            case Reply():
                return [outcome]
        assert isinstance(outcome, list)
        return outcome

    def _channel(self) -> Channel:
        """The request's own, except that an answer that was asked for by id is never dropped."""
        channel = self.frame.channel
        return Channel.MAIN if channel is Channel.DISCARDABLE and self.id is not None else channel

    def _send(self, reply: Reply) -> None:
        self.session.outbox.send(reply.to_frame(self._channel(), re=self.id))
