"""`scriptdbg.start_client`. Each test has a process of its own, since the debugger stays."""

import sys

import pytest

from tests.process.support import outcome_of, run
from tests.support.debuggee import write_script

slow = pytest.mark.slow

OPENING = """
import os, sys, threading
import trio
import scriptdbg, scriptdbg_editor
from scriptdbg_protocol import events, requests
from scriptdbg_protocol.targets import read_records

def double(number):
    return number * 2

async def next_stop(client):
    async for event in client.events:
        if isinstance(event, events.DebugEnterThread):
            return event

async def number_at_stop(client):
    await client.request(requests.AddBreakpoint(function="double"))
    await client.request(requests.Start())
    await next_stop(client)
    assert double(1) == 2  # The program's code, with a breakpoint, behind the barrier.
    return (await client.request(requests.Evaluate(frame=0, expression="number"))).value

def look(number):
    seen = scriptdbg.start_client(number_at_stop, wait=True)
    double(number)
    print(seen.result())
"""


@pytest.fixture
def program(tmp_path):
    def write(text):
        body = write_script(tmp_path / "main.py", text).read_text()
        return write_script(tmp_path / "main.py", OPENING + body)

    return write


def test_a_program_stops_itself_with_no_port_and_can_listen_later(program):
    script = program("""
        made = []
        watched = "socket.bind", "socket.connect"
        sys.addaudithook(lambda name, _: name in watched and made.append(name))
        look(3)
        worker = threading.Thread(target=look, args=[4])
        worker.start()
        worker.join()
        print(made, read_records())

        async def join_by_port(client, address):
            async with scriptdbg_editor.attach(address) as other:
                return [each.name for each in (await other.request(requests.GetThreads())).threads]

        address = scriptdbg.listen()
        print([each.address for each in read_records()] == [address] == [scriptdbg.listen()])
        print(scriptdbg.start_client(join_by_port, address).result())
    """)
    assert outcome_of(sys.executable, script) == (0, "3\n4\n[] []\nTrue\n['MainThread']\n", "")


@slow
def test_under_run_it_joins_the_same_debugger_and_is_no_deadlock(program):
    script = program("""
        from scriptdbg_protocol.findings import Found

        look(5)

        async def leave_then_wake(client, woken):
            await client.request(requests.Start())
            await trio.sleep(2)  # Long enough for the patrol to look, on most machines.
            woken.release()
            await client.request(requests.GetThreads())
            return [it for it in iter(client.events.take_nowait, None) if isinstance(it, Found)]

        woken = threading.Semaphore(0)
        heard = scriptdbg.start_client(leave_then_wake, woken, wait=True)
        woken.acquire()
        print(heard.result(), len(read_records()))
    """)
    assert run(script) == (0, "5\n[] 1\n", "")


@slow
def test_a_function_that_fails_leaves_nobody_held_or_parked(program):
    script = program("""
        async def fail_at_once(client):
            raise KeyError("early")

        async def fail_at_a_stop(client):
            await number_at_stop(client)
            raise KeyError("late")

        for function in fail_at_once, fail_at_a_stop:
            failure = scriptdbg.start_client(function, wait=True)
            double(1)
            print(repr(failure.exception()))
        try:
            scriptdbg.start_client("panel")
        except TypeError as error:
            print(error)
    """)
    assert outcome_of(sys.executable, script).stdout.splitlines() == [
        "KeyError('early')",
        "KeyError('late')",
        "start_client needs an async function, not 'panel'",
    ]


@slow
def test_two_clients_share_a_stop_and_a_fork_has_neither(program):
    script = program("""
        async def overhear(client):
            return (await next_stop(client)).reason

        heard = scriptdbg.start_client(overhear)
        look(6)
        print(heard.result(), flush=True)
        if not os.fork():
            look(7)
            sys.stdout.flush()
            os._exit(0)
        os.wait()
    """)
    assert outcome_of(sys.executable, script).stdout == "6\nbreakpoint\n7\n"


@slow
def test_a_host_stops_a_thread_of_a_mod_that_it_loaded_before(program, tmp_path):
    mod = """
        var worker := Thread.new()
        func score(number):
            worker.start(double.bind(number))
            return worker.wait_to_finish()
        func double(number):
            return number * 2
    """
    script = program(f"""
        from scriptdbg_vm import Mods

        with Mods() as mods:
            mod = mods.load({str(write_script(tmp_path / "mod.gd", mod))!r})
            seen = scriptdbg.start_client(number_at_stop, wait=True)
            print(mod.call("score", 21), seen.result())
    """)
    assert outcome_of(sys.executable, script) == (0, "42 21\n", "")
