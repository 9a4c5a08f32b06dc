"""What waits to be sent to one client: a bounded queue for each channel, and a ring of prints.

Logs, which are the trace and the debug events, have a queue of their own, since they travel as
DISCARDABLE but must precede a stop.

Any thread may add, and never waits for the network. The transport takes, OTHER first.

Prints and the program's messages do not wait for the lock either. With no GIL, the collector may be
running a finalizer under it, which waits in turn for a lock of the program's that the sender holds.
"""

from __future__ import annotations

import threading
from collections import Counter, deque
from collections.abc import Callable
from enum import StrEnum
from functools import partial

from scriptdbg.core.collector import NoCollection
from scriptdbg.core.output import Output
from scriptdbg.server import convert
from scriptdbg.server.ring import Ring
from scriptdbg.server.spellings import Spellings
from scriptdbg_protocol import events
from scriptdbg_protocol.frames import Channel, Frame
from scriptdbg_protocol.message import Event

MIB = 1024 * 1024
FULL_BYTES = 16 * MIB
"""Past this, a queue drops what may be dropped."""
STALLED_BYTES = 2 * FULL_BYTES
"""Past this, the client is not reading, and is disconnected."""
BACKED_UP_BYTES = MIB // 4
"""Past this on OTHER, prints stay in their ring unless a stop follows them."""
NEWS_DUE_BYTES = 4 * MIB
"""Past this on OTHER, a subscription keeps its news back even if a stop follows it."""
WRITE_BYTES = 64 * 1024
"""About the most that is taken at once, which bounds how long OTHER waits behind a flood."""
MANY_HANDED_IN = 10_000
"""Past this, senders wait a little for the lock now and then, so that its holder can catch up."""

_PATIENCE_SECONDS = 0.05
_WAIT_EVERY = 500
"""Not each time, since the holder may be the sender itself, in a finalizer."""
_PRIORITY = (Channel.OTHER, Channel.MAIN, Channel.DISCARDABLE)
_CHANNEL_AT = 3
"""The byte of a frame's header that has its channel."""


class Flow(StrEnum):
    BYTES_IN = "bytes_in"
    BYTES_OUT = "bytes_out"
    DROPS = "drops"


class _Queue:
    def __init__(self) -> None:
        self.frames: deque[bytes] = deque()
        self.size = 0
        self.dropped = {"in": 0, "out": 0}

    def push(self, data: bytes) -> None:
        self.frames.append(data)
        self.size += len(data)

    def pop(self) -> bytes:
        data = self.frames.popleft()
        self.size -= len(data)
        return data


