"""The queues of the in-process pair, and the loops' hearing of rings from other threads."""

import random
import threading

import pytest
import trio

from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.server.listening import Server
from scriptdbg.server.pair import CAPACITY, Pair
from scriptdbg_editor import ConnectError, Unauthorized, connect_over
from scriptdbg_editor.connection.pair_stream import PairStream
from scriptdbg_protocol import events


def ends():
    pair = Pair()
    return pair.connect(), pair.admit()


def stream_of(end):
    return PairStream(end, end.close)


def test_a_full_queue_holds_the_sender_back_until_some_is_read():
    client, target = ends()
    data, sent, rings = memoryview(bytes(CAPACITY * 2)), 0, []
    with pytest.raises(BlockingIOError):
        while True:
            sent += client.send(data[sent:])
    assert sent == CAPACITY
    client.ring = lambda: rings.append("room")
    room = len(target.receive())
    assert (rings, client.send(data)) == (["room"], room)


def test_the_end_comes_after_the_last_bytes_and_only_one_way():
    client, target = ends()
    with pytest.raises(BlockingIOError):
        target.receive()
    client.send(memoryview(b"last"))
    client.end_sending()
    assert [target.receive(), target.receive()] == [b"last", b""]
    target.send(memoryview(b"reply"))
    assert client.receive() == b"reply"
    client.close()
    with pytest.raises(BrokenPipeError):
        target.send(memoryview(b"more"))


def test_a_shut_door_ends_those_who_wait_and_those_who_come():
    pair = Pair()
    early = pair.connect()
    pair.shut()
    assert (early.receive(), pair.connect().receive(), pair.admit()) == (b"", b"", None)


async def test_a_flood_comes_back_whole_from_another_thread():
    client, target = ends()
    data, echoed = random.Random(1).randbytes(CAPACITY * 8), bytearray()

    async def echo():
        async with stream_of(target) as stream:
            async for piece in stream:
                await stream.send_all(piece)

    async def send():
        await stream.send_all(data)
        client.end_sending()

    stream = stream_of(client)
    async with trio.open_nursery() as tasks:
        tasks.start_soon(trio.to_thread.run_sync, trio.run, echo)
        tasks.start_soon(send)
        while piece := await stream.receive_some(10_000):
            assert len(piece) <= 10_000
            echoed += piece
    assert echoed == data


async def test_a_silent_peer_is_an_error(autojump_clock):
    client, _ = ends()
    with pytest.raises(ConnectError, match="did not answer within 10 s"):
        async with connect_over(stream_of(client), "token"):
            pass


async def test_each_door_takes_only_its_own_token():
    first, second = Pair(), Pair()
    server = Server(Debugger(), Captures(), "game", first, threads=True)
    server.start()
    server.add(second)
    with pytest.raises(Unauthorized):
        async with connect_over(stream_of(second.connect()), first.token):
            pass
    async with (
        connect_over(stream_of(first.connect()), first.token) as one,
        connect_over(stream_of(second.connect()), second.token) as other,
    ):
        await trio.to_thread.run_sync(server.stop, 5)
        for client in one, other:
            assert [each async for each in client.events][-1] == events.Exited(code=5)


async def test_the_loop_without_threads_wakes_for_a_client_that_came_before_it_started():
    pair, debugger = Pair(), Debugger()
    server = Server(debugger, Captures(), "game", pair, threads=False)
    parker, is_over, end = debugger.new_parker(), threading.Event(), pair.connect()
    parker.sleep(0)  # It uses up the client's ring.
    server.start()

    def serve():
        while not is_over.is_set():
            parker.sleep(None)

    async with trio.open_nursery() as tasks:
        tasks.start_soon(trio.to_thread.run_sync, serve)
        try:
            async with connect_over(stream_of(end), pair.token, timeout=50) as client:
                assert client.hello.name == "game"
        finally:
            is_over.set()
            pair.ring()
