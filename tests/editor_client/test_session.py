from scriptdbg_editor import session as session_module
from scriptdbg_editor.session import Session
from scriptdbg_protocol import replies, structs
from tests.support.fake_target import connected, enter, thread_info, tid


def threads(state):
    row = structs.ThreadRow(tid=tid(2), number=2, name="work", is_main=False, state=state)
    return replies.Threads(threads=(row,))


def stopped_target(states):
    """Thread 2 is in the next of `states` each time it is asked about, and stays in the last."""

    async def behave(peer):
        await peer.send(thread_info(1), thread_info(2), enter(1, 1))
        while True:
            await peer.expect("get_threads", threads(states[0]))
            states[:] = states[1:] or states

    return connected(behave)


async def test_it_begins_with_the_state_that_the_target_was_in():
    async with stopped_target(["paused"]) as client, (session := Session(client)).following():
        assert (list(session.model.threads), session.model.focus.number) == ([1, 2], 1)


async def test_settling_waits_for_running_threads():
    async with stopped_target(["running"] * 3 + ["blocked"]) as client:
        async with (session := Session(client)).following():
            (row,) = await session.settled_threads()
        assert row.state == "blocked"


async def test_settling_gives_up_on_a_thread_that_never_checks_in(monkeypatch):
    monkeypatch.setattr(session_module, "CHECK_IN_SECONDS", 0.05)
    async with stopped_target(["running"]) as client, (session := Session(client)).following():
        (row,) = await session.settled_threads()
    assert row.state == "running"


async def test_a_lost_connection_ends_every_wait():
    async with connected(lambda peer: peer.receive()) as client:
        async with (session := Session(client)).following():
            await session.until(lambda: False)
        assert session.lost == "the target closed the connection"