class Outbox:
    def __init__(self, spellings: Spellings, notify: Callable[[], None]) -> None:
        self.is_closed = False
        """Nothing more is added; close the connection once the rest is sent."""
        self.is_stalled = False
        """Close the connection now."""
        self.before_stop: Callable[[], None] = lambda: None
        """Called with the debugger's lock held, and not ours."""
        self._spellings = spellings
        self._notify = notify
        self._handed_in: deque[Callable[[], bool]] = deque()
        """Changes for the lock's next holder to make. Each says whether the transport must hear."""
        self._no_collection = NoCollection()
        self._lock = threading.Lock()  # Guards all below. Nothing of ours is locked inside it.
        self._queues = {channel: _Queue() for channel in _PRIORITY}
        self._logs = _Queue()
        self._ring = Ring()
        # The run of these events so far. It follows all that is queued, and precedes the ring.
        self._continued: list[bytes] = []
        self._paused: dict[bytes, None] = {}  # An ordered set.
        self._latest: dict[str, bytes] = {}
        self._last = b""
        self._counts: Counter[tuple[Flow, int]] = Counter()  # By channel.

    def count(self, flow: Flow, channel: Channel, amount: int) -> None:
        with self._no_collection, self._lock:
            self._counts[flow, channel] += amount

    def take_counts(self) -> Counter[tuple[Flow, int]]:
        with self._no_collection, self._lock:
            counts, self._counts = self._counts, Counter()
        return counts

    def is_full(self, channel: Channel) -> bool:
        return self._queues[channel].size > FULL_BYTES

    def send(self, frame: Frame, is_stop: bool = False) -> None:
        """Queue a reply or an event. Only DISCARDABLE ever drops one."""
        if is_stop:
            self.before_stop()
        if frame.channel is Channel.OTHER:
            self.send_encoded(frame.encode(), is_stop)
        else:
            self._hand_in(partial(self._push, frame.channel, frame.encode()))

    def send_encoded(self, data: bytes, is_stop: bool = False) -> None:
        """Queue whole frames on OTHER."""
        with self._no_collection, self._lock:
            self._catch_up()
            if not self.is_closed:
                self._end_run()
                if is_stop or self._queues[Channel.OTHER].size < BACKED_UP_BYTES:
                    self._flush_ring(is_due=is_stop)
                self._push(Channel.OTHER, data)
        self._notify()

    def send_if_room(self, frame: Frame) -> None:
        """Queue a message of the program's on MAIN, or else count it as dropped."""
        if self.is_full(Channel.MAIN):  # To save encoding it. The lock's holder has the last word.
            self.count_drop(Channel.MAIN, "out")
        else:
            self._hand_in(partial(self._push_if_room, frame.encode()))

    def send_latest(self, frame: Frame) -> None:
        """Queue it in place of any of its name that is still unsent. It goes after all else."""
        data = frame.encode()
        with self._no_collection, self._lock:
            if not self.is_closed:
                self._counts[Flow.DROPS, frame.channel] += frame.name in self._latest
                self._latest[frame.name] = data
        self._notify()

    def withdraw_latest(self, name: str) -> None:
        with self._no_collection, self._lock:
            self._latest.pop(name, None)

    def has_latest(self, name: str) -> bool:
        return name in self._latest

    def has_room_for_news(self, *, is_due: bool) -> bool:
        """A subscription asks before it sends. News is due ahead of a stop or the end."""
        waiting = self._logs.size + self._queues[Channel.OTHER].size
        return not self.is_closed and waiting < (NEWS_DUE_BYTES if is_due else BACKED_UP_BYTES)

    def send_log(self, batch: Event) -> None:
        """Ask for room first: none is dropped from here on."""
        data = batch.to_frame(Channel.DISCARDABLE).encode()
        with self._no_collection, self._lock:
            if not self.is_closed:
                self._logs.push(data)
        self._notify()

    def hasten_logs(self) -> None:
        """Have what is queued of the logs go before anything that is added later."""
        with self._no_collection, self._lock:
            while self._logs.frames:
                self._queues[Channel.OTHER].push(self._logs.pop())

    def add_to_run(self, tids: list[bytes], *, paused: bool) -> None:
        """Queue `thread_paused` or `thread_continued` for each, as part of a `threads_changed`."""
        queue = self._queues[Channel.OTHER]
        with self._no_collection, self._lock:
            if self.is_closed:
                return
            self._catch_up()
            if queue.size < BACKED_UP_BYTES:
                self._flush_ring()
            if paused:
                self._paused |= dict.fromkeys(tids)
            else:
                if not self._paused.keys().isdisjoint(tids):  # The event would swap their order.
                    self._end_run()
                self._continued += tids
            if queue.size > STALLED_BYTES:
                self.is_closed = self.is_stalled = True
        self._notify()

    def count_drop(self, channel: Channel, direction: str) -> None:
        self._hand_in(partial(self._note_drop, channel, direction))

    def add_output(self, output: Output) -> None:
        self._hand_in(lambda: not self.is_closed and self._ring.add(output))

    def allow_output(self, entries: int) -> None:
        with self._no_collection, self._lock:
            self._ring.allowance = entries

    def close(self, last: Frame | None = None) -> None:
        """`last` goes after all that is queued on any channel, since clients stop reading at it."""
        with self._no_collection, self._lock:
            self._catch_up()
            if last is not None and not self.is_closed:
                self._last = last.encode()
            self.is_closed = True
        self._notify()

    def take(self) -> bytes:
        """Some whole frames from the most urgent queue that has any."""
        with self._no_collection, self._lock:
            self._catch_up()
            if not self._queues[Channel.OTHER].frames:
                self._end_run()
                self._flush_ring(is_due=self.is_closed)
            for channel, queue in self._queues.items():
                batch = bytearray()
                for direction, count in queue.dropped.items():
                    if count:
                        queue.dropped[direction] = 0
                        news = events.Dropped(channel=channel, direction=direction, count=count)
                        batch += self._counted(news.to_frame(channel).encode())
                while queue.frames and len(batch) < WRITE_BYTES:
                    batch += self._counted(queue.pop())
                if batch:
                    return bytes(batch)
            # Neither waits for the other, since each may come without a pause.
            latest, self._latest = b"".join(map(self._counted, self._latest.values())), {}
            if self._logs.frames:
                return latest + self._counted(self._logs.pop())
            last, self._last = latest + self._last, b""
            return last

    def _hand_in(self, change: Callable[[], bool]) -> None:
        self._handed_in.append(change)
        backlog, is_news = len(self._handed_in), True
        patience = _PATIENCE_SECONDS * (backlog > MANY_HANDED_IN and backlog % _WAIT_EVERY == 0)
        taken: list[bool] = []
        with self._no_collection:
            try:
                # All in C, so that no exception from another thread lands before it is noted.
                taken += map(self._lock.acquire, [True], [patience])
                if taken[0]:
                    is_news = self._catch_up()
            finally:
                if taken and taken[0]:
                    self._lock.release()
        if is_news:
            self._notify()

    def _catch_up(self) -> bool:
        """Only with those that are there now, or other threads could keep it going for ever."""
        is_news = False
        for _ in range(len(self._handed_in)):
            is_news |= self._handed_in.popleft()()
        return is_news

    def _push(self, channel: Channel, data: bytes) -> bool:
        if self.is_closed:
            return False
        queue = self._queues[channel]
        queue.push(data)
        while channel is Channel.DISCARDABLE and queue.size > FULL_BYTES:
            queue.pop()
            self._note_drop(channel, "out")
        if queue.size > STALLED_BYTES:
            self.is_closed = self.is_stalled = True
        return True

    def _push_if_room(self, data: bytes) -> bool:
        if self.is_full(Channel.MAIN):
            return self._note_drop(Channel.MAIN, "out")
        return self._push(Channel.MAIN, data)

    def _note_drop(self, channel: Channel, direction: str) -> bool:
        self._queues[channel].dropped[direction] += 1
        self._counts[Flow.DROPS, channel] += 1
        return True

    def _counted(self, data: bytes) -> bytes:
        self._counts[Flow.BYTES_OUT, data[_CHANNEL_AT]] += len(data)
        return data

    def _end_run(self) -> None:
        if self._continued or self._paused:
            run = events.ThreadsChanged(continued=(*self._continued,), paused=(*self._paused,))
            self._queues[Channel.OTHER].push(run.to_frame().encode())
            self._continued, self._paused = [], {}

    def _flush_ring(self, *, is_due: bool = False) -> None:
        if taken := self._ring.take(is_due=is_due):
            self._end_run()
            self._counts[Flow.DROPS, Channel.OTHER] += taken[1]
            batch = convert.output_frame(*taken, self._spellings)
            self._queues[Channel.OTHER].push(batch.encode())
