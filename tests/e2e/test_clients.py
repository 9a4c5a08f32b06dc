"""Clients that come and go, several at once, and ones that misbehave. The program never suffers."""

import socket
import struct
import subprocess
import sys
import textwrap

import pytest

from scriptdbg_protocol.admission import MAX_STRANGERS
from tests.support import samples
from tests.support.wire import DISCARDABLE, MAIN, OTHER, frame, until

BOTH_TRANSPORTS = pytest.mark.parametrize(
    "options", [(), ("--no-threads",)], ids=["trio", "polled"]
)


def test_hello(debug):
    client = debug(samples.JOINED_WORKER)
    languages = ["gdscript", "graph"]
    wanted = {"protocol": 1, "pid": client.debuggee.process.pid, "languages": languages}
    assert client.hello.matches("hello", {**wanted, "name": "main.gd"})
    assert client.debuggee.record.address.startswith("127.0.0.1:")
    assert "already" in client.refusal("hello", protocol=1, token="").message
    assert client.ask("get_threads", from_the_future=[1]).threads


def test_the_token_comes_from_the_environment_or_is_random(launch, monkeypatch):
    first, second = (launch(samples.JOINED_WORKER).record.token for _ in range(2))
    assert first != second and len(first) >= 32
    monkeypatch.setenv("SCRIPTDBG_TOKEN", "chosen")
    assert launch(samples.JOINED_WORKER).connect().ask("hello", protocol=1, token="chosen")


@BOTH_TRANSPORTS
def test_a_stranger_is_refused_and_learns_nothing(launch, options):
    debuggee = launch(samples.JOINED_WORKER, *options)
    token = debuggee.record.token
    openings = {
        frame(OTHER, "hello", {"protocol": 1, "token": token + "x"}): "token is wrong",
        frame(OTHER, "hello", {"protocol": 1, "token": "é"}): "token is wrong",
        frame(OTHER, "hello", {"protocol": 1}): "token is wrong",
        frame(MAIN, "hello", {"protocol": 1, "token": token}): "must be hello",
        frame(OTHER, "start", {"token": token}): "must be hello",
        b"GET / HTTP/1.1\r\n\r\n": "garbled frame",
        struct.pack("<I", 1 << 24 | 1) + b"\xc1": "garbled frame",
        struct.pack("<I", 1 << 24 | 100_000): "oversized frame",
    }
    for opening, cause in openings.items():
        stranger = debuggee.connect()
        stranger.socket.sendall(opening + frame(OTHER, "start", {}))
        (refusal,) = stranger.read_to_end()
        assert (refusal.code, cause in refusal.message) == ("unauthorized", True), refusal
    assert (
        "protocol 1, not 2" in debuggee.connect().refusal("hello", protocol=2, token=token).message
    )
    client = debuggee.attach()
    assert not client.hello.started
    client.ask("start")
    assert (client.exit_code(), debuggee.stdout) == (0, "result 6\n")


def test_silent_connections_cannot_keep_a_client_out(launch):
    debuggee = launch(samples.JOINED_WORKER)
    silent = [debuggee.connect() for _ in range(MAX_STRANGERS + 1)]
    assert [each.code for each in silent[0].read_to_end()] == ["unauthorized"]
    clients = [debuggee.attach() for _ in range(20)]
    clients[0].run_to("done")
    assert all(each.stop(reason="breakpoint") for each in clients[1:])


def test_a_bad_request_gets_an_error_and_the_connection_lives(debug):
    client = debug(samples.JOINED_WORKER)
    client.run_to("done")
    assert client.refusal("jump").code == "unknown_message"
    assert client.refusal("nobody:home").code == "unknown_message"
    assert client.refusal("scene:nothing").code == "unknown_message"
    assert client.refusal("scene:request_scene_tree", channel=OTHER).code == "wrong_channel"
    assert client.refusal("continue", channel=MAIN).code == "wrong_channel"
    assert client.refusal("continue", channel=DISCARDABLE).code == "wrong_channel"
    assert "frame must be an integer" in client.refusal("get_stack_frame_vars", frame="0").message
    assert "not one of" in client.refusal("thread", tid=b"?").message
    client.socket.sendall(struct.pack("<I", 1 << 24 | 2) + b"\xc1\xc1")
    assert "garbled frame" in client.expect("error", re=None).message
    client.send("continue", id="seven")
    assert "id must be an integer" in client.expect("error", re=None).message
    assert client.label() == "done"
    assert client.finish() == 0


@BOTH_TRANSPORTS
@pytest.mark.parametrize(
    ("wire", "cause"),
    [
        (struct.pack("<I", 1 << 24 | 9_000_000), "oversized frame"),
        (b"\x00\x00\x00\x09", "no channel 9"),
        (frame(OTHER, "continue", {})[:-3], "cut frame"),
    ],
    ids=["oversized", "garbled", "cut"],
)
def test_a_broken_stream_is_explained_and_the_program_runs_on(debug, options, wire, cause):
    client = debug(samples.JOINED_WORKER, *options)
    client.run_to("body")
    client.socket.sendall(wire)
    client.socket.shutdown(socket.SHUT_WR)
    assert cause in client.expect("error").message
    assert (client.debuggee.wait(), client.debuggee.stdout) == (0, "result 6\n")


