"""One client's connection, with no socket: bytes come in, and frames collect in the outbox.

Only the I/O thread calls these methods. It never stops reading because a queue is full, and never
waits for a script thread: a request that needs one becomes a job, and holds back only the OTHER
requests behind it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar, cast

from scriptdbg.core.errors import Busy, Cancelled, DebugError, TimedOut
from scriptdbg.core.jobs import CaptureQueue, Job
from scriptdbg.core.source_files import ChangeFinder
from scriptdbg.core.timeline import TapeFile
from scriptdbg.server import handlers
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served
from scriptdbg.server.outbox import MIB, Flow, Outbox
from scriptdbg.server.spellings import Spellings
from scriptdbg.server.subscription import Subscription
from scriptdbg_protocol import admission, events, measuring, replies, requests
from scriptdbg_protocol.errors import BadMessage, BrokenStream, RemoteProtocolError
from scriptdbg_protocol.frames import MAX_PAYLOAD, Channel, Decoder, Frame
from scriptdbg_protocol.message import VERSION, is_capture

if TYPE_CHECKING:
    from scriptdbg.server.hub import Hub

MAX_WAITING = {Channel.OTHER: 4096, Channel.MAIN: 256, Channel.DISCARDABLE: 256}
MAX_WAITING_BYTES = 32 * MIB
"""For each channel."""
MAX_ASIDE = 4
"""Requests that may each have a thread of ours at once."""

_Subscription = TypeVar("_Subscription", bound=Subscription)


class Session:
    def __init__(self, hub: Hub, notify: Callable[[], None], token: str) -> None:
        """`notify`, which any thread may call, asks the transport to `advance` and to send."""
        self.hub = hub
        self.notify = notify
        self.hang_up: Callable[[], None] = _do_nothing
        """Set by the transport: send what can go at once, and close the link."""
        self.spellings = Spellings()
        self.outbox = Outbox(self.spellings, notify)
        self.outbox.before_stop = self._send_what_precedes_a_stop
        self.is_admitted = False
        self.wants_stream_copies = True
        self.wants_batching = False
        self.change_finder = ChangeFinder()
        self.tape_file: TapeFile | None = None
        """A dump that the client has fetched only a part of."""
        self._token = token
        self._subscriptions: dict[type[Subscription], Subscription] = {}
        self._decoder = Decoder(admission.MAX_HELLO_BYTES)
        self._waiting: dict[Channel, deque[Exchange]] = {channel: deque() for channel in Channel}
        self._waiting_bytes = dict.fromkeys(Channel, 0)
        self._captures = {Channel.MAIN: CaptureQueue(), Channel.DISCARDABLE: CaptureQueue()}
        self._unanswered: list[Exchange] = []  # Begun on OTHER: a read, and evaluations.
        self._timed: dict[Exchange, Job] = {}  # Captures with a timeout, which can be cancelled.

    def subscription(self, kind: type[_Subscription]) -> _Subscription:
        if kind not in self._subscriptions:
            self._subscriptions[kind] = kind(self)
        return cast(_Subscription, self._subscriptions[kind])

    def is_subscribed(self, *kinds: type[Subscription]) -> bool:
        """To any of these."""
        return any(each.is_on for each in self._subscriptions.values() if isinstance(each, kinds))

    def abandon(self) -> None:
        """In the child of a fork, with no lock."""
        for subscription in self._subscriptions.values():
            subscription.abandon()

    def receive(self, data: bytes) -> None:
        """Take in some bytes, or the end of the stream if there are none."""
        if self.outbox.is_closed:
            return
        self._decoder.feed(data)
        try:
            while not self.outbox.is_closed and self._receive_frame():
                pass
            if not data:
                self._decoder.check_end()
                self.close()
        except BrokenStream as error:
            self._refuse_stream(error)

    def advance(self) -> bool:
        """Begin the OTHER requests whose turn has come, and say whether there were any."""
        if self.hub.exit_code is not None and not self.outbox.is_closed:
            self._withdraw_all(Cancelled("the program has ended"))
            with self.hub.debugger.lock:
                for subscription in self._subscriptions.values():
                    if subscription.is_on:
                        subscription.flush()
            exited = events.Exited(code=self.hub.exit_code).to_frame()
            self.outbox.close(last=exited if self.is_admitted else None)
        waiting, began = self._waiting[Channel.OTHER], False
        while waiting and not self.outbox.is_closed and self._may_begin(waiting[0]):
            self._unanswered.append(self._pop_waiting(Channel.OTHER))
            handlers.begin(self._unanswered[-1])
            began = True
        return began

    def close(self, error: replies.Error | None = None, re: int | None = None) -> None:
        """Give up all that the client holds. It is harmless to call this again."""
        self.outbox.close(last=error.to_frame(re=re) if error else None)
        with self.hub.debugger.lock:
            self._withdraw_all(Cancelled("the client has gone"))
            for subscription in self._subscriptions.values():
                subscription.stop()
            self.hub.remove(self)
            if viewport := self.hub.captures.viewport:
                viewport.leave(self)

    def retire(self) -> None:
        """Its link has closed. All of these refer to it, and would leave it to the cycle collector,
        with the megabytes that a stalled client did not read. Call it with the debugger's lock."""
        self.hang_up = self.outbox.before_stop = _do_nothing
        self._subscriptions, self._unanswered, self._timed = {}, [], {}
        for waiting in self._waiting.values():
            waiting.clear()

    def refuse(self, error: replies.Error) -> None:
        """Close at once, with no wait for the peer to read or to go."""
        self.close(error)
        self.hang_up()

    def cancel(self, request_id: int | None, error: Cancelled) -> None:
        """Abort one evaluation or all, whether they have begun or not."""
        for exchange in (*self._unanswered, *self._waiting[Channel.OTHER]):
            if request_id in (None, exchange.id):
                exchange.cancel(error)
        for exchange, job in self._timed.items():
            if request_id in (None, exchange.id) and not self._withdraw(exchange, job, error):
                self.hub.debugger.jobs.abort(job, error)

    def _send_what_precedes_a_stop(self) -> None:
        for subscription in self._subscriptions.values():
            if subscription.is_on and subscription.PRECEDES_STOPS:
                subscription.flush()

    def _may_begin(self, exchange: Exchange) -> bool:
        """An evaluation that lasts lets reads and settings pass, but not run control."""
        self._unanswered = [each for each in self._unanswered if not each.is_answered]
        ahead = [each for each in self._unanswered if not each.is_aside]
        match handlers.how_served(exchange):
            case Served.AS_RUN_CONTROL:
                return not ahead
            case Served.ASIDE if len(self._unanswered) - len(ahead) >= MAX_ASIDE:
                return False
        return not any(each.holds_queue for each in ahead)

    def _withdraw_all(self, error: Cancelled) -> None:
        debugger = self.hub.debugger
        with debugger.lock:
            self.cancel(None, error)
            while self._waiting[Channel.OTHER]:
                self._pop_waiting(Channel.OTHER).answer(error)
            for queue in self._captures.values():
                while queue.jobs:
                    debugger.jobs.withdraw_oldest(queue, error)

    def _receive_frame(self) -> bool:
        size = self._decoder.buffered
        try:
            frame = self._decoder.next_frame()
        except BadMessage as error:
            if self.is_admitted:
                self.outbox.send(replies.Error(code="bad_request", message=str(error)).to_frame())
            else:
                self._refuse_stream(error)
            return True
        if frame is not None:
            exchange = Exchange(self, frame, size - self._decoder.buffered)
            self.outbox.count(Flow.BYTES_IN, frame.channel, exchange.size)
            self._route(exchange)
        return frame is not None

    def _refuse_stream(self, error: RemoteProtocolError) -> None:
        if self.is_admitted:
            self.close(replies.Error(code="bad_request", message=str(error)))
        else:
            self.close(admission.unreadable(error))

    def _route(self, exchange: Exchange) -> None:
        name, channel = exchange.frame.name, exchange.frame.channel
        if not self.is_admitted:
            self._greet(exchange)
        elif is_capture(name) == (channel is Channel.OTHER):
            right = "MAIN or DISCARDABLE" if is_capture(name) else "OTHER"
            text = f"{name[:80]} must be sent on {right}, not {channel.name}"
            exchange.answer(replies.Error(code="wrong_channel", message=text))
        elif name in (requests.Cancel.NAME, requests.WatchViewport.NAME, measuring.Pong.NAME):
            handlers.begin(exchange)
        elif channel is not Channel.OTHER:
            self._queue_capture(exchange)
        elif self._has_room(exchange):
            self._push_waiting(exchange)
            self.advance()
        else:
            exchange.answer(_no_room(channel, "requests are waiting on OTHER"))

    def _queue_capture(self, exchange: Exchange) -> None:
        channel, debugger = exchange.frame.channel, self.hub.debugger
        queue = self._captures[channel]
        with debugger.lock:
            while len(self._waiting[channel]) > len(queue.jobs):  # Main has taken these.
                self._pop_waiting(channel)
            while channel is Channel.DISCARDABLE and not self._has_room(exchange):
                self._pop_waiting(channel).is_dropped = True
                debugger.jobs.withdraw_oldest(queue, Busy("a newer message took its place"))
                self.outbox.count_drop(channel, "in")
            if self._has_room(exchange):
                self._submit_capture(exchange, queue)
                return
        exchange.answer(_no_room(channel, "captures are waiting for main"))

    def _submit_capture(self, exchange: Exchange, queue: CaptureQueue) -> None:
        debugger = self.hub.debugger
        try:
            job = handlers.capture_job(exchange)
            seconds = handlers.admit_capture(exchange)
        except Exception as error:  # Our own faults too: they must not end the connection.
            exchange.answer(error)
            return
        self._push_waiting(exchange)
        debugger.jobs.submit_capture(job, queue)
        if seconds is None:
            return

        def expire() -> None:
            why = debugger.jobs.why_captures_wait()
            text = f"main did not begin it within {seconds:g} s, so it was withdrawn: {why}"
            self._withdraw(exchange, job, TimedOut(text))

        self._timed = {each: it for each, it in self._timed.items() if not it.is_finished}
        self._timed[exchange] = job
        debugger.timers.start(job, seconds, expire)  # Its leash's takes over when it begins.

    def _withdraw(self, exchange: Exchange, job: Job, error: DebugError) -> bool:
        """Fail a capture, unless main has taken it."""
        channel = exchange.frame.channel
        if job not in self._captures[channel].jobs:
            return False
        self._waiting[channel].remove(exchange)
        self._waiting_bytes[channel] -= exchange.size
        self.hub.debugger.jobs.withdraw(job, self._captures[channel], error)
        return True

    def _has_room(self, exchange: Exchange) -> bool:
        channel = exchange.frame.channel
        return (
            len(self._waiting[channel]) < MAX_WAITING[channel]
            and self._waiting_bytes[channel] + exchange.size <= MAX_WAITING_BYTES
        )

    def _push_waiting(self, exchange: Exchange) -> None:
        self._waiting[exchange.frame.channel].append(exchange)
        self._waiting_bytes[exchange.frame.channel] += exchange.size

    def _pop_waiting(self, channel: Channel) -> Exchange:
        exchange = self._waiting[channel].popleft()
        self._waiting_bytes[channel] -= exchange.size
        return exchange

    def _greet(self, exchange: Exchange) -> None:
        if refusal := self._check_hello(exchange.frame):
            self.close(refusal, exchange.id)
        else:
            self._decoder.max_payload = MAX_PAYLOAD
            self.hub.admit(exchange)

    def _check_hello(self, frame: Frame) -> replies.Error | None:
        if refusal := admission.refusal_of(frame, self._token):
            return refusal
        if (version := frame.fields.get("protocol")) != VERSION:
            text = f"this target speaks protocol {VERSION}, not {version!r:.40}"
            return replies.Error(code="bad_request", message=text)
        return None


def _do_nothing() -> None:
    pass


def _no_room(channel: Channel, what: str) -> Busy:
    return Busy(
        f"too many {what}: at most {MAX_WAITING[channel]}, or {MAX_WAITING_BYTES // MIB} MiB"
    )
