"""Clients and strangers, up to their limits and past them, on each way in."""

import math
import socket
import sys
from contextlib import ExitStack, closing

import pytest
import trio

from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.server.hub import MAX_CLIENTS, Hub
from scriptdbg_editor.remote import gateway
from scriptdbg_protocol import admission
from scriptdbg_protocol.address import Address
from scriptdbg_protocol.admission import MAX_HELLO_BYTES, MAX_STRANGERS
from tests.support import samples
from tests.support.debuggee import write_script
from tests.support.wire import OTHER, Wire, frame, until
from tests.transports.carriers import LOOPS, carried

slow = pytest.mark.slow
CROWD = 4 * MAX_STRANGERS
GREETINGS = {
    "silent": b"",
    "unfinished": b"\x10",
    "wrong": frame(OTHER, "hello", {"protocol": 1, "token": "wrong"}),
}
"""No stranger hangs up, whatever it is told."""


def crowd(stack, address, greeting):
    wires = [stack.enter_context(closing(Wire(address))) for _ in range(CROWD)]
    for wire in wires:
        try:
            wire.socket.sendall(greeting)
        except ConnectionError:  # It has been pushed out already.
            continue
    return wires


@slow
@pytest.mark.parametrize(
    ("carrier", "loop"),
    [("listen", "polled"), *((each, "trio") for each in ("listen", "tcp", "ws", "mailbox"))],
)
def test_a_crowd_of_strangers_keeps_no_client_out_and_disturbs_none(tmp_path, carrier, loop):
    script = write_script(tmp_path / "main.gd", samples.JOINED_WORKER)
    with carried(carrier, script, *LOOPS[loop]) as target:
        early = target.attach()
        early.run_to("done")
        for greeting in GREETINGS.values():
            with ExitStack() as stack:
                oldest, *_ = crowd(stack, target.record.address, greeting)
                target.attach().stop(reason="breakpoint")
                assert {each.kind for each in oldest.read_to_end()} <= {"error"}
        assert early.label() == "done"


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@pytest.mark.parametrize(
    ("limit", "room"), [pytest.param(1024, MAX_STRANGERS, marks=slow), (128, 8)]
)
def test_strangers_take_few_of_the_programs_descriptors(launch_python, limit, room):
    source = f"""
        import os, resource, sys
        resource.setrlimit(resource.RLIMIT_NOFILE, ({limit}, {limit}))
        for _ in range(2):
            print(len(os.listdir("/proc/self/fd")), flush=True)
            sys.stdin.readline()
    """
    target = launch_python(source, wait=False)
    target.wait_for_stdout("\n")
    with ExitStack() as stack:
        for _ in range(CROWD):  # Each is refused, and then we would wait for it to hang up.
            stranger = stack.enter_context(closing(Wire(target.record.address)))
            assert stranger.refusal("hello", protocol=1, token="wrong").code == "unauthorized"
        target.attach().ask("get_threads")
        target.type()
        until(lambda: target.stdout.count("\n") == 2)
    before, after = map(int, target.stdout.split())
    assert after - before <= room


def test_a_stranger_is_told_which_limit_ended_it(monkeypatch):
    hub = Hub(debugger := Debugger(), Captures(), "game")
    monkeypatch.setattr(admission, "MAX_STRANGERS", 8)
    first, *others = (hub.connect(lambda: None, "token") for _ in range(8))
    assert not first.outbox.is_closed
    monkeypatch.setattr(admission, "HELLO_SECONDS", 0)
    late = hub.connect(lambda: None, "token")
    assert b"no hello came before 8 more connections did" in first.outbox.take()
    assert not any(each.outbox.is_closed for each in others)
    assert debugger.timers.run_earliest()
    assert b"no hello came within 0 s" in late.outbox.take()


def test_both_sides_of_the_size_of_a_hello_and_of_the_number_of_clients(launch):
    target = launch(samples.JOINED_WORKER)

    def say_hello(size):
        fields = {"protocol": 1, "token": target.record.token, "padding": "x" * 1000}
        fields["padding"] += "x" * (size + 4 - len(frame(OTHER, "hello", fields)))
        (wire := target.connect()).socket.sendall(frame(OTHER, "hello", fields))
        return wire, wire.expect()

    first, answer = say_hello(MAX_HELLO_BYTES)
    assert answer.kind == "hello"
    assert f"at most {MAX_HELLO_BYTES}" in say_hello(MAX_HELLO_BYTES + 1)[1].message

    clients = [target.attach() for _ in range(MAX_CLIENTS - 1)]
    _, refusal = say_hello(2000)
    assert (refusal.code, f"has {MAX_CLIENTS} clients" in refusal.message) == ("busy", True)
    first.socket.shutdown(socket.SHUT_WR)
    first.read_to_end()
    clients.append(target.attach())
    clients[0].run_to("done")
    assert all(each.stop(reason="breakpoint") for each in clients[1:])


async def test_a_gateway_tells_a_stranger_why_and_spares_its_target(monkeypatch):
    monkeypatch.setattr(admission, "HELLO_SECONDS", math.inf)
    monkeypatch.setattr(admission, "MAX_STRANGERS", 2)
    monkeypatch.setattr(gateway, "REACH_SECONDS", 0)
    reached = []

    async def open_stream():
        reached.append(True)
        await trio.sleep_forever()

    async def say(data):
        stream = await trio.open_tcp_stream(*Address.parse(record.address))
        stack.enter_context(stream.socket)
        await stream.send_all(data)
        return stream

    identity = gateway.Identity(1, "game.gd", "token", "tcp")
    with ExitStack() as stack:
        async with gateway.relaying(identity, open_stream, linger=0) as record:
            silent = await say(b"")
            assert b"the token is wrong" in await read(await say(GREETINGS["wrong"]))
            assert b"at most 65536" in await read(await say(b"\xff\xff\xff\x01"))
            assert b"before 2 more connections did" in await read(silent)
            assert not reached
            client = await say(frame(OTHER, "hello", {"token": "token"}))
            assert b"made no new connection within 0 s" in await read(client)
            monkeypatch.setattr(admission, "HELLO_SECONDS", 0)
            assert b"no hello came within 0 s" in await read(await say(b""))


async def read(stream):
    return b"".join([data async for data in stream])
