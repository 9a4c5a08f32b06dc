"""What a tape says of the host: `Tape.results`, in the order in which things happened.

Each entry is a kind and a list of fields. `thread` is a thread's id, `released` has the numbers of
the loans that the host has given up, and `statements` counts from the entry before.

    load, frame, unload, call, get, set, invoke, callback
              thread, released, ticks, loan, name, values. A visit begins. First the mod's threads
              get `ticks` of the clock. It is about the mod's instance, if not about a loan.
              A callback's name is its role, and its values begin with its `Key` in `Live`.
    result    checksum. A call, or a function that it awaits, gives the host a value.
    ask       label, checksum. The mod calls the host.
    answer    thread, released, value. That call returns.
    fault     thread, released, text, has_cause. Or it fails.
    time      ticks. The host is busy elsewhere, and the threads go on without it.
    knock     statements. The running thread makes way for the host.
    overrun   thread, statements, limit. A budget is spent.
    timeout   thread, limit. So it is, in a wait.
"""

from __future__ import annotations

import json
import reprlib
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from scriptdbg_vm.embedding.taping.values import Plain, to_json
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.seeded.take import Take
from scriptdbg_vm.tapes.fields import MAX_COUNT, Invalid
from scriptdbg_vm.tapes.tape import Tape

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.taping.turns import HostedScheduler

VISITS = ("load", "frame", "unload", "call", "get", "set", "invoke", "callback")
RETURNS = ("answer", "fault")


def _is_count(field: Plain) -> bool:
    return type(field) is int and 0 <= field <= MAX_COUNT


def _is_loan(field: Plain) -> bool:
    return field is None or _is_count(field)


def _are_counts(field: Plain) -> bool:
    return type(field) is list and all(map(_is_count, field))


def _is_text(field: Plain) -> bool:
    return type(field) is str


def _is_list(field: Plain) -> bool:
    return type(field) is list


def _is_anything(field: Plain) -> bool:
    return True


_SHAPES = {
    **dict.fromkeys(VISITS, (_is_count, _are_counts, _is_count, _is_loan, _is_text, _is_list)),
    "result": (_is_count,),
    "ask": (_is_text, _is_count),
    "answer": (_is_count, _are_counts, _is_anything),
    "fault": (_is_count, _are_counts, _is_text, _is_anything),
    "time": (_is_count,),
    "knock": (_is_count,),
    "overrun": (_is_count, _is_count, _is_count),
    "timeout": (_is_count, _is_count),
}


class Entry(NamedTuple):
    kind: str
    fields: Sequence[Any]


END = Entry("end", ())


def check(results: Sequence[tuple[str, Plain]]) -> None:
    """Values are checked as they are used. Raises `Invalid`."""
    for index, (kind, fields) in enumerate(results):
        shape = _SHAPES.get(kind, ())
        is_sized = shape and type(fields) is list and len(fields) == len(shape)
        if not (is_sized and all(fits(each) for fits, each in zip(shape, fields, strict=True))):
            entry = reprlib.repr([kind, fields])
            raise Invalid(f"results[{index}] is nothing that a host does: {entry}")


class Calendar(NamedTuple):
    """When the mod was loaded. Its host is live, so it must not be given a made-up date."""

    epoch: int
    utc_offset: int

    @classmethod
    def now(cls) -> Calendar:
        return cls(int(time.time()), time.localtime().tm_gmtoff)


class _Journal(Take):
    def __init__(
        self, machine: Machine, seed: int, calendar: Calendar, source: Tape | None = None
    ) -> None:
        super().__init__(machine, seed, source)
        self.calendar = calendar

    def unix_time(self) -> float:
        return self.calendar.epoch + self.monotonic()

    def local_time(self) -> time.struct_time:
        return time.gmtime(self.unix_time() + self.calendar.utc_offset)

    def _pass_entry(self) -> None:
        scheduler = cast("HostedScheduler", self._scheduler)
        scheduler.last_entry_at, scheduler.due = scheduler.statements, 0
        self.cursor.results += 1


class Writer(_Journal):
    """Entries are kept as text, which takes far less memory and none of the collector's time."""

    def __init__(self, machine: Machine, seed: int) -> None:
        super().__init__(machine, seed, Calendar.now())
        self.scheduler: HostedScheduler
        """It outlasts the machine's, which goes when the recording ends."""
        self.size = 0
        self._lines: list[str] = []

    @property
    def _scheduler(self) -> HostedScheduler:
        return self.scheduler

    def note(self, kind: str, *fields: Plain) -> None:
        self._lines.append(line := to_json((kind, fields)))
        self.size += len(line) + 1
        self._pass_entry()

    def results(self) -> list[tuple[str, Plain]]:
        """Any thread may ask."""
        return [(kind, fields) for kind, fields in json.loads(f"[{','.join(self._lines.copy())}]")]


class Reader(_Journal):
    def peek(self) -> Entry:
        index = self.cursor.results
        return Entry(*self._results[index]) if index < len(self._results) else END

    def read(self) -> Entry:
        entry = self.peek()
        self._pass_entry()
        return entry
