"""The waiting side and its gateway, called by stand-ins for targets."""

import math
import select
import socket
import subprocess
from contextlib import asynccontextmanager, suppress

import msgpack
import pytest
import trio
import trio.testing

from scriptdbg_editor import connect
from scriptdbg_editor.errors import ConnectError
from scriptdbg_editor.remote import calls, gateway, presence, websocket
from scriptdbg_editor.remote.roster import Roster
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol import admission
from scriptdbg_protocol.address import Address, Destination
from scriptdbg_protocol.targets import TOKEN_VARIABLE, read_records, records_folder
from tests.support.calls import TOKEN, Desk, both_schemes, proof_of
from tests.support.debuggee import SCRIPTDBG, write_script
from tests.support.wire import OTHER, frame

IDENTITY = gateway.Identity(1, "game.gd", TOKEN, "tcp")
HELLO = frame(OTHER, "hello", {"token": TOKEN})


@pytest.fixture(autouse=True)
def untimed(monkeypatch):
    monkeypatch.setattr(admission, "HELLO_SECONDS", math.inf)
    monkeypatch.setattr(presence, "REDIAL_SECONDS", math.inf)
    monkeypatch.setattr(websocket, "SILENCE_SECONDS", math.inf)
    monkeypatch.setattr(presence, "RENEW_SECONDS", math.inf)
    monkeypatch.setattr(gateway, "LINGER_SECONDS", math.inf)
    monkeypatch.setattr(gateway, "REACH_SECONDS", math.inf)


class Waiting:
    def __init__(self):
        self.roster, self.news, self.streams = Roster(), [], []

    def tell(self, line):
        self.news.append(line)
        self.roster.changes.announce()

    async def open(self, address=None):
        self.streams.append(await trio.open_tcp_stream(*Address.parse(address or self.address)))
        return self.streams[-1]

    async def call(self, run="a", token=TOKEN, name="game.gd", forge=lambda fields: fields):
        stream = await self.open()
        challenge = await read(stream, 4)
        kind, fields = msgpack.unpackb(await read(stream, challenge[0]))
        assert (kind, list(fields)) == ("identify", ["nonce"])
        caller = {"pid": 1, "name": name, "host": "box", "run": run}
        caller["proof"] = proof_of(token, fields["nonce"], **caller)
        await stream.send_all(frame(OTHER, "identity", forge(caller)))
        return stream

    async def targets(self, count):
        await self.roster.changes.until(lambda: len(self.roster.present) == count)
        return list(self.roster.present)

    async def client(self, record, call):
        """One that has been joined to this call."""
        client = await self.open(record.address)
        await client.send_all(HELLO)
        assert await read(call, len(HELLO)) == HELLO
        return client


@asynccontextmanager
async def waiting(address="127.0.0.1:0"):
    side = Waiting()
    try:
        async with in_background() as nursery:
            with side.roster.enrolling():
                side.bound = await nursery.start(calls.serve_calls, address, TOKEN, side.tell)
            side.address = str(Destination.parse(side.bound).address)
            yield side
    finally:
        for stream in side.streams:
            stream.socket.close()


async def read(stream, count=1 << 30):
    """Or to the end."""
    data = bytearray()
    with suppress(trio.BrokenResourceError):
        while len(data) < count and (
            more := await stream.receive_some(min(count - len(data), 1 << 16))
        ):
            data += more
    return bytes(data)


async def test_an_address_that_cannot_be_had_is_refused():
    with Desk() as desk:
        for address, why in [
            (desk.open().destination, f"cannot listen on {desk.destination}: Address already"),
            ("wss://127.0.0.1:0", "SSH tunnel"),
            ("9000 ", "is not HOST:PORT"),
        ]:
            with pytest.raises(ConnectError, match=why):
                await calls.serve_calls(address, TOKEN, print)


async def test_targets_with_one_pid_come_and_go_apart_and_their_names_stay_text():
    async with waiting() as side:
        first = await side.call("a", name="\x1b[2J" + "x" * 999)
        await side.targets(1)
        second = await side.call("b")
        one, other = await side.targets(2)
        assert (one.pid, other.pid, other.via, other.host) == (1, 1, "tcp", "box")
        assert one.name == "\\x1b[2J" + "x" * 196
        await side.client(other, second)
        await first.aclose()
        assert await side.targets(1) == read_records() == [other]


