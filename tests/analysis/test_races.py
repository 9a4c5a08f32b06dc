"""`--races` on whole programs. Most run in this process, and none depends on a schedule."""

import io
import textwrap

import pytest

from scriptdbg.analysis.findings import Findings
from scriptdbg.captures.registry import Captures
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.hooks import DebugHooks
from scriptdbg_vm.engine.program import Options, Program
from tests.support.debuggee import scriptdbg, write_script

PRELUDE = """\
extends Node
class Box:
    signal rang
    var value := 0
    var items := [0, 0]
static var shared := 0
var x := 0
var velocity := Vector2.ZERO
var slots := [0, 0, 0]
var grid := [[0, 0], [0, 0]]
var table := {"a": 0, "b": 0}
var bytes := PackedByteArray([0, 0, 0, 0])
var box := Box.new()
var mutex := Mutex.new()
var gate := Semaphore.new()
var thread := Thread.new()
func both(first: Callable, second: Callable):
    var threads := [Thread.new(), Thread.new()]
    threads[0].start(first)
    threads[1].start(second)
    for each in threads:
        each.wait_to_finish()
"""


@pytest.fixture
def races(tmp_path):
    def run(script, threads=True, prints=None):
        file = write_script(tmp_path / "main.gd", PRELUDE + textwrap.dedent(script))
        debugger, output = Debugger(checks=Checks(races=True)), io.StringIO()
        debugger.may_start_threads = False
        hooks = DebugHooks(debugger, Captures(), file, on_ready=lambda: None)
        options = Options(file, hooks=hooks, threads=threads, stdout=output, stderr=output)
        code = Program(options).run()
        debugger.finish()
        assert (code, output.getvalue().splitlines()) == (0, prints or [])
        return list(debugger.feature(Findings).story())

    return run


def subjects(findings):
    return [each.subject for each in findings]


def pair(first, second):
    return f"func one():\n {first}\nfunc two():\n {second}\nfunc _ready():\n both(one, two)\n"


@pytest.mark.parametrize(
    ("first", "second", "subject"),
    [
        ("x += 1", "x += 1", "main.x"),
        ("shared = 1", "var y = shared", "main.shared"),
        ("box.value = 1", "box.get('value')", "Box.value"),
        ("velocity.y = 1", "var y = velocity.x", "main.velocity"),
        ("slots[2] = 1", "var y = slots[-1]", "slots[2]"),
        ("slots[0] = 1", "slots.append(1)", "slots"),
        ("slots.resize(4)", "var y = slots.size()", "slots"),
        ("slots[0] = 1", "var y = slots.has(1)", "slots"),
        ("slots[1] = 1", "for each in slots: pass", "slots[1]"),
        ("grid[1][0] += 1", "grid[1][0] += 1", "grid[1][0]"),
        ("grid[1][0] = 1", "var y = str(grid)", "grid[1]"),
        ("table.a = 1", "table['a'] = 2", 'table["a"]'),
        ("table.a = 1", "table['c'] = 2", "table"),
        ("table.erase('a')", "var y = 'b' in table", "table"),
        ("bytes.encode_u16(0, 1)", "bytes[1] = 2", "bytes[1]"),
        ("x = 1", "mutex.lock(); x = 2; mutex.unlock()", "main.x"),
        ("gate.post(); x = 1", "gate.wait(); x = 2", "main.x"),
        ("slots[2] = 1; slots[0] = 1", "var y = slots.slice(-3, 2)", "slots[0]"),
        ("bytes.resize(5)", "var y = bytes.slice(1, 2)", "bytes"),
        ("slots[1] = 1", "var y = slots == [0, 0, 0]", "slots"),
        ("slots.append(1)", "if slots != []: pass", "slots"),
        ("slots[0] = slots.slice(0, 1)[0]", "slots[2] = slots.slice(1).size()", None),
        ("slots[1] = 1", "var y = slots.slice(0, 3, 2)", None),
        ("slots[1] = 1", "var y = slots == []", None),
        ("table.a = 1", "var y = null; if table == {} or table == y: pass", None),
        ("slots[0] = 1", "slots[1] = slots.size()", None),
        ("grid[0][0] = 1", "grid[1].append(1)", None),
        ("table.a = 1", "table['b'] = table.keys().size()", None),
        ("table.a = 1", "var y = table.get('c', table.has('a'))", None),
        ("bytes.encode_u16(0, 1)", "bytes.encode_u16(2, 1)", None),
        ("var y = x + slots[0]", "var y = [x, str(slots)]", None),
        ("slots[0] = 1", "var y = []; y.append(slots)", None),
        ("mutex.lock(); x += 1; mutex.unlock()", "mutex.lock(); x += 1; mutex.unlock()", None),
        ("x = 1; gate.post()", "gate.wait(); x = 2", None),
    ],
)
def test_two_statements_race_or_not_whichever_comes_first(races, first, second, subject):
    expected = [subject] if subject else []
    assert subjects(races(pair(first, second))) == expected
    assert subjects(races(pair(first, second), threads=False)) == expected
    if "gate" not in first:
        assert subjects(races(pair(second, first), threads=False)) == expected


