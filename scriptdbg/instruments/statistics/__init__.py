"""Round-robin series of the events' values, which record only while somebody wants them."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any

from scriptdbg.instruments.events import Event, checked_name
from scriptdbg.instruments.problems import Misuse, checked_number, checked_text
from scriptdbg.instruments.statistics.clock import MAX_SECONDS, Clock
from scriptdbg.instruments.statistics.lines import lines_of, no_lines
from scriptdbg.instruments.statistics.series import STEPS, Series, Window
from scriptdbg.instruments.statistics.vitals import Vitals

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments

__all__ = ["Statistics", "no_lines"]

MAX_SERIES = 256
GLANCE_SECONDS = 5.0
"""For how long asking for a graph counts as watching. They are real, whatever the clock is."""

_ALWAYS_ON, _WATCHED, _GLANCED = "always on", "watched", "glanced"

_Hold = tuple[str, str, Hashable]
"""An event's name, why its series records, and for whom."""


class Statistics:
    """Methods that take an `object` take the program's argument as it comes, and raise `Misuse`."""

    def __init__(self, instruments: Instruments) -> None:
        self.clock = Clock()
        self.real_time: Callable[[], float] = time.monotonic
        self.vitals = Vitals(instruments.events)
        self._instruments = instruments
        self._events = instruments.events
        self._series: dict[str, Series] = {}
        self._holds: set[_Hold] = set()
        self._glanced_until: dict[str, float] = {}
        instruments.on_frame_end.append(self.vitals.end_frame)

    def set_always_on(
        self, name: object, is_on: object, owner: Hashable = None, *, by_mod: bool = False
    ) -> None:
        hold = checked_name(name), _ALWAYS_ON, owner
        if not isinstance(is_on, int):
            raise Misuse(f"always on is true or false, not a {type(is_on).__name__}")
        if is_on:
            self._check_room({hold[0]})
            self._events.named(hold[0], by_mod=by_mod)
            self._hold(hold)
        else:
            self._release(hold)

    def always_on(self) -> set[str]:
        return {name for name, why, _ in self._holds.copy() if why == _ALWAYS_ON}

    def watch(self, names: Iterable[object], owner: Hashable) -> None:
        """In place of what the owner watched, which stays if these are refused."""
        wanted = {(checked_name(name), _WATCHED, owner) for name in names}
        before = {hold for hold in self._holds.copy() if hold[1:] == (_WATCHED, owner)}
        self._check_room({name for name, _, _ in wanted}, leaving=before)
        for hold in before - wanted:
            self._release(hold)
        for hold in wanted - before:
            self._hold(hold)

    def set_time(self, seconds: object) -> None:
        given = checked_number(seconds, "the time")
        if given > MAX_SECONDS:
            raise Misuse(f"the time must be at most {MAX_SECONDS:g} seconds, not {given:g}")
        if given < 0:
            self.clock.replace(self.clock.real)
        else:
            self.clock.set(given)

    def window(self, name: str, span: str) -> Window:
        """It is empty if nothing has been recorded."""
        return (self._series.get(name) or Series(self.clock)).window(span)

    def lines(self, name: object, span: object, width: object, height: object) -> dict[str, Any]:
        event, chosen = checked_name(name), checked_text(span, "a span")
        if chosen not in STEPS:
            raise Misuse(f"a span is second, minute or hour, not {chosen!r:.80}")
        box = checked_number(width, "a graph's width"), checked_number(height, "a graph's height")
        self._glance_at(event)
        if not self._instruments.frame:  # With no debugger either, nobody else would count them.
            self.vitals.count_threads_if_due()
        return lines_of(self.window(event, chosen).points, *box)

    def drop(self, owner: Hashable) -> None:
        for hold in self._holds.copy():
            if hold[2] == owner:
                self._release(hold)

    def _record(self, event: Event, value: float) -> None:
        name = event.name
        if self._glanced_until and self._end_glance_if_over(name) and name not in self._held():
            return
        if (series := self._series.get(name)) is None:
            if len(self._series) >= MAX_SERIES:
                self._forget_an_idle_series()
            series = self._series.setdefault(name, Series(self.clock))
        series.record(value)

    def _glance_at(self, name: str) -> None:
        hold = name, _GLANCED, _GLANCED
        if hold not in self._holds:
            self._check_room({name})
        self._glanced_until[name] = self.real_time() + GLANCE_SECONDS
        if not self._events.is_subscribed((self, hold)):
            self._hold(hold)

    def _end_glance_if_over(self, name: str) -> bool:
        until = self._glanced_until.get(name)
        if until is None or self.real_time() < until:
            return False
        self._glanced_until.pop(name, None)
        self._release(hold := (name, _GLANCED, _GLANCED))
        if name in self._glanced_until:  # Another thread has just asked again.
            self._hold(hold)
        return True

    def _hold(self, hold: _Hold) -> None:
        self._holds.add(hold)
        self._events.subscribe((self, hold), hold[0], self._record, below=False)

    def _release(self, hold: _Hold) -> None:
        self._events.unsubscribe((self, hold))
        self._holds.discard(hold)

    def _held(self, leaving: Iterable[_Hold] = ()) -> set[str]:
        return {name for name, _, _ in self._holds.copy().difference(leaving)}

    def _check_room(self, names: set[str], leaving: Iterable[_Hold] = ()) -> None:
        for name in self._glanced_until.copy():
            self._end_glance_if_over(name)
        held = self._held(leaving)  # Threads may have raced past the limit, and must get back.
        if names - held and (count := len(held | names)) > MAX_SERIES:
            raise Misuse(f"at most {MAX_SERIES} series record at once, and this would be {count:,}")

    def _forget_an_idle_series(self) -> None:
        """The oldest. Until room is needed, one keeps its points for whoever watches it again."""
        held = self._held()
        idle = [name for name in self._series.copy() if name not in held]
        for name in idle[: max(0, len(self._series) - MAX_SERIES + 1)]:
            self._series.pop(name, None)
