"""The debug events that the checks produce."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.instruments.events import Event, Events

_FINDINGS = {
    "race": "checks/races",
    "clash": "checks/claims/clash",
    "stray_release": "checks/claims/stray_release",
    "deadlock": "checks/locks/deadlock",
    "abandoned_lock": "checks/locks/abandoned_lock",
    "stall": "checks/locks/stall",
    "lock_order": "checks/locks/lock_order",
    "long_wait": "checks/locks/long_wait",
}
CLAIMS, HITS, ACCESSES = "checks/claims", "checks/watchpoints", "checks/races/accesses"


class CheckEvents(Feature):
    """Any thread may call it. Nothing is emitted again on the way to another moment."""

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._events: dict[str, Event] = {}

    def publish_to(self, events: Events) -> None:
        units = {CLAIMS: "claims", HITS: "hits", ACCESSES: "accesses"}
        units |= dict.fromkeys(_FINDINGS.values(), "findings")
        self._events = {name: events.built_in(name, unit) for name, unit in units.items()}

    def is_heard(self, name: str) -> bool:
        return name in self._events and bool(self._events[name].listeners())

    def emit(self, name: str, value: float = 1.0) -> None:
        if name in self._events and not self.debugger.machine.is_travelling:
            self._events[name].emit(value)

    def found(self, kind: str) -> None:
        """A finding is news even on a journey, since each is reported once."""
        if event := self._events.get(_FINDINGS.get(kind, "")):
            event.emit(1.0)
