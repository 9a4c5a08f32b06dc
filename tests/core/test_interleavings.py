"""Every interleaving of small programs with a client's commands. `tests.support.model` has the
invariants. Set SCRIPTDBG_MODEL_COMMANDS to let the client send more, at several times the cost
for each."""

import os

import pytest

from scriptdbg.core import actions
from scriptdbg.core.machine import Machine
from scriptdbg.core.reasons import PAUSE, Reason
from scriptdbg.core.state import Mode
from tests.support.model import HIT, World, explore

EXTRA_COMMANDS = int(os.environ.get("SCRIPTDBG_MODEL_COMMANDS", "0"))

JOIN = [("join 2",), ("hit", "plain")]
TWO_HITS = [("hit",), ("hit",)]
NATIVE_MAIN = [("host", "plain"), ("hit",)]
LOCK = [("lock", "hit", "unlock"), ("lock", "unlock")]
BIRTH = [("start 3",), ("hit",), ("hit",)]

CASES = {
    "main joins the focus": (JOIN, ["step", "pause", "thread 1", "detach"], 2, Mode.BARRIER),
    "hits together": (TWO_HITS, ["step", "thread 1", "clear", "detach"], 2, Mode.BARRIER),
    "native main": (NATIVE_MAIN, ["step", "pause", "thread 1"], 2, Mode.BARRIER),
    "readers": (JOIN, ["read 1", "evaluate 1", "evaluate 2", "detach"], 2, Mode.BARRIER),
    "freezing": (JOIN, ["freeze 1", "freeze 2", "step", "detach"], 2, Mode.BARRIER),
    "a third is born": (BIRTH, ["step", "clear"], 1, Mode.BARRIER),
    "changing mode": (TWO_HITS, ["mode run", "mode hold", "step"], 2, Mode.BARRIER),
    "releasing": (LOCK, ["release 1", "release 2", "pause", "step alone"], 2, Mode.BARRIER),
    "releasing a parent": (BIRTH, ["release 2"], 1, Mode.BARRIER),
    "stepping alone": (NATIVE_MAIN, ["step alone", "take 1", "release 2"], 2, Mode.BARRIER),
    "a finding": (JOIN, ["blame 1", "blame 2", "step", "detach"], 2, Mode.BARRIER),
    "a finding in the host": (NATIVE_MAIN, ["blame 1", "step", "thread 1"], 2, Mode.BARRIER),
    **{f"a lock in {mode} mode": (LOCK, ["step", "thread 2"], 2, mode) for mode in Mode},
}


@pytest.mark.slow
@pytest.mark.timeout(60 * 10**EXTRA_COMMANDS + 60)
@pytest.mark.parametrize("case", CASES)
def test_no_interleaving_hangs_or_breaks_an_invariant(case):
    programs, commands, budget, mode = CASES[case]
    assert explore(World(programs, commands, budget + EXTRA_COMMANDS, mode)) > 500


SCHEDULED_CASES = {
    "journeys": (TWO_HITS, ["journey", "step", "pause", "clear", "detach"]),
    "a journey past a lock": (LOCK, ["journey", "thread 2", "step"]),
    "a finding": (JOIN, ["blame 1", "journey", "step"]),
    "looking": (JOIN, ["read 1", "evaluate 2", "journey"]),
}


@pytest.mark.slow
@pytest.mark.timeout(60 * 10**EXTRA_COMMANDS + 60)
@pytest.mark.parametrize("case", SCHEDULED_CASES)
def test_a_scheduled_run_stops_only_at_rest_and_never_on_a_journey(case):
    assert explore(World(*SCHEDULED_CASES[case], 2 + EXTRA_COMMANDS, scheduled=True)) > 500


class LastReaderWakesNobody(Machine):
    def end_read(self, number):
        self.threads[number].readers -= 1


class ContinueForgetsAlerts(Machine):
    def resume(self):
        self.focused()
        self.alerts.clear()
        super().resume()


class NewbornsEscapeTheBarrier(Machine):
    def born(self, number):
        super().born(number)
        self._touched.discard(number)


class FindingsDoNotWait(Machine):
    def alert(self, number, reason):
        self._raise_alert(number, reason)


class AlertsWaitOnStepsForEver(Machine):
    def _unblock_step(self, step):
        pass

    def timed_out(self, timeout):
        if timeout is not actions.Timeout.VACANCY:
            super().timed_out(timeout)


@pytest.mark.parametrize(
    ("faulty", "programs", "commands", "complaint"),
    [
        (LastReaderWakesNobody, [("plain",), ("hit",)], ["read 1"], "free, but not woken"),
        (ContinueForgetsAlerts, TWO_HITS, [], "a hit was lost"),
        (NewbornsEscapeTheBarrier, BIRTH, [], "held, but not trapped"),
        (FindingsDoNotWait, JOIN, ["blame 1"], "an alert while it runs"),
        (AlertsWaitOnStepsForEver, [("hit", "join 2"), ("hit",)], ["step"], "a hang"),
    ],
)
def test_the_search_finds_a_planted_fault(faulty, programs, commands, complaint):
    with pytest.raises(AssertionError, match=complaint):
        explore(World(programs, commands, 2, machine_class=faulty))


@pytest.mark.parametrize(("threads", "focus_afterwards"), [(2, None), (3, 3)])
def test_a_released_thread_runs_on_when_the_one_that_took_its_focus_ends(threads, focus_afterwards):
    machine = Machine(in_host=lambda number: number != 1)
    machine.attach()
    for number in range(1, threads + 1):
        machine.born(number)
    machine.check_in(1, HIT)
    machine.settle()
    machine.release(1)
    assert machine.focused() == 2
    machine.ended(2)
    machine.settle()
    assert not machine.holds(1)
    assert (machine.focus and machine.focus.thread) == focus_afterwards


def test_a_pause_does_not_take_the_place_of_a_stop_that_is_on_its_way():
    machine, end = Machine(in_host=lambda number: False), Reason("end", "the end of the tape")
    machine.born(1)
    machine.attach()
    machine.stop_at(1, end)
    machine.pause(1)
    machine.check_in(1)
    assert [it.reason for it in machine.settle() if isinstance(it, actions.Entered)] == [end]


def test_a_pause_outlives_the_breakpoint_whose_stop_was_on_its_way():
    machine = Machine(in_host=lambda number: False)
    machine.is_scheduled = True
    machine.born(1)
    machine.born(2)
    machine.attach()
    machine.check_in(1, HIT)
    machine.settle()
    machine.pause(1)
    machine.review_alerts(lambda reason: None)
    machine.check_in(2)
    assert [it.reason for it in machine.settle() if isinstance(it, actions.Entered)] == [PAUSE]
