"""The target's door, turned by hand and on a clock of the test's."""

import os
import select
import socket
import struct
import sys
import threading
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest

from scriptdbg.server.dialing import Dialer, call, directory, door
from scriptdbg.server.links import DoorError
from scriptdbg_protocol.address import Destination
from scriptdbg_protocol.targets import TargetRecord
from tests.support import calls
from tests.support.calls import TOKEN, Desk, WebSocketServer, both_schemes, proof_of
from tests.support.wire import HANG_SECONDS, OTHER, frame, until

HELLO = frame(OTHER, "hello", {"protocol": 1, "token": TOKEN})
NONCE = b"n" * 16


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    for module in door, directory:
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def dial(clock, cleanup):
    def dial(destination, name="game.gd", **options):
        dialer = Dialer(destination, **options)
        cleanup.callback(dialer.close)
        dialer.begin(TargetRecord(pid=7, name=name, address="", token=TOKEN))
        return dialer

    return dial


@pytest.fixture
def idle_call(dial, cleanup):
    def idle_call(scheme, **options):
        desk = cleanup.enter_context(Desk(scheme)).open()
        dialer = dial(desk.destination, **options)
        return dialer, answer(dialer, desk), desk

    return idle_call


def turn(dialer):
    """As a loop would: give a link, or else None when only the clock can bring one."""
    while (link := dialer.admit()) is None:
        readable, writable, _ = dialer.readiness()
        if readable is None and writable is None:
            return None
        waits = [[] if each is None else [each] for each in (readable, writable)]
        assert any(select.select(*waits, [], HANG_SECONDS))
    return link


def settle(dialer):
    """Until it waits for its peer to speak."""
    until(lambda: dialer.admit() is None and dialer.readiness().readable is not None)


def answer(dialer, desk):
    settle(dialer)
    return desk.answer()


def identify(dialer, wire, **fields):
    number = wire.send("identify", **fields)
    raw = getattr(wire.socket, "raw", wire.socket)
    until(lambda: dialer.admit() is None and select.select([raw], [], [], 0)[0])
    return wire.expect(re=number)


def receive(link):
    def attempt():
        with suppress(BlockingIOError):
            return [link.receive()]

    return until(attempt)[0]


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a refused socket is spent.")
@pytest.mark.parametrize("scheme", both_schemes)
def test_one_socket_makes_every_attempt_until_somebody_answers(scheme, dial, clock, monkeypatch):
    with Desk(scheme) as desk:
        dialer = dial(desk.destination)
        assert turn(dialer) is None
        monkeypatch.setattr(call, "moved_above", lambda *_: pytest.fail("it made a new socket"))
        for _ in range(3):
            clock.now = dialer.readiness().deadline
            assert turn(dialer) is None
        clock.now = dialer.readiness().deadline
        wire = answer(dialer, desk.open())
        assert identify(dialer, wire, nonce=NONCE).kind == "identity"


@pytest.mark.parametrize(
    ("text", "spelled", "path"),
    [
        ("box:9", "box:9", None),
        (":9", "127.0.0.1:9", None),
        ("WS://[::1]:9/", "ws://[::1]:9", "/"),
        ("ws://box:9/a/b?c=d", "ws://box:9/a/b?c=d", "/a/b?c=d"),
    ],
)
def test_a_destination_is_spelled_one_way(text, spelled, path):
    parsed = Destination.parse(text)
    assert (str(parsed), parsed.path) == (spelled, path)
    assert Destination.parse(spelled) == parsed


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("wss://box:9", "SSH tunnel"),
        ("127.0.0.1:0", "cannot be 0"),
        ("ws://a..b:9", "no host can be called 'a..b'"),
        *(
            (text, "is not HOST:PORT or ws://")
            for text in ("", "box", "ws://box/a", "http://box:9", "box:9/a", "ws://me@box:9")
        ),
        ("ws://box:9/a\r\nb", "is not HOST:PORT or ws://"),
    ],
)
def test_a_bad_destination_is_refused_at_once(text, why):
    with pytest.raises(DoorError, match=why):
        Dialer(text)


