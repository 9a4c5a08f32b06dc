import pytest

from scriptdbg_editor.terminal.stalls import obstacle
from scriptdbg_protocol.structs import ThreadRow
from tests.support.fake_target import tid

KINDS = {
    "runs": {"state": "running"},
    "native": {"state": "native"},
    "queued": {"state": "native", "waiting_on": "a queue"},
    "frozen": {"state": "paused", "frozen": True},
}


@pytest.mark.parametrize(
    ("threads", "stepper", "mode", "said"),
    [
        ("queued runs", 1, "barrier", "the step waits for a queue"),
        (
            "native native",
            1,
            "barrier",
            "the step waits in native code, as does every other thread",
        ),
        ("native frozen", None, "barrier", "every thread waits, or is frozen (thread 2)"),
        # A sleep, an idle server, or a program that still moves.
        ("native", 1, "barrier", None),
        ("native runs", 1, "barrier", None),
        ("queued native", None, "barrier", None),
        ("runs frozen", None, "barrier", None),
        # The target tells of these.
        ("queued frozen", 1, "barrier", None),
        ("queued native", 1, "hold", None),
    ],
)
def test_what_is_worth_a_note(threads, stepper, mode, said):
    rows = [
        ThreadRow(tid=tid(number), number=number, name="t", is_main=number == 1, **KINDS[kind])
        for number, kind in enumerate(threads.split(), 1)
    ]
    found = obstacle(rows, stepper, mode)
    assert (found and found.partition(";")[0]) == said