def test_a_late_client_is_told_the_threads_and_the_stop(debug):
    first = debug(samples.EIGHT_WORKERS)
    first.ask("set_mode", mode="run")
    stop = first.run_to("hit")
    alerts = [first.expect("thread_alert").tid for _ in range(7)]
    first.ask("set_mode", mode="barrier")
    first.expect("thread_paused", tid=first.main)
    late = first.debuggee.attach()
    assert late.stop() == stop
    late.expect("thread_paused", tid=late.main)
    assert [each.tid for each in late.heard("thread_alert")] == alerts
    assert (len(late.heard("thread_info")), len(late.heard("breakpoint_changed"))) == (9, 1)
    assert late.do("continue") == first.stop()


def test_replies_go_only_to_the_client_that_asked(debug):
    first = debug(samples.JOINED_WORKER)
    second = first.debuggee.attach()
    first.run_to("done")
    first.stack()
    second.threads()
    assert second.heard("debug_enter_thread") and not second.heard("stack_dump")


def test_the_stop_lasts_until_the_last_client_goes_and_then_nobody_stays_parked(debug):
    first = debug(samples.EIGHT_WORKERS)
    second = first.debuggee.attach()
    first.run_until({1: "blocked"}, "hit", "after")
    first.ask("freeze", tid=first.main)
    first.ask("set_mode", mode="hold")
    first.close()
    assert second.label() == "hit"
    second.close()
    assert (first.debuggee.wait(), first.debuggee.stdout) == (0, "140\n")


def test_all_that_a_client_set_goes_with_it(debug):
    client = debug(samples.SPINNERS)
    client.run_to("visit")
    client.ask("freeze", tid=client.main)
    client.ask("set_mode", mode="hold")
    client.ask("set_break_on_error", enabled=False)
    client.ask("set_break_on_raise", when="always", types=["KeyError"])
    client.ask("set_skip_breakpoints", skip=True)
    client.send("evaluate", frame=0, expression="spin(0)", timeout=3000)
    client.socket.shutdown(socket.SHUT_WR)
    client.read_to_end()

    fresh = client.debuggee.attach()
    defaults = {"mode": "barrier", "skip_breakpoints": False, "break_on_error": True, "frozen": []}
    raises = {"break_on_raise": "never", "raise_types": [], "step_into_libraries": False}
    assert fresh.expect("settings") == defaults | raises
    assert fresh.ask("get_breakpoints").breakpoints == []
    fresh.wait_for_states({1: "running", 2: "running", 3: "running"})
    fresh.do("break")
    fresh.evaluate("running = false")
    assert fresh.finish() == 0


def test_a_client_killed_in_the_middle_of_a_step(launch):
    debuggee = launch("""
        extends Node
        func _ready():
            var worker := Thread.new()
            worker.start(work)
            print(worker.wait_to_finish())
        func work():
            var line := OS.read_string_from_stdin()  #@read
            breakpoint
            return line
    """)
    program = f"""
        from tests.support.wire import Wire
        wire = Wire({debuggee.record.address!r})
        wire.ask("hello", protocol=1, token=input())
        wire.ask("add_breakpoint", path="main.gd", line={debuggee.lines["read"]})
        wire.ask("set_mode", mode="hold")
        wire.ask("start")
        wire.expect("debug_enter_thread")
        wire.ask("next")
        print("stepping", flush=True)
        input()
    """
    command = [sys.executable, "-c", textwrap.dedent(program)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as doomed:
        print(debuggee.record.token, file=doomed.stdin, flush=True)
        assert doomed.stdout.readline() == "stepping\n"
        doomed.kill()
    debuggee.type("unharmed")
    assert (debuggee.wait(), debuggee.stdout) == (0, "unharmed\n")


def test_with_no_client_errors_and_breakpoint_statements_park_nobody(launch):
    debuggee = launch(
        """
        extends Node
        func _ready():
            OS.read_string_from_stdin()
            breakpoint
            fail([])
            print("end")
        func fail(items):
            return items[0]
        """,
        wait=False,
    )
    debuggee.type()
    assert (debuggee.wait(), debuggee.stdout) == (1, "end\n")


def test_attach_to_a_running_program_again_and_again(launch):
    debuggee = launch(samples.SPINNERS, wait=False)
    for _ in range(10):
        client = debuggee.attach()
        client.set_breakpoints("visit")
        until(lambda client=client: client.reply("get_stack_dump").kind == "stack_dump")
        assert client.label() == "visit"
        client.socket.shutdown(socket.SHUT_WR)
        client.read_to_end()
