from dataclasses import replace

import pytest

from scriptdbg_editor.model import Model
from scriptdbg_protocol import events, structs
from tests.support.fake_target import HELLO, alert, enter, thread_info, tid


def after(*given):
    model = Model(HELLO)
    for event in (*map(thread_info, (1, 2, 3)), *given):
        model.apply(event)
    return model


def test_the_focus_follows_enter_and_exit():
    assert after().focus is None
    assert after(enter(2, 1)).focus.number == 2
    assert after(enter(2, 1), events.DebugExitThread(tid=tid(2))).stop is None
    assert after(enter(2, 1), events.DebugExitThread(tid=tid(2)), enter(3, 2)).stop.stop == 2


def test_alerts_are_kept_oldest_first():
    assert list(after(enter(1, 1), alert(3), alert(2)).alerts) == [3, 2]


@pytest.mark.parametrize(
    "event",
    [
        enter(3, 2),
        events.ThreadPaused(tid=tid(3), is_main=False),
        events.ThreadContinued(tid=tid(3)),
        events.ThreadExited(tid=tid(3)),
    ],
)
def test_an_alert_ends(event):
    assert list(after(alert(3), alert(2), event).alerts) == [2]


def test_an_ended_thread_keeps_its_number_for_late_output():
    model = after(events.ThreadExited(tid=tid(2)))
    assert (list(model.threads), model.number(tid(2))) == ([1, 3], 2)


def test_tids_on_one_os_thread_are_one_thread():
    model = after(replace(thread_info(2), tid=b"python"), replace(enter(2, 1), tid=b"python"))
    assert (list(model.threads), model.focus.number) == ([1, 2, 3], 2)


def test_breakpoints_come_change_and_go():
    pending = structs.Breakpoint(breakpoint_id=1, line=3, state="pending")
    placed = replace(pending, line=4, state="enabled")
    changes = [events.BreakpointChanged(breakpoint=each) for each in (pending, placed)]
    assert after(*changes).breakpoints == {1: placed}
    assert after(*changes, events.BreakpointRemoved(breakpoint_id=1)).breakpoints == {}


def test_the_exit_leaves_nothing_stopped():
    model = after(enter(1, 1), alert(2), events.Exited(code=3))
    assert (model.exit_code, model.stop, model.alerts, model.threads) == (3, None, {}, {})


def test_a_batch_is_applied_in_order_and_a_thread_gathers_its_languages():
    model = Model(HELLO)
    guest = replace(thread_info(2), tid=b"guest", language="python")
    for event in thread_info(2), thread_info(3), guest, thread_info(2), alert(3):
        model.apply(event)
    model.apply(events.ThreadsChanged(continued=(tid(2), tid(3), b"gone"), paused=(tid(2),)))
    assert [each.checked_in for each in model.threads.values()] == [True, False]
    assert (model.alerts, model.threads[2].languages) == ({}, ["gdscript", "python"])
