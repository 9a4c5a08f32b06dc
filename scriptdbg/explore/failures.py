"""The ways in which a run fails, as plain data: nothing here keeps the program's objects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from scriptdbg.analysis.findings import EXIT_CODE, Finding
from scriptdbg.explore.whereabouts import Spot, holders_of, is_idle, spot_of, waits_for, who
from scriptdbg_vm.engine.locks import Mutex
from scriptdbg_vm.engine.program import EXIT_SCRIPT_ERROR
from scriptdbg_vm.hooks import Diagnostic
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.seeded.runner import Runner
from scriptdbg_vm.seeded.scheduler import Scheduler


class Kind(Enum):
    ASSERT = "assert"
    ERROR = "error"
    DEADLOCK = "deadlock"
    RACE = "race"
    CLASH = "clash"
    ENDLESS = "endless"


class Remark(NamedTuple):
    text: str
    spot: Spot | None = None


class Failure(NamedTuple):
    kind: Kind
    places: frozenset[tuple[str, str]]
    """With the kind, this is what makes two failures the same."""
    headline: str
    remarks: tuple[Remark, ...]

    @property
    def exit_code(self) -> int:
        """That of a tape which is cut here."""
        return EXIT_SCRIPT_ERROR if self.kind in (Kind.ASSERT, Kind.ERROR) else EXIT_CODE

    def is_same_as(self, other: Failure | None) -> bool:
        return other is not None and (self.kind, self.places) == (other.kind, other.places)


def of_diagnostic(diagnostic: Diagnostic, runner: Runner, context: Context) -> Failure:
    spot, text = spot_of(context), diagnostic.text.partition("\n")[0]
    kind = Kind.ASSERT if diagnostic.kind == "assert" else Kind.ERROR
    headline = text if kind is Kind.ASSERT else f"Script error: {text}"
    where = f"in {spot.function}, " if spot else ""
    return Failure(kind, _places([spot]), headline, (Remark(f"{where}on {who(runner)}", spot),))


def of_finding(finding: Finding) -> Failure:
    """A race, or a clash of claims."""
    headline, *lines = finding.text.split("\n")
    tops = (party.stack[0] for party in finding.parties if party.stack)
    places = frozenset((top.path, top.mark()) for top in tops)
    remarks = tuple(Remark(line.removeprefix("  ")) for line in lines)
    return Failure(Kind(finding.kind), places, headline, remarks)


def of_hang(scheduler: Scheduler, runner: Runner) -> Failure | None:
    """Whether its wait can never end, whatever the threads that still run may do."""
    paths, seen = [[runner]], {runner}
    for path in paths:
        wait = path[-1].wait
        if wait is None or not (wait.kind == "join" or isinstance(wait.resource, Mutex)):
            continue
        for holder in holders_of(scheduler, wait):
            if holder is runner:
                return _deadlock(scheduler, "threads wait for each other", path)
            if holder is None and wait.kind == "mutex":
                return _deadlock(scheduler, "a thread has ended with a mutex locked", path[-1:])
            if holder is not None and holder not in seen:
                seen.add(holder)
                paths.append([*path, holder])
    return None


def of_stall(scheduler: Scheduler) -> Failure:
    waiting = [each for each in scheduler.runners.values() if not is_idle(each)]
    return _deadlock(scheduler, "no thread can go on", waiting)


def of_cut(scheduler: Scheduler, running: Context, frames: int) -> Failure:
    """The budget is spent. Where that happens is chance, so all such failures are the same."""
    remarks = []
    for runner in scheduler.runners.values():
        context = running if runner is scheduler.current else runner.context
        if runner.wait is not None and runner not in scheduler.ready:
            does = f"waits for {waits_for(scheduler, runner)}"
        elif context is not None and context.frames:
            does = "is running"
        else:
            does = "is between frames" if context is not None and context.is_main else "is ready"
        if not is_idle(runner) or runner.context is running.machine.main:
            remarks.append(Remark(f"{who(runner)} {does}", spot_of(context)))
    done = f"{scheduler.statements:,} statements and {frames:,} frames"
    return Failure(Kind.ENDLESS, frozenset(), f"Cut off: no end after {done}.", tuple(remarks))


def _deadlock(scheduler: Scheduler, why: str, runners: Sequence[Runner]) -> Failure:
    remarks = tuple(
        Remark(f"{who(each)} waits for {waits_for(scheduler, each)}", spot_of(each.context))
        for each in sorted(runners, key=lambda each: each.number)
    )
    places = _places(each.spot for each in remarks)
    return Failure(Kind.DEADLOCK, places, f"Deadlock: {why}.", remarks)


def _places(spots: Iterable[Spot | None]) -> frozenset[tuple[str, str]]:
    return frozenset((spot.file, spot.mark) for spot in spots if spot)
