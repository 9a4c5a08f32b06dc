"""What the wait-for graph makes of holds and waits, in no language."""

import functools
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scriptdbg.analysis.locks import Outlook, WaitKind, hangs, order
from scriptdbg.core import control
from tests.support.lock_graph import World

HANDED_OVER = "another thread may release it"


@pytest.fixture
def world(monkeypatch):
    return functools.partial(World, monkeypatch)


def cross(world, first, second, doubt=None, names="ab"):
    world.take(first, names[0], at=10, doubt=doubt)
    world.take(second, names[1], at=20)
    world.want(first, names[1])
    world.now += 0.001
    return world.want(second, names[0])


def test_a_cycle_is_told_once_while_main_runs_and_ends_the_program_when_it_blocks(world, capfd):
    it = world(4, ends_when_stuck=True)
    cross(it, 2, 3)
    it.want(4, "a")
    assert it.after(0) == it.after(5) == ["deadlock"]
    assert it.findings[0].text.splitlines() == [
        "Deadlock: threads 2 and 3 wait for each other, over b and a.",
        "  Thread 2 (t2) waits at main.x:99 for lock b, which thread 3 (t3) took at main.x:20.",
        "  Thread 3 (t3) waits at main.x:99 for lock a, which thread 2 (t2) took at main.x:10.",
        "  Thread 4 (t4) is held up by this too.",
    ]
    parties = [(p.thread, p.resource, p.waits_for, p.holds[0].lock) for p in it.findings[0].parties]
    assert (parties, it.exits) == ([(2, "b", 3, "a"), (3, "a", 2, "b")], [])
    it.join(1, 4)
    assert (it.after(1), it.exits) == (["deadlock"], [3])
    assert capfd.readouterr().err.count("Deadlock") == 1


def test_a_client_gets_one_stop_and_the_program_ends_only_when_it_leaves(world, capfd):
    it = world(3, ends_when_stuck=True)
    it.machine.attach()
    cross(it, 2, 3)
    it.wait(1)
    assert it.after(2) == ["deadlock"]
    assert (it.machine.focus.thread, it.machine.focus.reason.finding_id) == (3, 1)
    with it.debugger.lock:
        it.machine.resume()
    assert it.after(2) == ["deadlock", "stall"]
    assert (it.machine.stop, it.machine.focus, it.exits, capfd.readouterr().err) == (
        1,
        None,
        [],
        "",
    )
    with it.debugger.lock:
        control.detach(it.debugger)
    it.after(1)
    assert it.exits == [3]
    told = [each.split()[1] for each in capfd.readouterr().err.splitlines() if each[0] != " "]
    assert told == ["Deadlock:", "Stall:", "The"]


def test_a_process_that_is_not_ours_is_never_ended(world):
    it = world(2)
    cross(it, 1, 2)
    assert (it.after(2), it.exits) == (["deadlock"], [])


def test_separate_cycles_are_told_apart_and_a_crowd_round_one_lock_is_one(world):
    it = world(9)
    cross(it, 2, 3)
    it.take(4, "c")
    it.join(4, 5, 6, 7, 8)
    it.want(7, "c")
    assert it.after(0) == ["deadlock"] * 2
    for late in 5, 6:
        it.want(late, "c")
    assert it.after(1) == ["deadlock"] * 2


@pytest.mark.parametrize("way_out", ["is_timed", "over"])
def test_a_wait_that_will_end_is_in_no_cycle_and_no_stall(world, way_out):
    it = world(2, ends_when_stuck=True)
    setattr(cross(it, 1, 2), way_out, True)
    assert (it.after(3), it.exits) == ([], [])


def test_a_task_behind_a_pool_is_stuck_only_if_every_worker_is(world):
    it = world(3)
    it.join(2, 2, 3, needs_all=False)
    assert it.after(2) == []
    it.join(3, 2, 3, needs_all=False)
    assert it.after(0) == ["deadlock"]
    assert it.findings[0].text.startswith("Deadlock: threads 2 and 3 wait for each other.")
    assert [(each.thread, each.waits_for) for each in it.findings[0].parties] == [(2, 3), (3, 2)]