ORDERED = {
    "start and join": "x = 1; thread.start(bump); thread.wait_to_finish(); x += 1",
    "is_alive": "thread.start(bump)\n while thread.is_alive(): OS.delay_msec(1)\n x += 1\n"
    " thread.wait_to_finish()",
    "task": "x = 1; pool.wait_for_task_completion(pool.add_task(bump)); x += 1",
    "polled task": "var id = pool.add_task(bump)\n"
    " while not pool.is_task_completed(id): OS.delay_msec(1)\n x += 1",
    "group": "pool.wait_for_group_task_completion(pool.add_group_task(fill, 3)); slots.clear()",
    "group on one worker": "pool.add_group_task(bump.unbind(1), 3, 1)",
    "counted group": "var id = pool.add_group_task(fill, 3)\n"
    " while pool.get_group_processed_element_count(id) < 3: OS.delay_msec(1)\n slots.clear()",
    "try_wait": "pool.add_task(func(): bump(); gate.post())\n"
    " while not gate.try_wait(): OS.delay_msec(1)\n x += 1",
    "try_lock": "pool.add_task(func(): mutex.lock(); bump(); mutex.unlock())\n"
    " while not mutex.try_lock(): OS.delay_msec(1)\n x += 1; mutex.unlock()",
    "deferred callable": "pool.add_task(func(): bump(); bump.call_deferred())",
    "deferred method": "pool.add_task(func(): bump(); call_deferred('bump'))",
    "deferred set": "pool.add_task(func(): bump(); set_deferred('x', 2))",
    "thread-safe call": "pool.add_task(func(): bump(); call_thread_safe('bump'))",
    "deferred signal": "box.rang.connect(bump, CONNECT_DEFERRED)\n"
    " pool.add_task(func(): bump(); box.rang.emit())",
    "connection": "pool.add_task(ring); bump(); box.rang.connect(bump)",
    "await": "pool.add_task(ring); bump(); await box.rang; bump()",
    "finished coroutine": "var call = [0].map(later.unbind(1))[0]\n pool.add_task(ring)\n"
    " while box.rang.has_connections(): OS.delay_msec(1)\n await call; bump()",
    "queue_free": "var node = Node.new(); add_child(node); node.tree_exited.connect(bump)\n"
    " pool.add_task(func(): bump(); node.queue_free())",
    "quit": "tree_exiting.connect(bump); var tree = get_tree()\n"
    " thread.start(func(): bump(); tree.quit())\n"
    " tree_exited.connect(thread.wait_to_finish)",
    "static initialiser": "var read = func(): return load('res://lazy.gd').table[0]\n"
    " both(read, read)",
}
HELPERS = """
var pool := WorkerThreadPool
func bump(): x += 1
func fill(i): slots[i] = x
func later():
 await box.rang
 bump()
func ring():
 while not box.rang.has_connections(): OS.delay_msec(1)
 box.rang.emit()
func _ready():
"""


@pytest.mark.parametrize("edge", ORDERED)
def test_each_way_of_ordering_keeps_a_program_silent(races, tmp_path, edge):
    write_script(
        tmp_path / "lazy.gd", "static var table := [0]\nstatic func _static_init(): table[0] = 1"
    )
    assert races(f"{HELPERS} {ORDERED[edge]}\n") == []


@pytest.mark.parametrize(
    "start",
    [
        "pool.add_group_task(bump.unbind(1), 2)",
        "pool.add_task(bump); pool.add_task(bump)",
        "pool.add_task(func(): bump.call_deferred(); bump())",
        "pool.add_task(bump); await get_tree().process_frame; bump()",
    ],
)
def test_work_is_unordered_even_if_it_ran_in_turn(races, start):
    assert subjects(races(f"{HELPERS} {start}\n", threads=False)) == ["main.x"]


def test_threads_that_keep_replacing_their_reads_do_not_trip_each_other(races):
    """Each unlock begins a moment, whose reads push the last one's out of the shared histories."""
    script = """
        func read():
            var own := Mutex.new()
            var sum := 0
            for i in 4000:
                own.lock()
                sum += x + slots[0] + slots[0] + slots[0] + x + x
                own.unlock()
        func _ready():
            both(read, read)
            get_tree().quit()
    """
    assert races(script) == []


def test_tasks_that_ask_for_their_thread_may_share_that_workers_data(races):
    script = """
        func tally(i):
            mutex.lock()
            var mine: Array = table.get_or_add(OS.get_thread_caller_id(), [])
            mutex.unlock()
            mine.append(i)
        func _ready():
            WorkerThreadPool.add_group_task(tally, 40)
            both(slip, slip)
        func slip():
            x = OS.get_thread_caller_id()
    """
    assert subjects(races(script)) == subjects(races(script, threads=False)) == ["main.x"]


