"""What the checks have found: each thing once, told to the clients or else to stderr."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from scriptdbg.analysis.check_events import CheckEvents
from scriptdbg.core.actions import Announcement
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Location
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.stderr import say

EXIT_CODE = 3
MAX_FINDINGS = 1000
"""Later ones still count for the exit code."""


class Holding(NamedTuple):
    lock: str
    lock_id: int
    where: Location | None


class Party(NamedTuple):
    thread: int
    name: str
    does: str
    stack: tuple[Location, ...] = ()
    holds: tuple[Holding, ...] = ()
    waits_for: int | None = None
    resource: str | None = None
    has_ended: bool = False


@dataclass(frozen=True, slots=True)
class Finding(Announcement):
    kind: str
    subject: str
    text: str
    """A few lines, of which the first stands alone."""
    parties: tuple[Party, ...]
    is_certain: bool = True
    id: int = 0

    def with_line(self, line: str) -> Finding:
        return replace(self, text=f"{self.text}\n  {line}")

    def reason(self, name: str) -> Reason:
        return Reason(name, self.text, Severity.ERROR, finding_id=self.id or None)


class Findings(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.has_failed = False
        """Something was found that makes the exit code `EXIT_CODE`."""
        self._events = debugger.feature(CheckEvents)
        self._found: dict[Hashable, Finding] = {}
        self._said: set[int] = set()
        self._met: dict[tuple[str, int], tuple[Finding, int]] = {}
        """By its kind and point, the first that was found there, and the era when it last was."""

    def is_known(self, key: Hashable) -> bool:
        """Whether `report` would pass over this. It needs no lock."""
        return key in self._found or len(self._found) >= MAX_FINDINGS

    def report(self, key: Hashable, finding: Finding, *, fails: bool = False) -> Finding | None:
        """Give the finding with its id, or None if `key` is known. A thread of the program's must
        be in its shelter. Do not hold the lock: stderr may block."""
        with self.debugger.lock:
            self.has_failed |= fails
            if self.is_known(key):
                return None
            self._found[key] = finding = replace(finding, id=len(self._found) + 1)
            if moment := self.debugger.timeline.moment():
                self._met.setdefault((finding.kind, moment.point), (finding, moment.era))
            self._events.found(finding.kind)
            self.debugger.announce(finding)
            is_heard = self.debugger.machine.attached
        if not is_heard:
            self.say_once(finding)
        return finding

    def met_again(self, kind: str) -> Finding | None:
        """The one that was found at this very moment, before the run went back. It is no news, but
        stops the thread as it did then. Only the thread that has the turn may ask."""
        moment = self.debugger.timeline.moment()
        if moment is None or (key := (kind, moment.point)) not in self._met:
            return None
        finding, era = self._met[key]
        self._met[key] = finding, moment.era
        return None if era == moment.era else finding

    def say_once(self, finding: Finding) -> None:
        """Write it to stderr, unless it is there already."""
        if finding.id not in self._said:
            self._said.add(finding.id)
            say(finding.text)

    def story(self) -> Iterable[Announcement]:
        return self._found.values()


def titled(kind: str, name: str) -> str:
    """As "mutex guard". A name that is just the kind stands alone, with any number that it has."""
    return name if name.partition("#")[0] == kind else f"{kind} {name}"


def place(where: Location | None) -> str:
    return os.path.basename(where.path) + where.mark() if where else "an unknown place"
