"""The program's own listeners. Events come from any thread, and from within the debugger, so they
wait here until main ends a frame."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable

from scriptdbg.instruments.callbacks import Callback, Failed
from scriptdbg.instruments.events import Event, Events, checked_name
from scriptdbg.instruments.problems import Problems

MAX_WAITING = 10_000
"""For each listener."""


class _Listening:
    def __init__(self, callback: Callback) -> None:
        self.callback = callback
        self.waiting: deque[tuple[str, float]] = deque(maxlen=MAX_WAITING)
        self.has_lost_some = False

    def hear(self, event: Event, value: float) -> None:
        if len(self.waiting) == MAX_WAITING:
            self.has_lost_some = True
        self.waiting.append((event.name, value))


class Listeners:
    def __init__(self, events: Events, problems: Problems) -> None:
        self._events = events
        self._problems = problems
        self._entries: dict[tuple[str, Hashable], _Listening] = {}

    def set(self, name: object, callback: Callback | None, owner: Hashable = None) -> None:
        """It hears of that event and those below it."""
        key = checked_name(name), owner
        if callback is None:
            self._events.unsubscribe((self, key))
            self._entries.pop(key, None)
        else:
            self._entries[key] = entry = _Listening(callback)
            self._events.subscribe((self, key), key[0], entry.hear, below=True)

    def drop(self, owner: Hashable) -> None:
        for name, _ in self._entries.copy():
            self.set(name, None, owner)

    def deliver(self) -> None:
        """On main. What a listener emits for itself waits for the next frame."""
        for key, entry in self._entries.copy().items():
            if entry.has_lost_some:
                text = f"the listener to {key[0]!r} missed events: {MAX_WAITING:,} wait for a frame"
                self._problems.report(text, entry.callback.place)
            for _ in range(len(entry.waiting)):
                if not entry.waiting or self._entries.get(key) is not entry:
                    break
                try:
                    entry.callback.call(None, *entry.waiting.popleft())
                except Failed as failure:
                    text = f"the listener to {key[0]!r} failed: {failure.text}"
                    self._problems.report(text, failure.place)
