"""Hangs in real GDScript programs and mods."""

import subprocess

import pytest
from click.testing import CliRunner

from scriptdbg.cli.run import run as run_command
from scriptdbg_protocol.targets import read_records
from tests.support.debuggee import SCRIPTDBG, labelled_lines, scriptdbg, write_script
from tests.support.wire import until

CROSSED = """
    extends Node
    static var gate := Mutex.new()
    var rooms := {"hall": [null, Room.new()]}
    var has_one := Semaphore.new()
    var go := Semaphore.new()
    class Room:
        var door := Mutex.new()

    func _ready():
        var door = rooms.hall[1].door
        var threads := [Thread.new(), Thread.new()]
        threads[0].start(cross.bind(gate, door))
        threads[1].start(cross.bind(door, gate))
        has_one.wait()
        has_one.wait()
        go.post(2)
        OS.read_string_from_stdin()
        print("joining")
        threads[0].wait_to_finish()

    func cross(first, second):
        first.lock()  #@first
        has_one.post()
        go.wait()
        second.lock()  #@second
"""
DOOR = 'rooms["hall"][1].door'


def run(tmp_path, source, *options):
    script = write_script(tmp_path / "main.gd", source)
    result = scriptdbg("run", *options, script)
    result.told = result.stderr.split("scriptdbg: ")[1:]
    result.at = {label: f"main.gd:{line}" for label, line in labelled_lines(script).items()}
    return result


def test_workers_are_reported_at_once_and_the_program_ends_when_main_joins_them(launch):
    debuggee = launch(CROSSED, wait=False)
    until(lambda: "Deadlock" in debuggee.stderr)
    first, second = (f"main.gd:{debuggee.lines[each]}" for each in ("first", "second"))
    assert debuggee.process.poll() is None
    debuggee.type()
    assert (debuggee.wait(), debuggee.stdout) == (3, "joining\n")
    assert debuggee.stderr.splitlines() == [
        f"scriptdbg: Deadlock: threads 2 and 3 wait for each other, over {DOOR} and gate.",
        f"  Thread 2 (cross) waits at {second} for mutex {DOOR}, "
        f"which thread 3 (cross) took at {first}.",
        f"  Thread 3 (cross) waits at {second} for mutex gate, "
        f"which thread 2 (cross) took at {first}.",
        "scriptdbg: The program can never go on, so it ends with exit code 3.",
    ]
    assert not list(debuggee.script.parent.parent.glob("targets/*.json"))


def test_a_client_gets_one_stop_can_pause_again_and_ends_the_program_by_leaving(debug):
    client = debug(CROSSED)
    stop = client.do("start")
    (found,) = client.heard("found")
    assert stop.matches(None, {"reason": "deadlock", "finding_id": found.finding["finding_id"]})
    assert client.label() == "second"
    rows = {each["tid"]: each for each in client.ask("get_locks").threads}
    two, three = rows[client.tid(2)], rows[client.tid(3)]
    assert (two["waiting_on"], two["waiting_for"]) == (f"mutex {DOOR}", [three["tid"]])
    assert three["holds"][0]["lock"] == DOOR
    assert three["holds"][0]["where"]["line"] == client.debuggee.lines["first"]
    client.wait_for_waits({2: f"mutex {DOOR}, held by thread 3"})
    client.ask("continue")
    client.debuggee.type()
    client.expect("stuck")
    assert client.do("break").reason == "pause"
    assert (len(client.heard("debug_enter_thread")), client.debuggee.stderr) == (2, "")
    client.close()
    assert client.debuggee.wait() == 3
    assert client.debuggee.stderr.startswith("scriptdbg: Deadlock: threads 2 and 3")


def test_an_evaluation_can_wait_in_vain_and_can_set_a_stalled_program_going(debug):
    client = debug("""
        extends Node
        func _ready():
            var done := Semaphore.new()
            var guard := Mutex.new()
            guard.lock()
            WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(func(): pass))
            done.wait()  #@wait
    """)
    assert client.do("start").reason == "deadlock"
    (found,) = client.heard("found")
    assert (found.finding["kind"], found.finding["subject"]) == ("stall", "semaphore done")
    assert client.refusal("evaluate", frame=0, expression="done.wait()", timeout=0.05)
    client.evaluate("guard.unlock()")
    assert not any(each.get("holds") for each in client.ask("get_locks").threads)
    client.evaluate("done.post()")
    assert client.finish() == 0
    assert len(client.heard("found")) == 1


