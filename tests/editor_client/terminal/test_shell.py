"""What a real target does only by chance, or only slowly."""

import json
from contextlib import asynccontextmanager

import trio
import trio.testing

from scriptdbg_editor.session import Session
from scriptdbg_editor.terminal.commands import TABLE, scene
from scriptdbg_editor.terminal.output import JsonOutput
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_protocol import events, replies
from tests.support.fake_target import alert, connected, enter, thread_info, tid

NO_STACK = replies.StackDump(tid=tid(1), frames=())


@asynccontextmanager
async def stopped_shell(behave):
    """Gives a shell that has been told of stop 1, and the list of what it shows from then on."""

    async def begin(peer):
        await peer.send(thread_info(1), thread_info(2), enter(1, 1))
        await peer.expect("get_threads", replies.Threads(threads=()))
        await peer.expect("get_stack_dump", NO_STACK)
        await behave(peer)
        await trio.sleep_forever()

    shown, output = [], JsonOutput()
    output.write = lambda text: shown.extend(map(json.loads, text.splitlines()))
    async with connected(begin) as client, (session := Session(client)).following():
        shell = Shell(session, TABLE, output)
        await shell.tell_news()
        shown.clear()
        yield shell, shown


async def test_a_scene_request_that_main_never_serves_times_out(monkeypatch):
    monkeypatch.setattr(scene, "MAIN_TIMEOUT", 0.01)
    async with stopped_shell(lambda peer: peer.receive()) as (shell, shown):
        await shell.execute("scene")
    assert shown[0]["code"] == "timeout"
    assert "main has been busy" in shown[0]["message"]


async def test_another_kind_of_stop_ends_a_count_and_alerts_follow_it():
    async def behave(peer):
        assert (await peer.expect("next", replies.Ok())).fields["stop"] == 1
        await peer.send(events.DebugExitThread(tid=tid(1)), enter(2, 2), alert(1))
        await peer.expect("get_stack_dump", NO_STACK)

    async with stopped_shell(behave) as (shell, shown):
        await shell.execute("next 5")
        await shell.tell_news()
    assert [(each["type"], each["thread"]) for each in shown] == [("stop", 2), ("alert", 1)]


async def test_ctrl_c_just_after_continue_waits_for_a_new_stop():
    async def behave(peer):
        request = await peer.receive()
        shell.interrupt_command()
        await trio.testing.wait_all_tasks_blocked()
        await peer.answer(request, replies.Ok())
        await peer.send(events.DebugExitThread(tid=tid(1)))
        await peer.expect("break", replies.Ok())
        await peer.send(enter(1, 2, "pause"))
        await peer.expect("get_stack_dump", NO_STACK)

    async with stopped_shell(behave) as (shell, shown):
        await shell.execute("continue")
    assert [each["reason"] for each in shown] == ["pause"]