def test_a_report_has_both_threads_stacks_and_locks_and_comes_once(races):
    script = """
        var other := Mutex.new()
        func store(into, i):
            into[i] = 1
        func first():
            mutex.lock()
            for i in 3: store(slots, i)
            mutex.unlock()
        func second():
            other.lock()
            for i in 3: store(slots, i)
            other.unlock()
        func _ready():
            both(first, second)
    """
    (race,) = races(script, threads=False)
    assert race.text.splitlines() == [
        "Data race on slots[0], at main.gd:26.",
        "  Thread 1 (first) writes slots[0] in store at main.gd:26, holding mutex.",
        "    called from first at main.gd:29",
        "  Thread 1 (second) writes slots[0] in store at main.gd:26, holding mutex other.",
        "    called from second at main.gd:33",
        "  They hold different mutexes, so either can come first. Use the same one for both.",
    ]
    assert [party.holds[0].where.line for party in race.parties] == [28, 32]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("slots.append(1)", "slots[1] = 1", ["changes slots with append()", "writes slots[1]"]),
        (
            "slots[1] = 1",
            "slots.max()",
            ["writes an element of slots", "reads all of slots with max()"],
        ),
        ("var y = table.a", "table.c = 1", ["reads from table", "adds a key to table"]),
    ],
)
def test_a_report_says_what_each_does_to_a_container(races, first, second, words):
    (race,) = races(pair(first, second), threads=False)
    assert [party.does for party in race.parties] == words


def test_the_pairs_of_places_do_not_depend_on_who_came_first(races):
    first, second = "if x == 0:\n  x = 1\n gate.post()\n x = 2", "x = 0"
    assert len(races(pair(first, second), threads=False)) == 3
    assert len(races(pair(second, first), threads=False)) == 3


def test_a_comment_accepts_races_on_its_declaration_alone(races):
    script = """
        var beside := 0  # scriptdbg: allow-race
        var after := 0
        # scriptdbg: allow-race
        @export
        var below := [[0]]
        var quoted := "# scriptdbg: allow-race"
        static var counts: Dictionary  # Only for show. # scriptdbg: allow-race
        func touch(rows, row, local):
            beside += 1
            after += 1
            rows.append(0)
            row[0] = 1
            quoted = ""
            counts[counts.size()] = 1
            local[0] = 1
        func work():
            var local := [0]  # scriptdbg: allow-race
            return touch.bind(below, below[0], local)
        func _ready():
            var it = work()
            both(it, it)
    """
    assert subjects(races(script)) == ["main.after", "main.quoted"]


def test_it_keeps_no_object_alive_and_trusts_a_destructor(races):
    script = """
        class Loud:
            var value := 0
            func touch(by): value += by.size()
            func _notification(what):
                if what == NOTIFICATION_PREDELETE: print("gone ", value)
        func _ready():
            var loud = Loud.new()
            var keyed := {loud: 0}
            thread.start((func(it): it.touch(keyed); keyed[it] = 1).bind(loud))
            thread.wait_to_finish()
            keyed[loud] += 1
            keyed.clear()
            loud = null
            print("between")
            loud = Loud.new()
            WorkerThreadPool.add_task(loud.touch.bind([]))
            loud = null
    """
    assert races(script, threads=False, prints=["gone 1", "between", "gone 0"]) == []


RACY = """
    extends Node
    var score := 0
    var quiet := 0
    func work():
        score = 1  #@first
        quiet = 1
    func _ready():
        var thread := Thread.new()
        thread.start(work)
        OS.delay_msec(0)  #@started
        score = 2  #@second
        thread.wait_to_finish()
"""


def test_with_a_client_it_stops_and_evaluations_neither_race_nor_order(debug):
    client = debug(RACY, "--races")
    client.ask("set_mode", mode="run")
    client.run_to("started")
    assert client.evaluate("thread.wait_to_finish()") == "<null>"
    client.evaluate("work()")
    client.ask("continue")
    finding = client.expect("found").finding
    client.stop(reason="race", finding_id=finding["finding_id"])
    assert (client.label(), client.evaluate("score")) == ("second", "1")
    assert [(it["number"], it["does"], it.get("ended", False)) for it in finding["parties"]] == [
        (2, "writes main.score", True),
        (1, "writes main.score", False),
    ]
    assert client.finish() == 3


HOST = """
    import sys, threading
    from scriptdbg_vm import Mods

    handed = threading.Event()
    with Mods({"hand_over": handed.set, "take_over": handed.wait}) as mods:
        mod = mods.load(sys.argv[1])
        lock = threading.Lock()

        def call():
            with lock:
                mod.call("bump")

        threads = [threading.Thread(target=call) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        mod.call("through_the_host")
        mod.call("race")
"""
MOD = """
    extends Node
    var calls := 0
    var score := 0
    var thread := Thread.new()
    func bump():
        calls += 1
    func through_the_host():
        thread.start(func(): bump(); hand_over())
        take_over()
        bump()
        thread.wait_to_finish()
    func race():
        thread.start(func(): score = 1)
        score = 2
        thread.wait_to_finish()
"""


def test_a_mod_is_checked_and_the_hosts_own_locks_count(tmp_path):
    write_script(tmp_path / "mod" / "main.gd", MOD)
    done = scriptdbg("run", "--races", write_script(tmp_path / "host.py", HOST), tmp_path / "mod")
    assert (done.returncode, done.stderr.count("Data race")) == (3, 1), done.stderr
    assert "Data race on main.score" in done.stderr
