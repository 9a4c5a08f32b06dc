"""What every transport must do, under both loops. The client is the one that shares no code with
the product. Most tests share one target, and leave it running with no breakpoint."""

import itertools
import socket
import struct
import sys
from contextlib import ExitStack

import pytest

from tests.process.support import MOST_BYTES_ADDED, outcome_of
from tests.support.debuggee import labelled_lines, scriptdbg, write_script
from tests.support.wire import DISCARDABLE, MAIN, OTHER, frame, until
from tests.transports.carriers import CARRIERS, LOOPS, carried, piped

MIB = 1024 * 1024
FLOOD = 3000
slow = pytest.mark.slow

GAME = f"""
    extends Node
    func _ready():
        EngineDebugger.register_message_capture("test", capture)
        EngineDebugger.send_message("test:ready", [])

    func _process(delta):
        pass

    func capture(message, data):
        if message == "echo":
            EngineDebugger.send_message("test:echoed", data)
        else:
            Callable(self, message).call_deferred(data[0])
        return true

    func work(job):
        var worker := Thread.new()
        worker.start(double.bind(21))
        print(job, " gave ", worker.wait_to_finish())

    func double(number):
        var twice: int = number * 2  #@double
        return twice  #@return

    func flood(job):
        for line in {FLOOD}:
            print(job, " ", line)
        breakpoint
"""

_jobs = itertools.count()


def everywhere(is_quick=lambda carrier, loop: False):
    return [
        pytest.param(each, id="-".join(each), marks=() if is_quick(*each) else slow)
        for each in itertools.product(CARRIERS, LOOPS)
    ]


@pytest.fixture(
    scope="module", params=everywhere(lambda carrier, loop: carrier != "listen" and loop == "trio")
)
def target(request, tmp_path_factory):
    carrier, loop = request.param
    folder = tmp_path_factory.mktemp("conformance")
    write_script(folder / "large.gd", "# " + "x" * MIB)
    with carried(carrier, write_script(folder / "main.gd", GAME), *LOOPS[loop]) as started:
        started.has_threads = loop == "trio"
        first = started.attach()
        first.ask("start")
        first.expect("test:ready")
        first.close()
        yield started


@pytest.fixture
def connect(target):
    """Gives a client that has said hello, or else a bare connection."""
    with ExitStack() as clients:

        def connect(*, hello=True):
            client = target.attach() if hello else target.connect()
            clients.callback(client.close)
            return client

        yield connect


def order(client, what):
    """Have main call a function of the game's. Gives the name that its prints begin with."""
    job = f"job{next(_jobs)}"
    client.ask(f"test:{what}", data=[job])
    return job


def stop_a_worker(client):
    client.set_breakpoints("double")
    return order(client, "work"), client.stop(reason="breakpoint")


def let_it_finish(client, job):
    client.set_breakpoints()
    client.ask("continue")
    client.wait_for_print(f"{job} gave 42")


def test_hello_names_the_target(target, connect):
    wanted = {"protocol": 1, "pid": target.process.pid, "name": "main.gd", "started": True}
    assert connect().hello.matches("hello", wanted)


def test_a_stranger_is_told_why_and_nothing_else(target, connect):
    token = target.record.token
    openings = {
        frame(OTHER, "hello", {"protocol": 1, "token": token + "x"}): "token is wrong",
        frame(OTHER, "get_threads", {"token": token}): "must be hello",
        b"GET / HTTP/1.1\r\n\r\n": "garbled frame",
    }
    for opening, cause in openings.items():
        stranger = connect(hello=False)
        stranger.socket.sendall(opening + frame(OTHER, "get_threads", {}))
        (refusal,) = stranger.read_to_end()
        assert (refusal.code, cause in refusal.message) == ("unauthorized", True), refusal


def test_each_channel_carries_its_own_messages(connect):
    client = connect()
    assert client.ask("get_threads").came_on == OTHER
    for channel in MAIN, DISCARDABLE:
        assert client.ask("test:echo", channel=channel, data=[channel]).came_on == MAIN
        assert client.expect("test:echoed").data == [channel]
        assert client.refusal("get_threads", channel=channel).code == "wrong_channel"
    assert client.refusal("test:echo", channel=OTHER, data=[]).code == "wrong_channel"


