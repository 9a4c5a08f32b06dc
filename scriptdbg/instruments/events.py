"""Debug events: named, numbered, nested, and each carrying one float."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from scriptdbg.instruments.problems import Misuse, checked_number, checked_text

MAX_EVENTS = 10_000
MAX_OF_MODS = MAX_EVENTS // 2
"""All mods together, since an event outlives its maker. The rest are kept for their host."""
MAX_NAME = 400

Listener = Callable[["Event", float], object]
"""Our own code, called on whichever thread emits, even under the debugger's lock. It must be quick,
wait for nothing and raise nothing. The program's listeners are called later, on main."""


class _Subscription(NamedTuple):
    name: str
    listener: Listener
    includes_below: bool


class Event:
    """`a/b` is the child of `a`. An event's values are its own, and its parent gets none."""

    __slots__ = ("_events", "_heard_by", "last", "name", "number", "unit")

    def __init__(self, events: Events, number: int, name: str, unit: str) -> None:
        self.number = number
        self.name = name
        self.unit = unit
        self.last: float | None = None
        self._events = events
        self._heard_by: tuple[object, tuple[Listener, ...]] = (None, ())

    def emit(self, value: float) -> None:
        """Any thread may. The value must be finite."""
        self.last = value
        version, listeners = self._heard_by
        for listener in listeners if version is self._events.version else self.listeners():
            listener(self, value)

    def listeners(self) -> tuple[Listener, ...]:
        """A producer asks, if its value is dear to make."""
        version, listeners = self._heard_by
        if version is not (newest := self._events.version):  # First, so that no change is missed.
            listeners = self._events.listeners_of(self.name)
            self._heard_by = newest, listeners
        return listeners


class Events:
    def __init__(self) -> None:
        self.version = object()
        """Another after each change of the subscriptions."""
        self.on_subscriptions_changed: list[Callable[[], None]] = []
        """For producers that are idle until somebody listens. Called on whichever thread
        subscribes, even under the debugger's lock, and they must raise nothing."""
        self._by_name: dict[str, Event] = {}
        self._of_mods: set[str] = set()
        self._numbers = itertools.count(1)
        self._subscriptions: dict[Hashable, _Subscription] = {}

    def emit(self, name: object, value: object, by_mod: bool = False) -> None:
        """For the program. Raises `Misuse`."""
        event = self._by_name.get(name) if type(name) is str else None
        if event is None:
            event = self.named(checked_name(name), by_mod=by_mod)
        if type(value) is not float or value - value:  # Or it is NaN, or infinite.
            value = checked_number(value, f"the value of the event {event.name!r}")
        event.emit(value)

    def named(self, name: str, unit: str = "", *, by_mod: bool = False) -> Event:
        """Made on first use, after its parents. Raises `Misuse` if there are too many."""
        if name not in self._by_name and len(self._by_name) >= MAX_EVENTS:
            raise Misuse(f"there are {MAX_EVENTS:,} events, so {name!r} is not made")
        if by_mod and name not in self._by_name:
            if len(self._of_mods) >= MAX_OF_MODS:
                raise Misuse(f"mods have made {MAX_OF_MODS:,} events, so {name!r} is not made")
            self._of_mods.update([each for each in _lineage(name) if each not in self._by_name])
        return self.built_in(name, unit)

    def built_in(self, name: str, unit: str = "") -> Event:
        """As `named`, but there is always room: a debugger may come after the program's events."""
        if name not in self._by_name:
            for each in _lineage(name):
                if each not in self._by_name:
                    self._by_name.setdefault(each, Event(self, next(self._numbers), each, ""))
        event = self._by_name[name]
        event.unit = unit or event.unit
        return event

    def find(self, name: str) -> Event | None:
        return self._by_name.get(name)

    def all(self) -> list[Event]:
        """Parents come before their children."""
        return [*self._by_name.copy().values()]

    def subscribe(self, key: Hashable, name: str, listener: Listener, *, below: bool) -> None:
        """In place of whatever had the key. The event need not exist yet. With `below`, it hears
        of the descendants too, and then the empty name stands for every event."""
        self._subscriptions[key] = _Subscription(name, listener, below)
        self._changed()

    def unsubscribe(self, key: Hashable) -> None:
        if gone := self._subscriptions.pop(key, None):
            self._changed()
            for event in self.all() if gone.includes_below else [self.find(gone.name)]:
                if event is not None:  # One that is never emitted again would keep the listener.
                    event._heard_by = None, ()

    def is_subscribed(self, key: Hashable) -> bool:
        return key in self._subscriptions

    def listeners_of(self, name: str) -> tuple[Listener, ...]:
        """Each once, however many of its subscriptions cover the event."""
        covering = (
            each.listener
            for each in self._subscriptions.copy().values()
            if each.name == name or (each.includes_below and is_within(name, each.name))
        )
        return tuple(dict.fromkeys(covering))

    def is_any_heard_within(self, root: str) -> bool:
        """Whether that event or one below it has a listener, or would if it were made."""
        names = (each.name for each in self._subscriptions.copy().values())
        return bool(self.listeners_of(root)) or any(is_within(name, root) for name in names)

    def _changed(self) -> None:
        self.version = object()
        for callback in tuple(self.on_subscriptions_changed):
            callback()


def _lineage(name: str) -> Iterator[str]:
    """Its parents, outermost first, and then itself."""
    return itertools.accumulate(name.split("/"), "{}/{}".format)


def is_within(name: str, root: str) -> bool:
    return not root or name == root or name.startswith(f"{root}/")


def checked_name(name: object, what: str = "an event's name") -> str:
    """Also for the paths of a snapshot, which nest alike."""
    text = checked_text(name, what)
    if len(text) > MAX_NAME:
        raise Misuse(f"{what} has {len(text):,} characters, and may have {MAX_NAME}")
    if not (text.isprintable() and all(text.split("/"))):
        raise Misuse(f"{what} must be printable parts with / between them, not {text!r}")
    return text
