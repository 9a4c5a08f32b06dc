"""Deadlines, which the I/O thread runs for everyone."""

from scriptdbg.core.debugger import Debugger


def test_a_fault_in_one_is_told_and_the_others_still_run():
    debugger, told, ran = Debugger(), [], []
    debugger.listener.announce = told.append
    with debugger.lock:
        debugger.timers.start("faulty", -2, lambda: 1 / 0)
        debugger.timers.start("sound", -1, lambda: ran.append("sound"))
    assert debugger.run_timers() is None
    assert ran == ["sound"]
    assert ["ZeroDivisionError" in each.text for each in told] == [True]


def test_what_is_asked_for_twice_runs_once():
    debugger, ran = Debugger(), [1, 2]
    debugger.timers.soon(ran.pop)
    debugger.timers.soon(ran.pop)
    debugger.run_timers()
    assert ran == [1]
