"""What the search finds, what it leaves alone, and how it tells it."""

from pathlib import Path

import pytest

from scriptdbg.explore import schedules_per_second, workers
from scriptdbg.explore.plan import Plan
from scriptdbg.explore.rig import Rig, Subject
from scriptdbg.explore.search import MAX_CUT_OFFS, Search
from scriptdbg.explore.strategies import MAX_LATENESS, Retracing
from scriptdbg.explore.taping import NotRepeatable, make_case
from scriptdbg_vm.seeded.clock import TICKS_PER_SECOND
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import Switch
from tests.explore.support import check_fails_as_taped, explored, replay
from tests.support.debuggee import write_script

FOUND_ON_PYTHON_3_11 = sorted((Path(__file__).parent / "tapes").glob("*.tape"))

TORN = """
    extends Node
    var n := 0
    func _ready():
        var thread := Thread.new()
        thread.start(add)
        add()
        thread.wait_to_finish()
        assert(n == 40, "lost")
    func add():
        for i in 20:
            n += 1
"""
HOPEFUL = """
    extends Node
    var is_done := false
    func _ready():
        var thread := Thread.new()
        thread.start(func(): is_done = true)
        {pause}
        assert(is_done, "too soon")
        thread.wait_to_finish()
"""
GAME = """
    extends Node
    var a := Mutex.new()
    var b := Mutex.new()
    var threads := [Thread.new(), Thread.new()]
    func _ready():
        threads[0].start({first})
        threads[1].start({second})
    func _process(_delta):
        pass
    func both(outer, inner):
        outer.lock()
        inner.lock()
        inner.unlock()
        outer.unlock()
    func keep(mutex):
        mutex.lock()
        OS.delay_msec(1)
"""


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text, name="main.gd": write_script(tmp_path / name, text)


def failing(file, *arguments, **options):
    result = explored(file, *arguments, **options)
    check_fails_as_taped(result.case.tape, replay(result.case.tape))
    return result


def test_a_torn_addition_is_cut_down_to_one_preemption_and_told(script):
    result = failing(script(TORN))
    assert len(result.case.tape.switches) == 1 < len(result.found.outcome.departures)
    assert result.text.split("\n")[2:] == [
        "* 1. main is preempted before it writes n",
        "       main.gd:11  n += 1",
        "  2. thread 2 (add) runs to its end",
        "       main.gd:10  for i in 20:",
        "  3. main fails an assert",
        "",
        "  (* The search chose who runs next.)",
        "",
        "Assertion failed: lost",
        "  in _ready, on main",
        '    main.gd:8  assert(n == 40, "lost")',
    ]


def test_shrinking_keeps_the_failure_that_was_found(script):
    both = TORN.replace('"lost")', '"lost")\n        assert(false, "always")')
    rig = Rig(Subject(script(both)))
    search = Search(rig)
    found = search.run()
    assert found.failure.headline.endswith("always")
    outcomes = Plan(0, search.budget, 100).outcomes(rig, range(100))
    lost = next(each for each in outcomes if each.failure.headline.endswith("lost"))
    case = make_case(rig, search, found._replace(outcome=lost, failure=lost.failure))
    assert (case.tape.end.failure, len(case.tape.switches)) == ("Assertion failed: lost", 1)


@pytest.mark.slow
def test_a_fault_after_a_long_start_that_needs_two_preemptions(script):
    source = """
        extends Node
        var stage := 0
        var seen := []
        func _ready():
            for i in 1500:
                stage = 0
            var thread := Thread.new()
            thread.start(look)
            for i in 3:
                stage += 1
            thread.wait_to_finish()
            assert(seen != [1, 2], "both were seen")
        func look():
            seen.append(stage)
            seen.append(stage)
    """
    assert failing(script(source)).case.failure.headline.endswith("both were seen")


@pytest.mark.parametrize(
    "pause", ["OS.delay_msec(50)", "for i in 3: await get_tree().process_frame"]
)
def test_a_short_pause_is_no_way_to_wait_for_a_thread(script, pause):
    result = failing(script(HOPEFUL.format(pause=pause)))
    assert "gets no turn for" in result.text


@pytest.mark.parametrize(
    "pause",
    ["OS.delay_msec(101)", "for i in 8: OS.delay_msec(20)", "while not is_done: pass"],
)
def test_a_generous_pause_or_a_spin_is_not_accused(script, pause):
    assert explored(script(HOPEFUL.format(pause=pause)), 30).found is None


@pytest.mark.parametrize(("extra", "fails"), [(0, True), (1, False)])
def test_an_edited_schedule_makes_no_thread_later_than_the_bound(script, extra, fails):
    pause = f"OS.delay_msec({MAX_LATENESS * 1000 // TICKS_PER_SECOND + extra})"
    rig = Rig(Subject(script(HOPEFUL.format(pause=pause))))
    waking_at_once = [Switch(1, statement, 1, 1) for statement in range(1, 8)]
    assert bool(rig.run(0, Retracing(waking_at_once), 1000).failure) == fails


def test_a_deadlock_is_found_while_frames_go_on(script):
    game = script(GAME.format(first="both.bind(a, b)", second="both.bind(b, a)"))
    result = failing(game, budget=20_000)
    assert result.search.cut_offs > 0, "the game never ends, and a real failure outranks that"
    assert result.case.failure.headline == "Deadlock: threads wait for each other."
    assert "waits for mutex a, locked at main.gd:11 by thread 2 (both)" in result.text
    assert result.case.tape.end.is_cut


@pytest.mark.parametrize("first", ["keep.bind(a)", "a.lock"])
def test_so_is_a_wait_for_a_mutex_whose_holder_ends_before_or_after(script, first):
    result = failing(script(GAME.format(first=first, second="both.bind(a, b)")))
    assert result.case.failure.headline == "Deadlock: a thread has ended with a mutex locked."
    assert result.found.number == 1


