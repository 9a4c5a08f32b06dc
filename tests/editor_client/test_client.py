import os
import socket
import sys
from contextlib import ExitStack

import pytest
import trio

from scriptdbg_editor import (
    ConnectError,
    ConnectionLost,
    LaunchError,
    RequestError,
    Unauthorized,
    attach,
    connect,
    launch,
)
from scriptdbg_editor.connection import event_stream
from scriptdbg_protocol import events, replies, requests, structs
from scriptdbg_protocol.captures import capture_frame
from scriptdbg_protocol.console import RunCommand
from scriptdbg_protocol.frames import Channel, Frame
from scriptdbg_protocol.targets import TOKEN_VARIABLE, TargetRecord, published
from tests.support.fake_target import HELLO, connected, listening, thread_info, tid


def output(*texts):
    entries = (structs.OutputEntry(tid=tid(1), kind="print", text=text, frame=0) for text in texts)
    return events.Output(entries=tuple(entries), dropped=0)


async def test_replies_find_their_requests_in_any_order():
    async def behave(peer):
        first, second = await peer.receive(), await peer.receive()
        for request in (second, first):
            await peer.answer(request, replies.Source(path="", text=request.fields["path"]))

    texts = {}

    async def fetch(path):
        texts[path] = (await client.request(requests.GetSource(path=path))).text

    async with connected(behave) as client, trio.open_nursery() as nursery:
        nursery.start_soon(fetch, "a")
        nursery.start_soon(fetch, "b")
    assert texts == {"a": "a", "b": "b"}


async def test_an_error_reply_leaves_the_connection_good():
    async def behave(peer):
        await peer.expect("next", replies.Error(code="not_stopped", message="it is running"))
        await peer.expect("break", replies.Ok())

    async with connected(behave) as client:
        with pytest.raises(RequestError, match="it is running") as raised:
            await client.request(requests.Next())
        assert raised.value.code == "not_stopped"
        assert await client.request(requests.Break()) == replies.Ok()


async def test_variables_gathers_every_part_of_its_answer():
    parts = [
        replies.StackFrameVar(tid=tid(1), scope="local", name=name, type="int", value="1")
        for name in "ab"
    ]

    async def behave(peer):
        await peer.expect(
            "get_stack_frame_vars", replies.StackFrameVars(tid=tid(1), count=2), *parts
        )

    async with connected(behave) as client:
        head, variables = await client.variables(requests.GetStackFrameVars(frame=0))
    assert (head.count, variables) == (2, parts)


async def test_an_unread_flood_drops_only_output_and_stalls_no_reply(monkeypatch):
    monkeypatch.setattr(event_stream, "FLOOD_LIMIT", 2)

    async def behave(peer):
        request = await peer.receive()
        await peer.send(*(output(str(n)) for n in range(500)), events.Exited(code=0))
        await peer.answer(request, replies.Ok())

    async with connected(behave) as client:
        await client.request(requests.Start())
        assert [event async for event in client.events] == [
            output("0"),
            output("1"),
            events.Output(entries=(), dropped=498),
            events.Exited(code=0),
        ]


async def test_only_the_newest_unread_draw_list_is_kept():
    lists = [
        events.ViewportDrawn(frame=n, width=1, height=1, background=0, commands=[]) for n in (1, 2)
    ]

    async def behave(peer):
        for _ in range(2):
            request = await peer.receive()
            await peer.send(lists[0], output("between"), lists[1])
            await peer.answer(request, replies.Ok())

    async with connected(behave) as client:
        for _ in range(2):
            await client.request(requests.Start())
            assert [*iter(client.events.take_nowait, None)] == [output("between"), lists[1]]


async def test_unknown_events_are_ignored_and_captures_are_not():
    async def behave(peer):
        request = await peer.receive()
        assert (request.channel, request.name) == (Channel.MAIN, "game:ping")
        await peer.send(Frame(Channel.OTHER, "from_the_future", {}))
        await peer.send(capture_frame("game:pong", request.fields["data"]))
        await peer.answer(request, replies.Ok())

    async with connected(behave) as client:
        await client.send_capture("game:ping", [1, "a"])
        assert client.events.take_nowait() == capture_frame("game:pong", [1, "a"])
        assert client.events.take_nowait() is None


@pytest.mark.parametrize(
    "asked",
    [requests.Evaluate(frame=0, expression="spin()"), RunCommand(line="wipe")],
    ids=lambda each: each.NAME,
)
async def test_cancelling_an_evaluation_or_a_command_tells_the_target(asked):
    told = trio.Event()

    async def behave(peer):
        evaluation = await peer.receive()
        scope.cancel()
        assert (await peer.receive()).fields == {"request": evaluation.fields["id"]}
        told.set()

    async with connected(behave) as client:
        with trio.CancelScope() as scope:
            await client.request(asked)
        await client.send_capture("game:next", [], discardable=True)
        await told.wait()