async def test_a_target_stays_between_calls_and_clients_queue_for_them():
    async with waiting() as side:
        call = await side.call()
        (record,) = await side.targets(1)
        await (await side.client(record, call)).aclose()
        assert await read(call) == b""
        await call.aclose()
        hellos = {HELLO + b"1", HELLO + b"2"}
        for hello in hellos:
            await (await side.open(record.address)).send_all(hello)
        assert {await read(await side.call(), len(HELLO) + 1) for _ in hellos} == hellos
        assert read_records() == [record]


async def test_a_newer_idle_call_replaces_one_that_may_be_dead():
    async with waiting() as side:
        old = await side.call()
        (record,) = await side.targets(1)
        new = await side.call()
        assert await read(old) == b""
        await side.client(record, new)
        assert read_records() == [record]


async def test_a_target_that_does_not_call_again_has_gone(monkeypatch):
    monkeypatch.setattr(presence, "REDIAL_SECONDS", 0)
    async with waiting() as side:
        call = await side.call()
        (record,) = await side.targets(1)
        client = await side.client(record, call)
        await call.aclose()
        await client.aclose()
        assert await side.targets(0) == read_records()


async def test_an_idle_call_is_renewed_and_the_target_stays_listed(monkeypatch):
    async with waiting() as side:
        monkeypatch.setattr(presence, "RENEW_SECONDS", 0)
        old = await side.call()
        (record,) = await side.targets(1)
        assert await read(old) == b""
        monkeypatch.setattr(presence, "RENEW_SECONDS", math.inf)
        client = await side.open(record.address)
        await client.send_all(HELLO)
        await old.aclose()
        assert await read(await side.call(), len(HELLO)) == HELLO
        assert read_records() == [record]


async def test_a_slow_client_holds_the_target_up_and_gets_its_last_bytes():
    async with waiting() as side:
        call = await side.call()
        (record,) = await side.targets(1)
        client, idle = await side.client(record, call), await side.call()
        sent = 0
        while sent < 1 << 28:
            await trio.testing.wait_all_tasks_blocked()
            if not select.select([], [call.socket], [], 0)[1]:
                break
            sent += await call.socket.send(bytes(1 << 20))
        assert sent < 1 << 28
        await idle.aclose()
        await call.send_eof()
        await side.targets(0)
        assert len(await read(client)) == sent


@pytest.mark.parametrize(
    "options",
    [
        {"token": "wrong"},
        {"forge": lambda fields: fields | {"pid": 2}},
        {"forge": lambda fields: fields | {"proof": proof_of(TOKEN, b"old", 1, "", "box", "a")}},
    ],
    ids=["wrong token", "changed", "replayed"],
)
async def test_a_caller_with_no_proof_gets_nothing_and_is_reported_once(options):
    async with waiting() as side:
        for _ in range(3):
            assert await read(await side.call(name="\x07", **options)) == b""
        (line,) = side.news
        assert line.startswith("\\x07 (pid ")
        assert line.endswith("with another token: give both sides the same SCRIPTDBG_TOKEN")
        assert read_records() == []


async def test_strangers_cannot_fill_the_screen():
    async with waiting() as side:
        for run in range(calls.MAX_COMPLAINTS + 2):
            await read(await side.call(str(run), "wrong"))
        assert len(side.news) == calls.MAX_COMPLAINTS


@pytest.mark.parametrize("scheme", ["", "ws://"])
async def test_garbage_is_hung_up_on(scheme):
    async with waiting(f"{scheme}127.0.0.1:0") as side:
        for garbage in (
            b"\xff" * 9,
            frame(OTHER, "identity", {"pid": "1"}),
            frame(OTHER, "hello", {}),
            b"\x01\0\0\x01\xc1",
            b"\xff\xff\x7f\x01",
            b"HEAD / HTTP/1.1\r\nHost: a\r\n\r\n",
            b"A" * 20_000,
        ):
            await (stream := await side.open()).send_all(garbage + b"\r\n\r\n")
            assert TOKEN.encode() not in await read(stream)
        assert (side.news, read_records()) == ([], [])