@pytest.mark.parametrize("scheme", both_schemes)
def test_an_idle_call_has_no_time_limit_and_another_follows_when_it_is_taken(
    scheme, idle_call, clock, cleanup
):
    dialer, wire, desk = idle_call(scheme)
    clock.now += 86400
    settle(dialer)
    for byte in HELLO:
        wire.socket.sendall(bytes([byte]))
    link = turn(dialer)
    cleanup.callback(link.close)
    assert receive(link) == HELLO
    assert identify(dialer, answer(dialer, desk), nonce=NONCE).kind == "identity"


@pytest.mark.parametrize("scheme", both_schemes)
def test_it_proves_itself_once_on_a_call(scheme, idle_call, cleanup):
    dialer, wire, desk = idle_call(scheme, name="a\udc80.gd")
    first = identify(dialer, wire, nonce=NONCE)
    assert (first.pid, first.name, first.host) == (7, "a?.gd", socket.gethostname())
    assert first.proof == proof_of(TOKEN, NONCE, 7, first.name, first.host, first.run)

    wire.socket.sendall(again := frame(OTHER, "identify", {"nonce": NONCE}))
    cleanup.callback((link := turn(dialer)).close)
    assert again.startswith(receive(link))  # So a session will refuse it.
    assert identify(dialer, answer(dialer, desk), nonce=NONCE * 2).run == first.run


@pytest.mark.parametrize(("fields", "why"), [({}, "lacks"), ({"nonce": b"n"}, "16 to 64 bytes")])
def test_a_bad_challenge_is_refused(fields, why, idle_call):
    dialer, wire, _ = idle_call("")
    assert why in identify(dialer, wire, **fields).message
    assert len(wire.read_to_end()) == 1


@pytest.mark.parametrize("scheme", both_schemes)
@pytest.mark.parametrize(
    "greeting",
    [None, b"", b"SSH-2.0-OpenSSH\r\n\r\n", frame(OTHER, "hello", {"token": "wrong"}) + b"\n\n"],
    ids=["refuses", "closes", "greets", "guesses"],
)
def test_it_calls_ever_more_seldom_up_to_a_limit(scheme, greeting, dial, clock, cleanup):
    desk = cleanup.enter_context(Desk(scheme))
    dialer, delays = dial(desk.destination), []
    for _ in range(7):
        if greeting is not None:
            desk.open()
            settle(dialer)
            with desk.accept() as accepted:
                accepted.sendall(greeting)
        if link := turn(dialer):
            link.close()
            assert turn(dialer) is None
        delays.append(dialer.readiness().deadline - clock.now)
        clock.now = dialer.readiness().deadline
    assert delays == pytest.approx([0.05, 0.1, 0.2, 0.4, 0.8, 1, 1])
    desk.open()
    assert identify(dialer, answer(dialer, desk), nonce=NONCE).kind == "identity"


def test_a_slow_name_holds_nothing_up_and_each_address_is_tried(dial, clock, cleanup, monkeypatch):
    deaf, desk = cleanup.enter_context(Desk()), cleanup.enter_context(Desk()).open()
    may_answer, rung, lookers = threading.Event(), threading.Event(), []

    def look_up(host, port, type, flags):
        if not flags:
            lookers.append(threading.get_ident())
            if len(lookers) > 1 and may_answer.wait(HANG_SECONDS):
                return [(socket.AF_INET, 0, 0, "", ("127.0.0.1", it.port)) for it in (deaf, desk)]
        raise socket.gaierror(socket.EAI_NONAME, "no such name")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    dialer = dial("editor.invalid:9")
    dialer.ring = rung.set

    def has_looked_again():
        assert dialer.admit() is None
        clock.now += 10
        return len(lookers) == 2

    until(has_looked_again)
    assert dialer.admit() is None
    may_answer.set()
    assert rung.wait(HANG_SECONDS)
    assert identify(dialer, answer(dialer, desk), nonce=NONCE).kind == "identity"
    assert len(lookers) == 2
    assert threading.get_ident() not in lookers


def test_with_no_threads_a_name_must_resolve_at_the_start(monkeypatch):
    def look_up(*args, **options):
        raise socket.gaierror(socket.EAI_NONAME, "no such name")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with pytest.raises(DoorError, match=r"cannot find the host editor\.invalid: no such name"):
        Dialer("editor.invalid:9", threads=False)


