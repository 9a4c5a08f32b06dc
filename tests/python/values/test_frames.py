"""Reading and writing the variables of real frames."""

import sys
import threading
import weakref

import pytest

from scriptdbg.core.errors import ScriptFailed
from scriptdbg.core.language import Scope
from scriptdbg.languages.python.frame_locals import prevent_write_back, read_locals, write_local
from scriptdbg.languages.python.scopes import variables


class Thing:
    pass


def here():
    return read_locals(sys._getframe(1))


def put(name, value):
    write_local(sys._getframe(1), name, value)


def names(scope):
    return [each.name for each in variables(sys._getframe(1), scope)]


def test_plain_cell_free_and_unbound_variables_are_read_and_written():
    free = 1

    def function(plain, shared):
        if not plain:
            unbound = None
        before = here()
        for name in "plain", "shared", "free", "unbound":
            put(name, name.upper())
        return before, (plain, (lambda: shared)(), free, unbound)

    before, after = function(2, 3)
    assert before == {"plain": 2, "shared": 3, "free": 1}
    assert after == ("PLAIN", "SHARED", "FREE", "UNBOUND")
    assert free == "FREE"
    with pytest.raises(ScriptFailed, match="has no variable missing"):
        put("missing", 1)


def test_module_and_class_frames():
    module = {"here": here, "put": put}
    exec("a = 1\nput('a', 2)\nb = here()['a']", module)
    assert module["b"] == 2

    class Body:
        a = 1
        put("a", 2)
        seen = names(Scope.LOCAL)

        def method(self):
            return super()

    assert (Body.a, Body.seen) == (2, ["a"])


def test_the_variable_of_a_comprehension():
    assert [(put("n", n * 10), n, here()["n"])[1:] for n in (1, 2)] == [(10, 10), (20, 20)]
    module = {"here": here, "n": "global"}
    exec("seen = [here()['n'] for n in (1, 2)]", module)
    assert (module["seen"], module["n"]) == ([1, 2], "global")


def test_suspended_finished_and_cleared_frames():
    def generate(n):
        yield n
        yield n

    generator = generate(1)
    next(generator)
    write_local(generator.gi_frame, "n", 2)
    assert next(generator) == 2
    frame = (lambda n: sys._getframe())(3)
    assert read_locals(frame) == {"n": 3}
    frame.clear()
    assert read_locals(frame) == {}


def test_reading_and_writing_keep_nothing_alive():
    thing = Thing()
    alive = weakref.ref(thing)
    assert here()["thing"] is thing
    del thing
    assert alive() is None
    thing = None
    put("thing", Thing())
    alive = weakref.ref(thing)
    del thing
    assert alive() is None


def test_reading_leaves_the_dict_from_locals_alone():
    mine = locals()
    later = 1
    assert here()["later"] == later
    assert "later" not in mine


@pytest.mark.parametrize("takes_snapshot", [False, True])
@pytest.mark.usefixtures("no_collection")
def test_a_parked_trace_function_undoes_no_other_threads_write(takes_snapshot):
    shared = "old"

    def traced(own):
        return shared, own

    def change():
        nonlocal shared
        shared = "new"

    def park(frame, event, argument):
        read_locals(frame)
        if takes_snapshot:  # As evaluated code may.
            assert frame.f_locals
        thread = threading.Thread(target=change)
        thread.start()
        thread.join()
        write_local(frame, "own", "set")
        prevent_write_back(frame)

    previous = sys.gettrace()
    sys.settrace(park)
    try:
        result = traced("given")
    finally:
        sys.settrace(previous)
    assert result == ("new", "set")


def test_frames_are_read_as_their_calls_end_on_another_thread(quick_switches):
    done, frames = threading.Event(), [None]

    def call(n):
        text = str(n)
        frames[0] = sys._getframe()
        return text

    def work():
        while not done.is_set():
            for n in range(100):
                call(n)

    call(0)
    thread = threading.Thread(target=work)
    thread.start()
    try:
        for _ in range(3000):
            found = read_locals(frames[0])
            assert found["text"] == str(found["n"])
    finally:
        done.set()
        thread.join()


def test_members_are_those_of_self_or_cls():
    class Counter:
        made = 0

        def __init__(self):
            self.n = 1

        @property
        def double(self):
            raise AssertionError("a getter ran")

        def method(self):
            return names(Scope.MEMBER), (lambda: self and names(Scope.MEMBER))()

        @classmethod
        def create(cls):
            return names(Scope.MEMBER)

    assert Counter().method() == (["n", "made", "double"],) * 2
    assert "made" in Counter.create()
    assert names(Scope.MEMBER) == []


def test_globals_leave_out_imports_and_definitions():
    module = {"names": names, "Scope": Scope}
    exec(
        "from __future__ import annotations\n"
        "import os\n"
        "from typing import Optional\n"
        "from time import sleep\n"
        "class Job: pass\n"
        "def work(): return names(Scope.GLOBAL)\n"
        "count, _lock, handler, kind = 1, None, work, Job\n"
        "seen = work(), names(Scope.LOCAL)\n",
        module,
    )
    assert module["seen"] == (["count", "_lock", "handler", "kind"],) * 2