def test_a_worker_stops_shows_its_stack_and_variables_steps_and_goes_on(target, connect):
    client = connect()
    job, stop = stop_a_worker(client)
    assert stop.is_main != target.has_threads
    assert (client.functions()[0], client.label()) == ("double", "double")
    assert client.trail("next") == ["return"]
    assert client.locals() == {"number": "21", "twice": "42"}
    let_it_finish(client, job)


@slow
def test_order_holds_within_each_channel(connect):
    client, numbers = connect(), list(range(1000, 1100))
    both = (
        frame(OTHER, "get_breakpoints", {"id": n}) + frame(MAIN, "test:echo", {"data": [n]})
        for n in numbers
    )
    client.socket.sendall(b"".join(both))
    assert [client.expect("test:echoed").data[0] for _ in numbers] == numbers
    client.expect(re=numbers[-1])
    assert [each.re for each in client.log if each.get("re") in numbers] == numbers


@slow
def test_a_frame_may_be_split_at_any_byte(connect):
    client, other = connect(), connect()
    for cut in range(1, len(frame(OTHER, "get_breakpoints", {"id": 101}))):
        whole = frame(OTHER, "get_breakpoints", {"id": 100 + cut})
        client.socket.sendall(whole[:cut])
        other.ask("get_breakpoints")  # Meanwhile the first part travels alone.
        client.socket.sendall(whole[cut:])
        assert client.expect(re=100 + cut).breakpoints == []


@slow
def test_the_largest_frames_pass_both_ways(connect):
    client = connect()
    text = "".join(f"{n:08x}" for n in range(MIB - 16))
    client.ask("test:echo", data=[text])
    is_whole = client.expect("test:echoed").data == [text]  # Spares pytest a diff of 8 MiB.
    assert is_whole


@slow
@pytest.mark.parametrize(
    ("wire", "cause"),
    [
        (struct.pack("<I", OTHER << 24 | 8 * MIB + 1), "oversized frame"),
        (b"\x00\x00\x00\x09", "no channel 9"),
    ],
    ids=["oversized", "garbled"],
)
def test_a_broken_stream_is_explained_and_ends_no_other(connect, wire, cause):
    client, other = connect(), connect()
    client.socket.sendall(wire)
    client.read_to_end()
    assert cause in client.expect("error").message
    assert other.ask("get_threads").threads


@slow
def test_a_flood_of_output_comes_ahead_of_the_stop(connect):
    client = connect()
    job = order(client, "flood")
    client.stop()
    numbers = [int(text.split()[1]) for text in client.printed() if text.startswith(f"{job} ")]
    dropped = sum(batch.dropped for batch in client.heard("output"))
    client.ask("continue")
    assert numbers == sorted(numbers)
    assert (numbers[-1], len(numbers) + dropped) == (FLOOD - 1, FLOOD)


@slow
def test_clients_share_a_stop_and_a_late_one_is_told_of_it(connect):
    first, second = connect(), connect()
    job, stop = stop_a_worker(first)
    late = connect()
    assert second.stop() == late.stop() == stop
    first.close()
    assert late.do("next") == second.stop()
    assert late.label() == "return" and not second.heard("stack_dump")
    let_it_finish(second, job)


@slow
def test_a_client_that_stops_reading_holds_up_no_other_and_loses_nothing(connect):
    idle, client = connect(), connect()
    asked = [idle.send("get_source", path="large.gd") for _ in range(14)]
    idle.socket.recv(1, socket.MSG_PEEK)
    job, _ = stop_a_worker(client)
    assert client.trail("next") == ["return"]
    let_it_finish(client, job)
    assert {len(idle.expect(re=each).text) for each in asked} == {MIB + 2}