def test_a_main_with_empty_frames_is_stalled_only_once_its_last_timer_has_run(tmp_path):
    result = run(
        tmp_path,
        """
        extends Node
        var jobs := Semaphore.new()
        var worker := Thread.new()
        func _ready():
            worker.start(work)
            await get_tree().create_timer(0.5).timeout
            jobs.post()
        func work():
            jobs.wait()
            jobs.post.call_deferred()
            jobs.wait()
            print("woken twice")
            jobs.wait()  #@last
        """,
    )
    assert (result.returncode, result.stdout) == (3, "woken twice\n")
    assert result.told[0].splitlines()[1:] == [
        f"  Thread 2 (work) waits at {result.at['last']} for semaphore jobs.",
        "  Main has nothing left to run: no node processes, and no timer or call is pending.",
    ]


LATE_CHECK_IN = """
    import time
    from scriptdbg.core.thread import DebugThread
    wait = DebugThread.wait
    def wait_late(thread, what):
        time.sleep(0.3 if any(what.holders()) else 0)
        wait(thread, what)
    DebugThread.wait = wait_late
"""


@pytest.mark.parametrize("is_late", [False, True])
def test_a_step_into_a_deadlock_ends_there_and_an_evaluation_can_undo_it(debug, is_late, plant):
    if is_late:  # The patrol sees the wait long before its thread has checked in.
        plant(LATE_CHECK_IN)
    client = debug("""
        extends Node
        var guard := Mutex.new()
        func _ready():
            var worker := Thread.new()
            guard.lock()
            worker.start(func(): guard.lock(); guard.unlock())
            worker.wait_to_finish()  #@join
    """)
    client.ask("set_mode", mode="run")
    client.run_to("join")
    client.wait_for_waits({2: "mutex guard, held by thread 1"})
    assert client.do("next").matches(None, {"reason": "deadlock", "is_main": True})
    client.evaluate("guard.unlock()")
    assert (client.finish(), len(client.heard("found"))) == (0, 1)


@pytest.mark.parametrize("options", [(), ("--no-threads",)])
def test_an_error_that_leaves_a_mutex_locked(tmp_path, options):
    source = """
        extends Node
        func _ready():
            var guard := Mutex.new()
            var thread := Thread.new()
            thread.start(fail.bind(guard))
            thread.wait_to_finish()
            guard.lock()  #@wanted

        func fail(it):
            it.lock()  #@taken
            print({}.missing)  #@error
            it.unlock()
    """
    result = run(tmp_path, source, *options)
    *_, told, farewell = result.told
    assert (result.returncode, "exit code 3" in farewell) == (3, True)
    assert "ended without releasing mutex guard." in told.splitlines()[0]
    assert f"It took the lock at {result.at['taken']}." in told
    assert f"A script error ended fail at {result.at['error']}" in told
    assert f"Thread 1 (main) waits at {result.at['wanted']}" in told


def test_without_threads_a_wait_for_the_starter_is_a_deadlock_and_nothing_more(tmp_path):
    source = """
        extends Node
        var a := Mutex.new()
        var b := Mutex.new()
        func _ready():
            a.lock()  #@taken
            Thread.new().start(work)

        func work():
            b.lock()
            a.lock()  #@wanted
    """
    result = run(tmp_path, source, "--no-threads", "--no-listen", "--dump-after=9")
    assert (result.returncode, len(result.told)) == (3, 2)
    assert result.told[0].splitlines()[:2] == [
        'Deadlock: thread "work" waits for mutex a, and nothing else can run.',
        f'  Thread "work" waits at {result.at["wanted"]} for mutex a, '
        f"which thread 1 (main) took at {result.at['taken']}.",
    ]


def test_a_task_queued_behind_workers_that_want_its_waiters_mutex_is_a_cycle(launch):
    source = """
        extends Node
        var guard := Mutex.new()
        func _ready():
            var thread := Thread.new()
            thread.start(flood)
            OS.read_string_from_stdin()
            get_tree().quit()

        func flood():
            guard.lock()
            for worker in maxi(8, OS.get_processor_count()):
                WorkerThreadPool.add_task(func(): guard.lock())
            WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(late))

        func late():
            pass
    """
    debuggee = launch(source, wait=False)
    until(lambda: "The pool has a task queued and no worker free: late." in debuggee.stderr)
    debuggee.type()
    assert debuggee.wait() == 0
    assert debuggee.stderr.startswith("scriptdbg: Deadlock: threads 2, 3, 4, 5, 6 and ")
    assert debuggee.stderr.count("scriptdbg: ") == 1


