"""Waiting, stopping, re-entry and diagnostics."""

import io
import subprocess
import sys
import threading

import pytest

from scriptdbg_vm.hooks import Aborted, ThreadHooks, Wait
from scriptdbg_vm.runtime.callables import HostCallable
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import RefCounted
from scriptdbg_vm.runtime.waiting import Waiters
from tests.support.gdscript import run_source

HOST = NativeClass("Host", REF_COUNTED, RefCounted)
HOST.methods.add("static crash() -> int", lambda: {}["oops"])
HOST.methods.add("static reenter(f: Callable) -> Variant", lambda c, f: c.call(f), context=True)


class Sleeper(ThreadHooks):
    def __init__(self):
        super().__init__()
        self.asleep = threading.Event()

    def wait(self, wait):
        self.asleep.set()
        super().wait(wait)


def start_sleeper(machine, action):
    context, results = Context(machine, "sleeper"), []
    context.hooks = Sleeper()

    def run():
        try:
            results.append(action(context))
        except Aborted:
            results.append("aborted")

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    context.hooks.asleep.wait()
    return context, thread, results


def test_waking_reaches_every_waiter(tmp_path):
    machine, waiters, opened = Machine(tmp_path), Waiters(), threading.Event()
    sleepers = [
        start_sleeper(machine, lambda c: c.wait(Wait("semaphore"), opened.is_set, waiters))
        for _ in range(3)
    ]
    opened.set()
    waiters.wake()
    for _, thread, results in sleepers:
        thread.join()
        assert results == [True]


def test_a_wait_ends_at_its_deadline(tmp_path):
    machine = Machine(tmp_path)
    wait = Wait("delay", deadline=machine.chance.monotonic() + 0.001)
    assert machine.main.wait(wait, lambda: False) is False


def test_stop_ends_a_wait(tmp_path):
    context, thread, results = start_sleeper(
        Machine(tmp_path), lambda c: c.wait(Wait("semaphore"), lambda: False)
    )
    context.stop()
    thread.join()
    assert results == ["aborted"]


def test_stop_unwinds_a_loop(tmp_path):
    path = tmp_path / "a.gd"
    path.write_text("static func spin(f):\n\tf.call()\n\twhile true: pass")
    machine = Machine(path)
    spin = machine.loader.compile(path).main_class.method("spin")
    with pytest.raises(Aborted):
        machine.main.call(spin, [HostCallable("stop", Context.stop)])
    assert machine.main.frames == []


@pytest.mark.parametrize(
    "source",
    [
        "func test(): Host.reenter(test)",
        "signal s\nfunc test():\n\ts.connect(s.emit)\n\ts.emit()",
        "var p:\n\tget: return get('p')\nfunc test(): p",
        "func _to_string(): return '%s' % [[self]]\nfunc test(): str(self)",
        "func _init(): new()",
    ],
)
def test_endless_recursion_is_one_stack_overflow(source):
    outcome = run_source(source + "\nfunc test(): pass" * ("test" not in source), classes=[HOST])
    assert ["Stack overflow" in each.text for each in outcome.diagnostics] == [True]


def test_a_deep_stack_is_cut_short_on_stderr():
    lines = run_source("func test():\n\ttest()").stderr.splitlines()
    assert lines[0].startswith("SCRIPT ERROR: Stack overflow")
    assert lines[1].startswith("    at test (") and lines[1].endswith("main.gd:2)")
    assert lines[13] == "    ... 2032 more frames"
    assert len(lines) == 18


def test_a_bug_in_a_builtin_is_a_script_error():
    source = "func f() -> int:\n\treturn Host.crash()\nfunc test():\n\tprint(f())"
    outcome = run_source(source, classes=[HOST])
    assert outcome.output == ["0"]
    assert [(each.kind, each.line) for each in outcome.diagnostics] == [("script_error", 2)]
    assert "KeyError" in outcome.diagnostics[0].text


def test_output_survives_a_closed_or_narrow_stream(tmp_path):
    closed = io.StringIO()
    closed.close()
    Machine(tmp_path, stdout=closed).main.print("lost")
    narrow = io.TextIOWrapper(io.BytesIO(), "ascii")
    Machine(tmp_path, stdout=narrow).main.print("é")
    assert narrow.buffer.getvalue().strip() == rb"\xe9"


def test_a_broken_pipe_leaves_no_complaint(tmp_path):
    program = (
        "import pathlib, sys; from scriptdbg_vm.runtime.machine import Machine; sys.stdin.read();"
        "main = Machine(pathlib.Path('.')).main; main.print('a'); main.print('b')"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, **pipes) as process:
        process.stdout.close()
        process.stdin.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_an_object_dropped_by_another_thread_hears_of_it_on_main(tmp_path):
    path, stdout = tmp_path / "a.gd", io.StringIO()
    path.write_text("func _notification(what): print(what)")
    machine = Machine(path, stdout=stdout)
    holder = [machine.main.call(machine.loader.compile(path).main_class.method("new"))]
    thread = threading.Thread(target=holder.clear)
    thread.start()
    thread.join()
    assert (stdout.getvalue(), machine.main.trap) == ("", True)
    machine.main.collect()
    assert stdout.getvalue() == "1\n"