@slow
@pytest.mark.parametrize("is_reset", [False, True], ids=["closed", "reset"])
def test_a_client_that_vanishes_at_a_stop_leaves_nobody_parked_and_can_come_back(
    target, connect, is_reset
):
    client = connect()
    job, _ = stop_a_worker(client)
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", is_reset, 0))
    client.close()
    until(lambda: f"{job} gave 42" in target.stdout)
    again = connect()
    assert again.ask("get_breakpoints").breakpoints == []
    job, _ = stop_a_worker(again)
    let_it_finish(again, job)


@pytest.mark.parametrize("way", everywhere())
def test_a_held_program_starts_and_its_last_output_and_its_end_reach_every_client(tmp_path, way):
    carrier, loop = way
    source = """
        extends Node
        func _ready():
            for line in 500:
                print(line)
            get_tree().quit(7)
    """
    with carried(carrier, write_script(tmp_path / "main.gd", source), *LOOPS[loop]) as target:
        clients = target.attach(), target.attach()
        assert not clients[0].hello.started
        clients[0].send("start")
        for client in clients:
            assert client.read_to_end()[-1].matches("exited", {"code": 7})
            assert client.printed() == [str(line) for line in range(500)]
            client.close()
        assert target.wait() == 7


@slow
def test_pipes_pass_all_that_needs_only_one_client(tmp_path):
    with piped(write_script(tmp_path / "main.gd", GAME)) as client:
        client.ask("start")
        client.expect("test:ready")
        test_each_channel_carries_its_own_messages(lambda: client)
        test_a_worker_stops_shows_its_stack_and_variables_steps_and_goes_on(
            client.debuggee, lambda: client
        )
        test_order_holds_within_each_channel(lambda: client)
        test_the_largest_frames_pass_both_ways(lambda: client)
        test_a_flood_of_output_comes_ahead_of_the_stop(lambda: client)


@slow
@pytest.mark.parametrize("carrier", ["listen", "tcp", "ws", "mailbox", "pipes"])
def test_a_python_program_is_debugged_to_its_end(tmp_path, carrier):
    source = """
        import sys, threading
        def double(number):
            twice = number * 2  #@double
            print(twice)  #@print
        worker = threading.Thread(target=double, args=(21,))
        worker.start()
        worker.join()
        sys.exit(5)
    """
    script = write_script(tmp_path / "main.py", source)
    with ExitStack() as stack:
        if carrier == "pipes":
            client = stack.enter_context(piped(script))
        else:
            client = stack.enter_context(carried(carrier, script)).attach()
        assert not client.run_to("double").is_main
        assert client.trail("next") == ["print"]
        assert client.locals() == {"number": "21", "twice": "42"}
        client.set_breakpoints()
        client.send("continue")
        assert (client.exit_code(), client.printed()) == (5, ["42"])


@slow
def test_a_tape_that_calls_can_go_back(tmp_path):
    source = """
        extends Node
        func _ready():
            var count = 1
            count += 1  #@add
            print(count)  #@print
    """
    script, tape = write_script(tmp_path / "main.gd", source), tmp_path / "run.tape"
    assert scriptdbg("run", "--record", tape, script).returncode == 0
    with carried("ws", tape) as target:
        client = target.attach()
        client.ask("add_breakpoint", path=str(script), line=labelled_lines(script)["print"])
        client.ask("start")
        client.stop(reason="breakpoint")
        assert client.locals() == {"count": "2"}
        client.do("step_back")
        assert client.locals() == {"count": "1"}


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@pytest.mark.parametrize("carrier", ["tcp", "mailbox", "ws"])
def test_the_memory_that_a_python_program_gains_is_bounded(tmp_path, carrier):
    source = """
        status = open("/proc/self/status")
        print(int(status.read().split("VmRSS:")[1].split()[0]) * 1024)  #@here
    """
    for run in "compiling", "measured":
        with carried(carrier, script := write_script(tmp_path / run / "main.py", source)) as target:
            client = target.attach()
            client.run_to("here")
            client.variables()
            assert client.finish() == 0
    assert int(target.stdout) - int(outcome_of(sys.executable, script).stdout) <= MOST_BYTES_ADDED