def test_a_call_is_kept_alive_and_not_inherited(idle_call):
    descriptor = idle_call("")[0].readiness().readable
    assert not os.get_inheritable(descriptor)
    with socket.socket(fileno=os.dup(descriptor)) as call:
        assert call.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


@pytest.fixture
def websocket(idle_call, cleanup):
    dialer, wire, _ = idle_call("ws://")
    wire.socket.sendall(HELLO)
    cleanup.callback((link := turn(dialer)).close)
    assert receive(link) == HELLO
    return link, wire.socket


def test_a_full_websocket_takes_no_more_and_loses_nothing(websocket):
    link, peer = websocket
    link.keep_little_unsent()
    data, sent, heard = os.urandom(1 << 20), 0, []
    with pytest.raises(BlockingIOError):
        while True:
            sent += link.send(memoryview(data)[sent % len(data) :])
    peer.raw.sendall(peer.packed(calls.PING, b"there?") + peer.packed(calls.BINARY, b"x"))
    assert receive(link) == b"x"
    reader = threading.Thread(target=lambda: heard.append(peer.read(1 << 40)))
    reader.start()
    for _ in range(2):
        while True:
            with suppress(BlockingIOError):
                sent += link.send(memoryview(data)[sent % len(data) :])
                break
            select.select([], [link.writable], [], HANG_SECONDS)
    link.end_sending()
    reader.join()
    assert heard[0] == (data * (sent // len(data) + 1))[:sent]
    assert peer.controls[0] == (calls.PONG, b"there?")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the limit holds no sender back.")
def test_a_websocket_that_keeps_little_unsent_still_says_goodbye(websocket):
    link, peer = websocket
    link.keep_little_unsent()
    with pytest.raises(BlockingIOError):
        while True:
            link.send(memoryview(bytes(1 << 16)))
    link.end_sending()
    peer.read(1 << 40)
    assert [kind for kind, _ in peer.controls] == [calls.CLOSE]


@pytest.mark.parametrize(
    ("last", "code"),
    [
        (WebSocketServer.packed(calls.CLOSE, struct.pack(">H", 1001)), 1001),
        (WebSocketServer.packed(calls.CLOSE, b""), 1000),
        (WebSocketServer.packed(calls.TEXT, b"hello"), 1003),
        (b"\xff\x00", 1002),
    ],
)
def test_the_end_of_a_websocket_is_heard_though_its_socket_stays_open(last, code, websocket):
    link, peer = websocket
    link.ring = (rung := threading.Event()).set
    fragments = peer.packed(calls.BINARY, b"a", is_last=False) + peer.packed(0, b"b")
    peer.raw.sendall(fragments + last)
    assert b"".join(iter(lambda: receive(link), b"")) == b"ab"
    assert rung.is_set()
    assert link.send(memoryview(b"last words")) == 10
    link.end_sending()
    assert peer.read(100) == b"last words"
    assert [(kind, int.from_bytes(data[:2])) for kind, data in peer.controls] == [
        (calls.CLOSE, code)
    ]


def test_a_websocket_asks_for_its_path_and_a_fork_says_no_goodbye(dial, cleanup):
    desk = cleanup.enter_context(Desk("ws://")).open()
    dialer = dial(f"{desk.destination}/debug?x=1")
    wire = answer(dialer, desk)
    assert wire.socket.request.startswith(b"GET /debug?x=1 HTTP/1.1\r\n")
    assert f"127.0.0.1:{desk.port}".encode() in wire.socket.request
    identify(dialer, wire, nonce=NONCE)
    dialer.abandon()
    assert (len(wire.read_to_end()), wire.socket.controls) == (1, [])


def test_a_call_that_had_lasted_is_made_again_to_the_same_address(
    dial, clock, cleanup, monkeypatch
):
    desks = [cleanup.enter_context(Desk()).open() for _ in range(2)]
    places = [(socket.AF_INET, 0, 0, "", ("127.0.0.1", it.port)) for it in desks]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **options: places)
    dialer = dial("editor.invalid:9", threads=False)
    first = answer(dialer, desks[0])
    clock.now += 25
    first.close()
    until(lambda: dialer.admit() is None and dialer.readiness().readable is None)
    assert identify(dialer, answer(dialer, desks[0]), nonce=NONCE).kind == "identity"