async def test_a_request_too_large_to_send_is_an_error():
    async with connected(lambda peer: peer.receive()) as client:
        with pytest.raises(RequestError, match="a frame holds at most"):
            await client.request(requests.GetSource(path="x" * 9_000_000))


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"", "closed the connection"),
        (b"\x09\x00\x00\x01ab", "cut frame"),
        (b"\x01\x00\x00\x01\xc1", "not msgpack"),
        (b"\xff\xff\xff\x01", "oversized"),
        (b"\x00\x00\x00\x77", "no channel 119"),
        (Frame(Channel.OTHER, "exited", {}).encode(), "lacks the field 'code'"),
        (replies.Ok().to_frame(re=2).encode(), "got ok in place of threads"),
    ],
)
async def test_a_bad_end_reaches_requests_and_events(data, why):
    async def behave(peer):
        await peer.receive()
        await peer.send(thread_info(1))
        await peer.stream.send_all(data)

    async with connected(behave) as client:
        for _ in range(2):
            with pytest.raises(ConnectionLost, match=why):
                await client.request(requests.GetThreads())
        assert await anext(client.events) == thread_info(1)
        with pytest.raises(ConnectionLost, match=why):
            await anext(client.events)


async def test_an_exception_leaves_the_block_as_itself():
    with pytest.raises(KeyError):
        async with connected(lambda peer: peer.receive()):
            raise KeyError


async def fail_to_connect(opening, error=ConnectError):
    with pytest.raises(error) as raised:
        async with opening:
            pass
    return str(raised.value)


@pytest.mark.parametrize("numbered", [True, False])
async def test_a_refused_token(numbered):
    async def refuse(peer):
        number = (await peer.receive()).fields["id"] if numbered else None
        await peer.send(replies.Error(code="unauthorized", message="no").to_frame(re=number))

    async with listening(refuse) as address:
        assert "refused the token" in await fail_to_connect(connect(address, "x"), Unauthorized)


async def test_no_listener():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "nothing listens there" in await fail_to_connect(connect(address, "x"))


async def test_a_peer_that_is_no_scriptdbg():
    async def web_server(peer):
        await peer.receive()
        await peer.stream.send_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    async with listening(web_server) as address:
        assert "not answer as a scriptdbg target" in await fail_to_connect(connect(address, "x"))


async def test_a_peer_that_never_answers():
    async with listening(lambda peer: trio.sleep_forever()) as address:
        message = await fail_to_connect(connect(address, "x", timeout=0.05))
    assert "did not answer within 0.05 s" in message


@pytest.fixture
def record():
    def write(address, name="game.gd"):
        target = TargetRecord(pid=os.getpid(), name=name, address=address, token="recorded")
        records.enter_context(published(target))
        return target.pid

    with ExitStack() as records:
        yield write


async def test_attach_finds_a_target_and_its_token(record, monkeypatch):
    tokens = []

    async def behave(peer):
        tokens.append((await peer.expect("hello", HELLO)).fields["token"])

    async with listening(behave) as address:
        for target in (None, record(address), "game.gd", "game", address):
            async with attach(target) as client:
                assert client.hello == HELLO
        monkeypatch.setenv(TOKEN_VARIABLE, "given")
        async with attach(address.removeprefix("127.0.0.1")):
            pass
    assert tokens == ["recorded"] * 5 + ["given"]


async def test_attach_says_why_it_cannot_choose(record):
    assert "no target is running" in await fail_to_connect(attach())
    async with listening(None) as first, listening(None) as second:
        assert "set SCRIPTDBG_TOKEN" in await fail_to_connect(attach(first))
        pid = record(first)
        assert f"running: {pid} (game.gd)" in await fail_to_connect(attach("other"))
        record(second, "tool.gd")
        assert "several targets match" in await fail_to_connect(attach())


async def test_a_launched_program_that_ends_first_gives_its_stderr_and_code():
    command = [sys.executable, "-c", "import sys; sys.stderr.write('bad line'); sys.exit(2)"]
    with pytest.raises(LaunchError, match="bad line") as raised:
        async with launch(command):
            pass
    assert raised.value.exit_code == 2


async def test_launching_what_does_not_exist(tmp_path):
    assert "cannot run" in await fail_to_connect(launch([str(tmp_path / "missing")]))