@pytest.mark.parametrize(
    ("body", "where"),
    [
        ("func _ready():\n\twhile true: pass", "main.gd:3  while true: pass"),
        ("func _process(_delta):\n\tpass", "main "),
        ("func _ready():\n\twhile true: OS.delay_msec(1)", "main.gd:3"),
        ("func _exit_tree():\n\twhile true: pass", "main.gd:3"),
    ],
)
def test_a_run_that_never_ends_is_cut_off(script, body, where):
    result = failing(script(f"extends Node\n{body}\n"), budget=2000)
    assert (result.kind, result.found.number, result.search.done) == ("endless", 1, MAX_CUT_OFFS)
    assert where in result.text and "--frames" in result.text and "--budget" in result.text
    assert result.case.tape.end.failure.startswith("Cut off")


def test_a_spin_that_only_some_schedules_cause_is_shrunk_too(script):
    source = TORN.replace('assert(n == 40, "lost")', "while n != 40: pass")
    result = failing(script(source), 10, budget=5000)
    assert (result.kind, len(result.case.tape.switches)) == ("endless", 1)
    assert 0 < result.search.cut_offs < result.search.done == 10


def test_with_frames_each_has_the_whole_budget(script):
    game = "extends Node\nvar n := 0\nfunc _process(_delta):\n\tn += 1\n\twhile n == 50: pass\n"
    assert explored(script(game), 2, frames=49, budget=100).found is None
    assert failing(script(game), 2, frames=50, budget=100).kind == "endless"


@pytest.mark.slow
def test_a_long_story_is_elided_but_keeps_its_preemption(script):
    rally = "for i in 12:\n            OS.delay_msec(200)\n"
    source = TORN.replace(
        "for i in 20:\n            n += 1\n", f"{rally}        n += 20\n        {rally}"
    )
    text = failing(script(source)).text
    assert text.count(" more switches") == 2 and len(text.split("\n")) < 45
    assert "is preempted before it writes n" in text


@pytest.mark.parametrize(
    ("rest", "is_cut", "exit_code"),
    [
        ("", False, 1),
        ("func _exit_tree():\n\tget_tree().quit(7)", False, 7),
        ("func _process(_delta):\n\tget_tree().quit(0)", True, 1),
        ("func _process(_delta):\n\tprint('on and on')", True, 1),
    ],
)
def test_a_tape_ends_in_failure_whatever_the_program_does_next(script, rest, is_cut, exit_code):
    result = failing(script(f"extends Node\nfunc _ready():\n\tvar a = []\n\ta[1] = 0\n{rest}\n"))
    end = result.case.tape.end
    assert (result.kind, end.is_cut, end.exit_code) == ("error", is_cut, exit_code)


def test_a_race_in_the_last_statement_replays(script):
    source = """
        extends Node
        var n := 0
        var thread := Thread.new()
        func _ready():
            thread.start(func(): n = 2)
            n = 1
    """
    assert explored(script(source), 5).found is None
    result = failing(script(source), races=True)
    assert result.kind == "race" and result.case.tape.setup.races


def test_a_script_sees_a_debugger_as_it_will_in_the_replay(script):
    source = "extends Node\nfunc _ready():\n\tassert(EngineDebugger.is_active())\n"
    assert explored(script(source), 2).found is None


def test_the_programs_text_stays_text(script):
    source = f'extends Node\nfunc _ready():\n\tassert(false, "\x1b[31m{"x" * 5000}")\n'
    text = explored(script(source)).text
    assert "\x1b" not in text and r"\x1b[31m" in text and len(text) < 1000


def test_a_script_that_is_mended_during_the_search_gets_no_tape(script):
    rig = Rig(Subject(script(TORN)))
    found = (search := Search(rig)).run()
    script(TORN.replace("n == 40", "true"))
    with pytest.raises(NotRepeatable):
        make_case(rig, search, found)


def test_an_interrupt_ends_the_search_and_spares_what_was_found(script):
    rig = Rig(Subject(script(TORN.replace("n == 40", "true"))))
    search = Search(rig)
    assert search.run(lambda done: done == 7 and rig.interrupt()) is None
    assert search.done == 7
    rig = Rig(Subject(script(TORN)))
    found = (search := Search(rig)).run()
    rig.interrupt()
    tape = make_case(rig, search, found).tape
    assert tape.switches == found.outcome.departures
    check_fails_as_taped(tape, replay(tape))


def test_workers_give_the_outcomes_that_this_process_does(script, tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")  # The user's folder is not imported.
    rig, plan, indices = Rig(Subject(script(TORN))), Plan(3, 10_000, 100), range(5, 25)
    expected = list(plan.outcomes(rig, indices))
    assert len({bool(each.failure) for each in expected}) == 2
    with monkeypatch.context() as patch:
        patch.setattr(rig, "run", None)
        assert list(workers.outcomes(rig, plan, indices, 2, pace=1.0)) == expected
    monkeypatch.setattr("sys.executable", str(tmp_path / "missing"))
    assert list(workers.outcomes(rig, plan, indices, 2, pace=0.02)) == expected


def test_the_benchmark_refuses_a_search_that_ends_early(script):
    assert schedules_per_second(script(TORN.replace("n == 40", "true")), runs=6) > 0
    with pytest.raises(ValueError, match="lost"):
        schedules_per_second(script(TORN))


def test_tapes_found_on_one_python_fail_alike_on_this_one():
    assert len(FOUND_ON_PYTHON_3_11) == 6
    for path in FOUND_ON_PYTHON_3_11:
        tape = files.read(path)
        check_fails_as_taped(tape, replay(tape))
