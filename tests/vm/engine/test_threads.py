import threading

import pytest

from scriptdbg_vm.compiler.snippets import compile_snippet
from scriptdbg_vm.hooks import Aborted, ThreadHooks
from scriptdbg_vm.runtime.aside import Aside, AsideFailed
from scriptdbg_vm.runtime.context import Context
from tests.support.programs import Journal, run_program


def evaluate(context, text, *, shares_locks=False):
    """Runs `text` in the context's top frame, as a debugger would from inside a wait."""
    frame = context.frames[-1]
    aside = Aside(context, ThreadHooks(), shares_locks=shares_locks)
    return compile_snippet(context.machine, text, frame).run(aside, frame)


HELD_UP = """
    var mutex := Mutex.new()
    var holding := Semaphore.new()
    var gate := Semaphore.new()
    var thread := Thread.new()
    func hold():
        mutex.lock()
        holding.post()
        gate.wait()
        mutex.unlock()
    func on_mutex():
        thread.start(hold); holding.wait(); mutex.lock()
    func on_thread():
        thread.start(hold); thread.wait_to_finish()
    func on_task():
        var id := WorkerThreadPool.add_task(hold)
        holding.wait()
        WorkerThreadPool.wait_for_task_completion(id)
"""


@pytest.mark.parametrize(
    ("call", "kind", "holder"),
    [("on_mutex", "mutex", "hold"), ("on_thread", "join", "hold"), ("on_task", "join", "pool 1")],
)
def test_a_wait_names_its_holder_and_can_run_an_aside(tmp_path, call, kind, holder):
    seen = []

    def on_wait(context, wait):
        if context.is_main and wait.kind == kind and not seen:
            seen.extend(each.name for each in wait.holders())
            evaluate(context, "gate.post()")

    finished = run_program(tmp_path, HELD_UP, call=call, hooks=Journal(on_wait))
    assert (seen, finished.code, finished.errors) == ([holder], 0, "")


def test_an_uncontended_lock_calls_no_hook(tmp_path):
    waits = []
    script = "func go():\n var m := Mutex.new(); m.lock(); m.lock(); m.unlock(); m.unlock()"
    run_program(tmp_path, script, call="go", hooks=Journal(lambda _, wait: waits.append(wait)))
    assert waits == []


def test_a_failed_aside_gives_back_only_the_locks_that_it_took(tmp_path):
    script = """
        var mine := Mutex.new()
        var other := Mutex.new()
        var gate := Semaphore.new()
        func grab(empty):
            mine.lock(); other.lock(); gate.post()
            return empty[0]
        func go():
            mine.lock()
            gate.wait()
            var thread := Thread.new()
            thread.start(func(): print([mine.try_lock(), other.try_lock()]))
            thread.wait_to_finish()
    """

    def on_wait(context, wait):
        if wait.kind == "semaphore":
            with pytest.raises(AsideFailed):
                evaluate(context, "grab([])", shares_locks=True)

    finished = run_program(tmp_path, script, call="go", hooks=Journal(on_wait))
    assert finished.output == ["[false, true]"]


def test_threads_are_registered_in_start_order(tmp_path):
    journal = Journal()
    names = [f"work_{n}" for n in range(20)]
    script = f"func go():\n for f in [{', '.join(names)}]: Thread.new().start(f)\n"
    script += "".join(f"func {name}(): pass\n" for name in names)
    run_program(tmp_path, script, call="go", hooks=journal)
    started = [event.split()[1] for event in journal.events if event.startswith("started")]
    assert started == ["main", *names]


def test_an_aborted_thread_releases_its_joiner(tmp_path):
    def on_wait(context, wait):
        if not context.is_main:
            raise Aborted

    finished = run_program(tmp_path, HELD_UP, call="on_thread", hooks=Journal(on_wait))
    assert (finished.code, finished.errors) == (0, "")


