"""Real programs that call out: to a client written from the manual, and to our waiting side."""

import math
import os
import socket
import subprocess
from contextlib import ExitStack, asynccontextmanager

import pytest
import trio

from scriptdbg_editor import connect
from scriptdbg_editor.errors import ConnectionLost, Unauthorized
from scriptdbg_editor.remote import calls, presence
from scriptdbg_editor.remote.roster import Roster
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol import events, requests
from scriptdbg_protocol.targets import TOKEN_VARIABLE, read_records
from tests.support.calls import TOKEN, Desk, both_schemes
from tests.support.debuggee import SCRIPTDBG, write_script
from tests.support.wire import HANG_SECONDS, Wire

slow = pytest.mark.slow
LOOPS = {
    "main.gd": """
        extends Node
        var is_done = false
        func _process(_delta):
            breakpoint
            if is_done:
                print("done")
                get_tree().quit(4)
        """,
    "main.py": """
        import sys, time
        is_done = False
        while not is_done:
            time.sleep(0.01)
            breakpoint()
        print("done")
        sys.exit(4)
        """,
}
THREADED, POLLED, PYTHON = ("main.gd",), ("main.gd", "--no-threads"), ("main.py",)


@pytest.fixture
def run(tmp_path):
    def run(destination, name, *options, source=None, token=TOKEN):
        script = write_script(tmp_path / name, source or LOOPS[name])
        process = subprocess.Popen(
            [*SCRIPTDBG, "run", "--connect", destination, *options, script],
            env=os.environ | {TOKEN_VARIABLE: token},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        return process

    with ExitStack() as cleanup:
        yield run


@asynccontextmanager
async def waiting(desk, monkeypatch):
    """At a port that stays the test's own when the waiting side goes."""

    async def listen(wanted):
        return trio.SocketListener(trio.socket.from_stdlib_socket(desk.open().socket.dup()))

    monkeypatch.setattr(calls, "_listen", listen)
    roster, news = Roster(), []

    def tell(line):
        news.append(line)
        roster.changes.announce()

    async with in_background() as nursery:
        with roster.enrolling():
            await nursery.start(calls.serve_calls, desk.destination, TOKEN, tell)
        yield roster, news


async def next_event(client, kind):
    async for event in client.events:
        if isinstance(event, kind):
            return event
    raise AssertionError(f"no {kind.NAME} came")


def cases(*quick):
    return [
        pytest.param(scheme, program, marks=() if (scheme, program) in quick else slow)
        for scheme in both_schemes
        for program in (THREADED, POLLED, PYTHON)
    ]


@pytest.mark.parametrize(("scheme", "program"), cases(("ws://", POLLED)))
def test_a_client_that_only_accepts_and_says_hello_can_debug(scheme, program, run):
    with Desk(scheme) as desk:
        process = run(desk.open().destination, *program)
        stranger = desk.answer()
        assert stranger.refusal("hello", protocol=1, token="wrong").code == "unauthorized"
        stranger.close()
        first = desk.answer()
        assert first.ask("hello", protocol=1, token=TOKEN).pid == process.pid
        stop = first.expect("debug_enter_thread")
        second = desk.answer()
        second.ask("hello", protocol=1, token=TOKEN)
        assert second.expect("debug_enter_thread").tid == stop.tid
        first.close()
        second.ask("evaluate", frame=0, expression="is_done = 1")
        second.ask("continue")
        assert second.expect("exited").code == 4
        second.close()
        assert process.communicate(timeout=HANG_SECONDS) == ("done\n", "")
        assert read_records() == []


@pytest.mark.parametrize(("scheme", "program"), cases(("", THREADED)))
async def test_either_side_may_start_again(scheme, program, run, monkeypatch):
    with Desk(scheme) as desk:
        process = run(desk.destination, *program)
        monkeypatch.setattr(presence, "REDIAL_SECONDS", math.inf)
        async with waiting(desk, monkeypatch) as (roster, news):
            await roster.changes.until(lambda: roster.present)
            (record,) = read_records()
            assert (record.pid, record.name) == (process.pid, program[0])
            assert (record.via, record.host) == (scheme[:2] or "tcp", socket.gethostname())
            with pytest.raises(Unauthorized):
                async with connect(record.address, "wrong"):
                    pass
            for _ in range(3):
                async with connect(record.address, TOKEN) as one:
                    await next_event(one, events.DebugEnterThread)
                    async with connect(record.address, TOKEN) as other:
                        await next_event(other, events.DebugEnterThread)
            assert (read_records(), news) == ([record], [])
        assert read_records() == []

        monkeypatch.setattr(presence, "REDIAL_SECONDS", 0)
        async with waiting(desk, monkeypatch) as (roster, news):
            await roster.changes.until(lambda: roster.present)
            async with connect(roster.present[0].address, TOKEN) as client:
                await next_event(client, events.DebugEnterThread)
                process.kill()
                with pytest.raises(ConnectionLost):
                    await next_event(client, events.Exited)
            await roster.changes.until(lambda: not roster.present)

            process = run(desk.destination, *program)
            await roster.changes.until(lambda: roster.present)
            async with connect(roster.present[0].address, TOKEN) as client:
                assert client.hello.pid == process.pid
                await next_event(client, events.DebugEnterThread)
                await client.request(requests.Evaluate(frame=0, expression="is_done = 1"))
                await client.request(requests.Continue())
                assert (await next_event(client, events.Exited)).code == 4
            await roster.changes.until(lambda: not roster.present)
            assert news == []


@slow
@pytest.mark.parametrize("scheme", both_schemes)
async def test_a_program_runs_on_when_the_waiting_side_goes_during_a_stop(scheme, run, monkeypatch):
    with Desk(scheme) as desk:
        process = run(desk.destination, "main.py", "--wait", source="breakpoint()\nprint('on')")
        async with waiting(desk, monkeypatch) as (roster, _):
            await roster.changes.until(lambda: roster.present)
            wire = Wire(roster.present[0].address)
            await trio.to_thread.run_sync(lambda: wire.ask("hello", protocol=1, token=TOKEN))
            wire.send("start")
            await trio.to_thread.run_sync(wire.expect, "debug_enter_thread")
        assert process.communicate(timeout=HANG_SECONDS) == ("on\n", "")
        wire.close()


@slow
@pytest.mark.parametrize(
    ("ours", "theirs", "token", "why"),
    [
        ("", "", "wrong", f"with another token: give both sides the same {TOKEN_VARIABLE}"),
        ("ws://", "ws://", "wrong", "with another token"),
        ("", "ws://", TOKEN, "speaks WebSocket or HTTP, but this side waits at 127.0.0.1:"),
        ("ws://", "", TOKEN, "by plain TCP, but this side waits at ws://127.0.0.1:"),
    ],
)
async def test_sides_that_disagree_are_told_why(ours, theirs, token, why, run, monkeypatch):
    with Desk(ours) as desk:
        run(f"{theirs}127.0.0.1:{desk.port}", "main.gd", token=token)
        async with waiting(desk, monkeypatch) as (roster, news):
            await roster.changes.until(lambda: any(why in line for line in news))
            assert read_records() == []


@slow
@pytest.mark.parametrize("scheme", both_schemes)
def test_an_idle_call_is_no_client_and_a_forked_child_does_not_keep_it(scheme, run):
    source = """
        import os, sys
        sys.stdin.readline()
        breakpoint()
        if os.fork() == 0:
            sys.stdin.readline()
        os._exit(0)
        """
    with Desk(scheme) as desk:
        process = run(desk.open().destination, "main.py", source=source)
        wire = desk.answer()
        wire.ask("identify", nonce=b"n" * 16)
        print(file=process.stdin, flush=True)
        assert len(wire.read_to_end()) == 1
        assert process.wait(HANG_SECONDS) == 0


@slow
@pytest.mark.parametrize(("scheme", "program"), cases())
def test_a_short_program_ends_in_silence_though_nobody_answers(scheme, program, run):
    source = "extends Node\nfunc _ready():\n\tprint(1)" if program != PYTHON else "print(1)"
    with Desk(scheme) as desk:
        process = run(desk.open().destination, *program, source=source)
        assert process.communicate(timeout=HANG_SECONDS) == ("1\n", "")


@slow
@pytest.mark.parametrize("scheme", both_schemes)
def test_a_call_leaves_the_program_its_modules_and_its_low_descriptors(scheme, run, tmp_path):
    source = """
        import os, sys
        before = set(sys.modules)
        print("ready", flush=True)
        sys.stdin.readline()
        print(sorted(set(sys.modules) - before), [it for it in before if it.endswith(".wsproto")])
        print({"_hashlib", "wsproto", "h11"} & before, [os.dup(1) for _ in range(3)])
        """
    for name in "wsproto", "h11", "hashlib", "base64", "stringprep":
        write_script(tmp_path / f"{name}.py", "raise SystemExit('the program has its own')")
    with Desk(scheme) as desk:
        process = run(f"{scheme}localhost:{desk.port}", "main.py", source=source)
        assert process.stdout.readline() == "ready\n"
        wire = desk.open().answer()
        wire.ask("identify", nonce=b"n" * 16)
        wire.ask("hello", protocol=1, token=TOKEN)
        desk.answer().ask("identify", nonce=b"n" * 16)
        loaded = ["_scriptdbg_private.wsproto"] if scheme else []
        assert process.communicate("\n", HANG_SECONDS) == (f"[] {loaded}\nset() [3, 4, 5]\n", "")


@slow
def test_exit_waits_for_nothing_once_the_program_has_closed_our_descriptors(run):
    source = """
        import os, sys
        sys.modules["scriptdbg.server.trio_transport"].FLUSH_SECONDS = 3600
        sys.stdin.readline()
        for number in range(3, 256):
            os.closerange(number, number + 1)
        print("ran on")
        """
    with Desk() as desk:
        process = run(desk.open().destination, "main.py", source=source)
        desk.answer().ask("identify", nonce=b"n" * 16)
        assert process.communicate("\n", HANG_SECONDS) == ("ran on\n", "")