def test_a_doubtful_cycle_says_so_and_stops_nothing_until_all_wait(world):
    it = world(3)
    it.machine.attach()
    cross(it, 2, 3, HANDED_OVER)
    assert it.after(0.5) == []
    assert (it.after(3), it.machine.focus) == (["deadlock?"], None)
    assert f"not certain, since {HANDED_OVER}" in it.findings[0].text
    it.join(1, 2)
    assert it.after(5) == ["deadlock?", "deadlock"]
    assert it.machine.focus.reason.name == "deadlock"


def test_doubt_is_not_timed_while_the_debugger_holds_a_thread(world):
    it = world(3)
    cross(it, 2, 3, HANDED_OVER)
    it.machine.set_frozen(1, True)
    assert it.after(5) == []


def test_a_stall_is_only_as_sure_as_the_host_is(world):
    it = world(2, ends_when_stuck=True)
    it.wait(1)
    it.wait(2, WaitKind.IDLE)
    it.graph.outlook = lambda: Outlook(True)
    assert it.after(3) == []
    it.graph.outlook = lambda: Outlook(False, "the program handles signals")
    assert (it.after(3), it.exits) == (["stall?"], [])
    it.graph.outlook = lambda: Outlook(False)
    assert (it.after(1), it.exits) == (["stall?", "stall"], [3])
    assert [each.thread for each in it.findings[1].parties] == [1]


def test_a_fault_in_a_language_is_told_once_and_the_watch_goes_on(world, capfd):
    it = world(3)
    it.wait(1).threads = lambda: 1 / 0
    assert it.after(1) == []
    assert capfd.readouterr().err.count("a fault in the debugger") == 1
    it.actors[1].end_wait()
    cross(it, 2, 3)
    assert it.after(0) == ["deadlock"]


def test_waits_that_keep_changing_are_no_stall(world):
    it = world(1)
    for _ in range(10):
        it.wait(1)
        it.now += 1
        assert it.after(0) == []


def test_a_lock_whose_holder_has_ended(world):
    it = world(5)
    for number, name in enumerate(("wanted", "unwanted", "dropped"), 2):
        it.take(number, name, at=number)
        it.end(number)
    it.lock("dropped").gone = True
    it.want(5, "wanted")
    assert it.after(0) == ["abandoned_lock"]
    assert it.after(3) == ["abandoned_lock"] * 2
    assert [each.subject for each in it.findings] == ["wanted", "unwanted"]
    assert "It took the lock at main.x:2." in it.findings[0].text
    assert it.findings[0].parties[-1].has_ended


def test_a_lock_that_may_be_handed_over_is_not_missed_until_it_is_long_wanted(world):
    it = world(3)
    it.take(2, "baton", doubt=HANDED_OVER)
    it.end(2)
    assert it.after(3) == []
    it.want(3, "baton")
    assert it.after(3) == ["abandoned_lock?"]


def test_names_are_sought_only_for_a_finding_and_twins_are_told_apart(world):
    it = world(3)
    it.nest(2, "a", "b")
    assert [each.searches for each in it.locks.values()] == [0, 0]
    it.lock("a").given_name = it.lock("b").given_name = "mutex"
    cross(it, 2, 3)
    it.after(0)
    assert it.findings[0].subject == f"mutex#{it.lock('b').id} and {it.lock('a').name()}"
    assert it.lock("a").name() == f"mutex#{it.lock('a').id}"
    assert [each.searches for each in it.locks.values()] == [1, 1]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.booleans(), st.sets(st.integers(0, 6), max_size=3)), max_size=7))
def test_there_is_a_cycle_exactly_if_letting_all_run_leaves_some_waiting(waits):
    blocked = {
        n: hangs.Blocked(n, None, None, tuple(others), needs_all)
        for n, (needs_all, others) in enumerate(waits)
    }
    waiting = {n for n, each in blocked.items() if each.blockers}
    for _, (n, (needs_all, others)) in itertools.product(waits, enumerate(waits)):
        if not (others & waiting if needs_all else others <= waiting):
            waiting.discard(n)
    rings = list(hangs.cycles(blocked))
    assert bool(rings) == bool(waiting)
    for ring in rings:
        for each, after in zip(ring, ring[1:] + ring[:1], strict=True):
            assert each.actor in waiting and after.actor in each.blockers