def test_the_program_waits_for_work_but_not_for_idle_workers(tmp_path):
    script = """
        func go():
            WorkerThreadPool.add_task(func():
                while Engine.get_process_frames() < 2: OS.delay_msec(1)
                (func(): print("handed back")).call_deferred()
            )
    """
    finished = run_program(tmp_path, script, call="go")
    assert (finished.output, finished.errors) == (["handed back"], "")


def test_leftover_threads_are_warned_of_and_stopped(tmp_path):
    script = """
        func spin(): while true: pass
        func sleep(): OS.delay_msec(3_600_000)
        func go():
            Thread.new().start(spin)
            WorkerThreadPool.add_task(sleep)
    """
    journal = Journal()
    before = set(threading.enumerate())
    finished = run_program(tmp_path, script, call="go", frames=1, hooks=journal)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert finished.code == 0
    assert 'Thread "spin" had not finished' in finished.errors
    assert 'sleep" had not finished' in finished.errors
    assert {"ended spin", "ended pool 1"} <= set(journal.events)


@pytest.mark.parametrize("base", ["Node", "SceneTree"])
def test_a_leftover_thread_never_sees_its_object_freed(tmp_path, base):
    script = f"""
        extends {base}
        var counts := [0]
        var slow := Slow.new()
        class Slow:
            func _notification(_what): OS.delay_msec(20)
        func _init(): Thread.new().start(spin)
        func spin(): while true: counts[0] += 1
    """
    finished = run_program(tmp_path, script, frames=1)
    assert finished.code == 0
    assert len(finished.errors.splitlines()) == 1
    assert 'Thread "spin" had not finished' in finished.errors


def test_the_teardown_spares_the_object_of_a_job_that_has_yet_to_enter_it(tmp_path, monkeypatch):
    script = """
        static var thread := Thread.new()
        static func join(): thread.wait_to_finish()
        class Joiner extends Node:
            func _exit_tree(): preload("main.gd").join()
        func work(): print("worked")
        func go():
            Engine.get_main_loop().root.add_child(Joiner.new())
            thread.start(work)
    """
    tearing_down, call = threading.Event(), Context.call

    def call_late(context, *args):
        if not context.is_main:
            tearing_down.wait()
        return call(context, *args)

    monkeypatch.setattr(Context, "call", call_late)
    journal = Journal(lambda _, wait: wait.kind == "join" and tearing_down.set())
    finished = run_program(tmp_path, script, call="go", frames=1, hooks=journal)
    assert (finished.output, finished.code, finished.errors) == (["worked"], 0, "")


def test_without_threads_work_runs_in_place(tmp_path, monkeypatch):
    script = """
        func go():
            var thread := Thread.new()
            thread.start(func(): print("thread"); return 5)
            prints(thread.is_alive(), thread.is_started(), thread.wait_to_finish())
            var id := WorkerThreadPool.add_group_task(func(i): outer(i), 2)
            print("added")
            WorkerThreadPool.wait_for_group_task_completion(id)
        func outer(i):
            WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(func(): print(i)))
    """
    monkeypatch.delattr(threading.Thread, "start")
    finished = run_program(tmp_path, script, call="go", threads=False)
    assert finished.output == ["thread", "false true 5", "0", "1", "added"]
    assert (finished.code, finished.errors) == (0, "")


@pytest.mark.parametrize("call", ["on_thread", "on_task"])
def test_without_threads_an_endless_wait_is_a_deadlock(tmp_path, call):
    journal = Journal()
    finished = run_program(tmp_path, HELD_UP, call=call, threads=False, hooks=journal)
    assert finished.code == 3
    assert "semaphore wait" in finished.errors
    assert "main.gd:9" in finished.errors
    assert journal.events[-2:] == ["ending", "ended main"]


def test_without_threads_endless_nesting_is_an_error(tmp_path):
    script = "func go(): Thread.new().start(go)"
    assert "can nest only" in run_program(tmp_path, script, call="go", threads=False).errors