async def test_strangers_are_bounded_in_number_and_in_time(monkeypatch):
    monkeypatch.setattr(admission, "MAX_STRANGERS", 3)
    async with waiting() as side:
        for _ in range(3):
            assert await read(await side.open(), 1)
        await side.call()
        await side.targets(1)
        assert b"identify" in await read(side.streams[0])
        monkeypatch.setattr(admission, "HELLO_SECONDS", 0)
        assert TOKEN.encode() not in await read(await side.open())


def handshake(path, extra=""):
    return (
        f"GET {path} HTTP/1.1\r\nHost: box\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n{extra}"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
    ).encode()


@pytest.mark.parametrize(
    ("request_", "status", "why"),
    [
        (handshake("/dbg", "ORIGIN: null\r\n"), b"403", "has an Origin"),
        (handshake("/"), b"404", "asked for the path /, not /dbg"),
        (b"GET /dbg HTTP/1.1\r\nHost: box\r\n\r\n", b"400", None),
    ],
    ids=["a page", "another path", "no upgrade"],
)
async def test_a_handshake_may_be_refused(request_, status, why):
    async with waiting("ws://127.0.0.1:0/dbg") as side:
        assert side.bound == f"ws://{side.address}/dbg"
        await (stream := await side.open()).send_all(request_)
        assert (await read(stream)).split()[1] == status
        assert [why in line for line in side.news] == ([True] if why else [])


async def test_a_strangers_pings_count_against_it():
    async with waiting("ws://127.0.0.1:0") as side:
        await (stream := await side.open()).send_all(handshake("/"))
        assert await read(stream, 12) == b"HTTP/1.1 101"
        await stream.send_all(b"\x89\x80mask" * 3000)
        assert (await read(stream)).count(b"\x8a\0") < 3000


async def test_a_target_that_cannot_be_published_is_reported_and_let_go():
    records_folder().mkdir()
    records_folder().chmod(0o777)
    async with waiting() as side:
        assert await read(await side.call()) == b""
        (line,) = side.news
        assert "game.gd has called: cannot offer the target to clients" in line


async def test_a_client_is_told_why_the_target_cannot_be_reached_and_a_scan_is_not_passed_on():
    attempts = []

    async def open_stream():
        attempts.append(None)
        raise ConnectError("the target has gone")

    async with gateway.relaying(IDENTITY, open_stream) as record:
        async with await trio.open_tcp_stream(*Address.parse(record.address)) as scan:
            await scan.send_eof()
            assert await read(scan) == b""
        with pytest.raises(ConnectError, match="refused the connection: the target has gone"):
            async with connect(record.address, TOKEN):
                pass
    assert len(attempts) == 1


async def test_a_call_is_kept_alive():
    with socket.socket() as unconnected:
        calls.Call(trio.SocketStream(trio.socket.from_stdlib_socket(unconnected)))
        assert unconnected.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


@pytest.mark.slow
@pytest.mark.parametrize("scheme", both_schemes)
async def test_a_real_target_stays_listed_through_renewals(scheme, tmp_path, monkeypatch):
    renewals, hold = iter([0, 0, 0, math.inf]), presence.Presence.hold
    settled = trio.Event()

    async def hold_briefly(self, call):
        monkeypatch.setattr(presence, "RENEW_SECONDS", seconds := next(renewals, math.inf))
        if seconds:
            settled.set()
        await hold(self, call)

    monkeypatch.setattr(presence.Presence, "hold", hold_briefly)
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    script = write_script(tmp_path / "main.gd", "extends Node")
    async with waiting(f"{scheme}127.0.0.1:0") as side:
        command = [*SCRIPTDBG, "run", "--wait", "--connect", side.bound, script]
        with subprocess.Popen(command) as target:
            try:
                (record,) = await side.targets(1)
                await settled.wait()
                async with connect(record.address, TOKEN) as client:
                    assert (client.hello.pid, read_records()) == (target.pid, [record])
            finally:
                target.kill()