ORDERS = {
    "opposite": (["2ab", "3ba"], True),
    "the same": (["2ab", "3ab"], False),
    "one thread": (["2ab", "2ba"], False),
    "one thread, and then another": (["2ab", "2ba", "3ab"], True),
    "guarded": (["2gab", "3gba"], False),
    "guarded but once": (["2gab", "3gba", "2ab"], True),
    "different guards": (["2gab", "3hba"], True),
    "with a lock between": (["2axb", "3ba"], True),
    "three": (["1ab", "2bc", "3ca"], True),
    "three, by two threads": (["1ab", "1bc", "3ca"], False),
    "three, of which two are guarded": (["1gab", "2bc", "3gca"], False),
    "five": (["1ab", "3cd", "5ea", "2bc", "4de"], True),
}


@pytest.mark.parametrize("case", ORDERS)
def test_lock_orders(world, case):
    it, (nestings, is_warned) = world(5, ends_when_stuck=True), ORDERS[case]
    for index, (number, *names) in enumerate(nestings * 2):
        it.nest(int(number), *names, at=index % len(nestings) * 10)
    assert it.after(0) == ["lock_order?"] * is_warned
    for parties in (each.parties for each in it.findings):
        for party, after in zip(parties, parties[1:] + parties[:1], strict=True):
            assert (party.waits_for, party.resource) == (after.thread, after.holds[0].lock)


def test_an_attempt_that_would_give_up_has_no_order(world):
    it = world(2)
    it.nest(1, "a", "b")
    it.nest(2, "b", "a", may_wait=False)
    assert it.findings == []


def test_many_locks_through_the_same_lines_are_one_warning(world):
    it = world(2)
    for pair in range(50):
        it.nest(1, f"a{pair}", f"b{pair}")
        it.nest(2, f"b{pair}", f"a{pair}")
    assert len(it.findings) == 1


@pytest.mark.parametrize("are_dropped", [True, False])
def test_locks_that_come_and_go_take_bounded_memory(world, monkeypatch, are_dropped):
    monkeypatch.setattr(order, "MAX_EDGES", 100)
    it = world(2)
    it.nest(1, "a", "b")
    for passing in range(1000):
        it.nest(1, "a", passing)
        it.locks.pop(passing).gone = are_dropped
    assert len(it.graph._order) <= (order.FIRST_SWEEP if are_dropped else 100)
    it.nest(2, "b", "a")
    assert len(it.findings) == are_dropped  # Only live locks can push out an old order.


def test_a_crowd_gets_one_dump(world):
    it = world(6, dump_after=2)
    it.take(1, "a", at=7)
    it.wait(6, timed=True)
    for number in 2, 3:
        it.want(number, "a")
    assert it.after(1.75) == []
    it.want(4, "a", timed=True)
    assert it.after(0.25) == ["long_wait?"]
    assert it.findings[0].text.splitlines()[:6] == [
        "Long wait: thread 2 (t2) has waited over 2 s for lock a.",
        "  Thread 1 (t1) runs, or is in native code.",
        "    holds lock a, taken at main.x:7",
        "    at work (/game/main.x:99)",
        "  Threads 2, 3, 4 have waited up to 2.0 s for lock a, "
        "which thread 1 (t1) took at main.x:7.",
        "    at work (/game/main.x:99)",
    ]
    it.join(5, 2)
    assert it.after(10) == ["long_wait?"]


def test_the_next_long_wait_gets_its_own(world):
    it = world(3, dump_after=1)
    it.take(1, "a")
    it.want(2, "a")
    assert it.after(1) == ["long_wait?"]
    it.actors[2].end_wait()
    it.want(3, "a")
    assert it.after(1) == ["long_wait?"] * 2


def test_a_long_wait_for_a_signal_gets_a_dump_that_stands_for_no_later_one(world):
    it = world(4, dump_after=1)
    it.wait(2)
    assert it.after(1) == it.after(5) == ["long_wait?"]
    it.wait(3)
    assert it.after(1) == ["long_wait?"] * 2
    it.join(4, 2)
    assert it.after(1) == it.after(5) == ["long_wait?"] * 3


def test_time_in_the_debugger_is_no_long_wait(world):
    it = world(2, dump_after=2)
    it.join(1, 2)
    it.after(1)
    it.machine.set_frozen(2, True)
    assert it.after(60) == []
    it.machine.set_frozen(2, False)
    assert it.after(0.75) == []
    assert it.after(0.25) == ["long_wait?"]
    assert "has waited 2.0 s" in it.findings[0].text