def test_a_busy_and_correct_program_is_only_warned_of_its_one_bad_order(tmp_path):
    source = """
        extends Node
        var locks := [Mutex.new(), Mutex.new(), Mutex.new()]
        var ping := Semaphore.new()
        var pong := Semaphore.new()

        func _ready():
            for round in 20:
                var thread := Thread.new()
                thread.start(answer)
                var task := WorkerThreadPool.add_group_task(nest.bind(0, 1).unbind(1), 6)
                ping.post()
                pong.wait()
                WorkerThreadPool.wait_for_group_task_completion(task)
                thread.wait_to_finish()
            nest(0, 2)
            Thread.new().start(stay)
            pong.wait()
            get_tree().quit(5)

        func answer():
            ping.wait()
            locks[1].lock()
            if locks[0].try_lock():
                locks[0].unlock()
            locks[1].unlock()
            pong.post()

        func stay():
            nest(2, 0)
            locks[1].lock()
            pong.post()
            ping.wait()

        func nest(outer, inner):
            locks[outer].lock()
            locks[inner].lock()
            locks[outer].lock()
            locks[outer].unlock()
            locks[inner].unlock()
            locks[outer].unlock()
    """
    result = run(tmp_path, source)
    assert result.returncode == 5
    assert [each.splitlines()[0] for each in result.told] == [
        "Lock order: locks[0] and locks[2] are taken in opposite orders, which can deadlock."
    ]


def test_a_long_wait_is_dumped_with_no_socket(tmp_path):
    script = write_script(
        tmp_path / "main.gd",
        """
        extends Node
        var line := Mutex.new()
        func _ready():
            WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(listen))

        func listen():
            line.lock()
            OS.read_string_from_stdin()
            line.unlock()
        """,
    )
    errors = tmp_path / "errors"
    with (
        errors.open("w") as stderr,
        start(script, stderr, "--no-listen", "--dump-after=0.05") as it,
    ):
        until(lambda: "at listen" in errors.read_text())
        assert not read_records()
    assert it.returncode == 0
    assert errors.read_text().count("Long wait: thread 1 (main) has waited") == 1


def start(script, stderr, *options):
    command = [*SCRIPTDBG, "run", *options, str(script)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=stderr)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--dump-after=nan main.gd", "needs a number of seconds"),
        ("--dump-after=inf main.gd", "needs a number of seconds"),
        ("--dump-after=0 main.gd", "not in the range"),
        ("--dump-after=1 --no-listen main.py", "with no debugger"),
        ("--dump-after=1 --no-track-locks main.py", "hides waits"),
    ],
)
def test_bad_usage(tmp_path, monkeypatch, words, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / words.split()[-1]).touch()
    result = CliRunner().invoke(run_command, words.split())
    assert (result.exit_code, complaint in result.output) == (2, True)


def test_a_cycle_through_a_host_and_its_mod(launch_python):
    host = """
        import os, threading
        from scriptdbg_vm import Mods

        world = threading.RLock()
        has_mutex = threading.Event()

        def touch_world():
            has_mutex.set()
            with world:  #@wanted
                pass

        mods = Mods({"touch_world": touch_world})
        mod = mods.load(os.path.join(os.path.dirname(__file__), "mod"))
        print("buffered")
        with world:
            mod.call("start")
            has_mutex.wait()
            mod.call("read")
    """
    mod = """
        extends Node
        var guard := Mutex.new()
        var thread := Thread.new()
        func start():
            thread.start(work)
        func work():
            guard.lock()
            touch_world()
        func read():
            guard.lock()
    """
    debuggee = launch_python(host, files={"mod/main.gd": mod})
    client = debuggee.attach()
    assert client.do("start").reason == "deadlock"
    client.close()
    assert (debuggee.wait(), debuggee.stdout) == (3, "buffered\n")
    assert "for mutex guard, which thread 2 (work) took at main.gd:7" in debuggee.stderr
    assert f"main.py:{debuggee.lines['wanted']} for " in debuggee.stderr
    assert "over guard and world." in debuggee.stderr
