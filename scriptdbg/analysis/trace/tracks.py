"""What is recorded for one client, until it is sent.

Each thread adds to a ring of its own and takes no lock, so a busy thread drowns no other. Whoever
holds the debugger's lock takes from all of them. Entries are numbered, and that alone counts the
losses: the reader sees a jump.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import perf_counter_ns
from typing import NamedTuple

from scriptdbg.analysis.trace.last_places import Bookmark, LastPlaces
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Location
from scriptdbg.core.thread import DebugThread

CALL, RETURN, LINE, WRITE, WAIT, WAKE, SUSPEND, RESUME, FAIL = range(9)
"""As the protocol numbers them."""

CAPACITY = 30_000
"""Shared by the threads that have entries waiting. A stop sends them all, so it bounds that too."""
LEAST_ROOM = 32
MAX_ENDED = 1000
"""Threads that have ended, with entries that a slow client has yet to take."""

_SAMPLES = 500
_BEGINNINGS = frozenset({CALL, RESUME})
_ENDINGS = frozenset({RETURN, SUSPEND, FAIL})

Entry = tuple[int, int, int, int, int, int, Location, str, str]
"""Its number, time, kind, depth, frame number, node id or 0, place, name and value."""


class Run(NamedTuple):
    """Consecutive entries of one thread."""

    thread: int
    name: str
    first: int
    entries: list[Entry]
    has_ended: bool = False


class _Call:
    __slots__ = ("bookmark", "key", "node", "wait", "where")

    def __init__(self, key: int, node: int, where: Location) -> None:
        self.key = key
        """The id of its frame, which is not ours to keep alive."""
        self.node = node
        self.where = where
        self.wait: tuple[int, str] | None = None
        self.bookmark: Bookmark | None = None


class Track:
    """Only its own thread may call its methods."""

    def __init__(self, recording: Recording, thread: DebugThread) -> None:
        self.thread = thread
        self.entries: deque[Entry] = deque()
        self.count = 0
        self.sent = 0
        """The number after that of the last entry that was taken."""
        self.calls: list[_Call] = []
        """The observed ones, outermost first. Any thread may replace the list."""
        self.older_call: _Call | None = None
        """One that was found waiting as the trace began, and has not been heard from."""
        self._recording = recording
        self._debugger = recording.debugger

    def note(
        self,
        kind: int,
        frame: object,
        where: Location,
        name: str,
        value: str,
        node_of: Callable[[object], int],
        choice: int,
    ) -> None:
        calls, key = self.calls, id(frame)
        if choice < self._recording.oldest_choice:  # Its call might never be heard to end.
            return
        # A call that was under way before the trace began is first heard of in its middle.
        if kind in _BEGINNINGS or not (calls and (calls[-1].key == key or _unwind(calls, key))):
            if older := self.older_call:
                self.older_call = None
                self._end_older_wait(older)
            calls.append(_Call(key, node_of(frame), where))
            if node := calls[-1].node:
                calls[-1].bookmark = self._recording.last_places.bookmark(node, where.path)
        call = calls[-1]
        call.where, call.wait = where, None
        if kind == LINE and call.bookmark:
            call.bookmark.where = where
        self._add(kind, len(calls) - 1, call, name, value)
        if kind in _ENDINGS:
            calls.pop()

    def is_in(self, frame: object) -> bool:
        return bool(calls := self.calls) and calls[-1].key == id(frame)

    def begin_wait(self, key: object, what: str) -> None:
        """It belongs to the nearest observed call. A wait that is a part of another is left out."""
        calls = self.calls
        if (call := calls[-1] if calls else self.older_call) and call.wait is None:
            call.wait = id(key), what
            self._add(WAIT, max(len(calls) - 1, 0), call, what, "")

    def end_wait(self, key: object) -> None:
        if (calls := self.calls) and (wait := calls[-1].wait) and wait[0] == id(key):
            calls[-1].wait = None
            self._add(WAKE, len(calls) - 1, calls[-1], wait[1], "")
        elif older := self.older_call:
            self._end_older_wait(older)

    def add_older_wait(self, where: Location, what: str) -> None:
        """One that began before the trace did. Any thread may call this, while that lasts."""
        call = _Call(0, 0, where)
        self._add(WAIT, 0, call, what, "")
        call.wait = 0, what
        self.older_call = call

    def _end_older_wait(self, call: _Call) -> None:
        if wait := call.wait:
            call.wait = None
            self._add(WAKE, 0, call, wait[1], "")

    def _add(self, kind: int, depth: int, call: _Call, name: str, value: str) -> None:
        number, entries = self.count, self.entries
        self.count = number + 1
        time, frame = perf_counter_ns(), self._debugger.frame_number
        entries.append((number, time, kind, depth, frame, call.node, call.where, name, value))
        if len(entries) > self._recording.room:
            try:  # noqa: SIM105  # `suppress` is slow for a tight loop.
                entries.popleft()
            except IndexError:  # All were taken just now.
                pass


def _unwind(calls: list[_Call], key: int) -> bool:
    """Drop the calls inside this one, whose ends went unheard. Says whether it is there at all."""
    for depth in range(len(calls) - 2, -1, -1):
        if calls[depth].key == key:
            del calls[depth + 1 :]
            return True
    return False


class Recording:
    def __init__(self, debugger: Debugger, last_places: LastPlaces | None = None) -> None:
        self.debugger = debugger
        self.last_places = last_places or LastPlaces()
        self.began = perf_counter_ns()
        self.room = CAPACITY
        """In each track."""
        self.tracks: dict[int, Track] = {}
        """By thread."""
        self.choice = 0
        """It counts up before each change of what is observed."""
        self.oldest_choice = 0
        """A thread may still be in a hook of an earlier one, and is not listened to."""
        self.is_cut = False
        """The client has yet to hear that no call under way will be heard to end."""
        self._lost = 0

    def add_track(self, thread: DebugThread) -> Track:
        track = self.tracks.setdefault(thread.number, Track(self, thread))
        # A crowd that starts at once must not have a whole ring each until the next look.
        self.room = min(self.room, max(CAPACITY * 4 // len(self.tracks), LEAST_ROOM))
        return track

    def has_entries(self) -> bool:
        return any(each.entries for each in self.tracks.copy().values())

    def forget_calls(self) -> None:
        """Once the hooks for the present choice are in place."""
        self.oldest_choice, self.is_cut = self.choice, True
        for track in self.tracks.copy().values():
            track.calls, track.older_call = [], None

    def share_room(self) -> None:
        """Call this often, whether or not the client reads: it is what bounds the whole."""
        tracks = [*self.tracks.copy().values()]
        ended = [each for each in tracks if self._has_ended(each)]
        for track in ended[:-MAX_ENDED]:
            self._lost += track.count - track.sent
            del self.tracks[track.thread.number]
        self.room = max(_fair_share([len(it.entries) for it in tracks], CAPACITY), LEAST_ROOM)
        for track in tracks:
            with suppress(IndexError):
                for _ in range(len(track.entries) - self.room):
                    track.entries.popleft()

    def take_lost(self) -> int:
        """How many entries went with their whole tracks."""
        lost, self._lost = self._lost, 0
        return lost

    def take(self, most: int) -> list[Run]:
        """About that many. They are the oldest of all threads, so a list can grow at its end."""
        return self._take_until(self._time_of_nth(most, perf_counter_ns()))

    def take_all(self, most: int) -> Iterator[list[Run]]:
        """In parts of about that many. It ends, even though threads run on."""
        now, until = perf_counter_ns(), 0
        while until < now:
            until = self._time_of_nth(most, now)
            yield self._take_until(until)

    def _time_of_nth(self, nth: int, latest: int) -> int:
        """An estimate, from every so many entries of each thread."""
        stride, times = max(nth // _SAMPLES, 1), []
        for track in self.tracks.copy().values():
            with suppress(IndexError):
                for index in range(stride - 1, nth, stride):
                    times.append(track.entries[index][1])
        return min([latest, *sorted(times)[nth // stride - 1 :]])

    def _take_until(self, until: int) -> list[Run]:
        runs = []
        for track in self.tracks.copy().values():
            runs += _take_from(track, until)
            if not track.entries and self._has_ended(track):
                thread = self.tracks.pop(track.thread.number).thread
                runs.append(Run(thread.number, thread.name, track.count, [], has_ended=True))
        return runs

    def _has_ended(self, track: Track) -> bool:
        return track.thread.number not in self.debugger.threads


def _fair_share(sizes: list[int], total: int) -> int:
    """The most that any may have, if the smaller ones keep all of theirs. The largest may grow."""
    for left, size in zip(range(len(sizes), 1, -1), sorted(sizes), strict=False):
        if size * left > total:
            return total // left
        total -= size
    return total


def _take_from(track: Track, until: int) -> list[Run]:
    runs: list[Run] = []
    entries, thread, expected = track.entries, track.thread, -1
    with suppress(IndexError):
        while entries[0][1] <= until:
            entry = entries.popleft()
            if entry[0] != expected:  # The thread drops from the same end meanwhile.
                runs.append(Run(thread.number, thread.name, entry[0], []))
            runs[-1].entries.append(entry)
            expected = track.sent = entry[0] + 1
    return runs
