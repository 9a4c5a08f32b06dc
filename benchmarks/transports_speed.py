"""Each transport beside plain TCP: a step, throughput, and what a target costs in CPU and memory.

The gateway shares the client's process, as it does in `attach` and `edit`.
"""

from __future__ import annotations

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import trio

from benchmarks.goals import judge
from benchmarks.processes import RUN, resident_megabytes
from benchmarks.sessions import next_event
from scriptdbg.cli import gdscript
from scriptdbg.cli.options import ProgramOptions
from scriptdbg.server.pair import Pair
from scriptdbg_editor import Client, connect, launch
from scriptdbg_editor.connection.connecting import connect_over
from scriptdbg_editor.connection.pair_stream import PairStream
from scriptdbg_editor.launching.program import new_token
from scriptdbg_editor.remote.waiting import Expectation, Reception
from scriptdbg_protocol import events, requests
from scriptdbg_protocol.targets import TOKEN_VARIABLE

STEPS = 300
FETCHES = 30
IDLE_SECONDS = 5
MIB = 1024 * 1024

LOOP = """extends Node
func _ready():
	var table := {"name": "loop", "at": Vector2(1, 2)}
	var passes := 0
	breakpoint
	while true:
		passes += 1
"""
IDLER = f"""import time
time.sleep(1)
began = time.process_time()
time.sleep({IDLE_SECONDS})
print((time.process_time() - began) / {IDLE_SECONDS})
"""
STOPPER = "print(flush=True)\nbreakpoint()\ninput()\n"


@asynccontextmanager
async def awaited(expected: Expectation) -> AsyncIterator[tuple[Reception, list[str]]]:
    """With the options that send `run` there."""
    reception = Reception(expected)
    async with reception.opened(lambda news: None):
        (invitation,) = reception.invitations
        yield reception, ["--mailbox" if expected.mailboxes else "--connect", invitation.place]


@asynccontextmanager
async def reached(expected: Expectation, *program: str | Path) -> AsyncIterator[Client]:
    async with awaited(expected) as (reception, words):
        with subprocess.Popen(
            [*RUN, *words, "--wait", *program], stdout=subprocess.DEVNULL
        ) as target:
            try:
                record = await reception.next_target()
                async with connect(record.address, record.token) as client:
                    yield client
            finally:
                target.kill()


async def report_speed(name: str, client: Client) -> None:
    await client.request(requests.Start())
    await next_event(client, events.DebugEnterThread)
    times = []
    for _ in range(STEPS):
        began = time.perf_counter()
        await client.request(requests.Next())
        await next_event(client, events.DebugEnterThread)
        await client.request(requests.GetStackDump())
        _, variables = await client.variables(requests.GetStackFrameVars(frame=0))
        times.append((time.perf_counter() - began) * 1000)
        assert {"table", "passes"} <= {each.name for each in variables}
    began = time.perf_counter()
    for _ in range(FETCHES):
        assert len((await client.request(requests.GetSource(path="large.gd"))).text) == MIB
    rate = FETCHES / (time.perf_counter() - began)
    print(f"{name:<22}{statistics.median(times):>8.1f} ms{max(times):>8.1f} ms{rate:>8.0f} MiB/s")


def report_pair(script: str) -> None:
    """It takes a process of its own, whose main thread is the program's."""
    pair = Pair()

    async def converse() -> None:
        end = pair.connect()
        async with connect_over(PairStream(end, end.close), os.environ[TOKEN_VARIABLE]) as client:
            await report_speed("in-process pair", client)
            sys.stdout.flush()
            os._exit(0)

    threading.Thread(target=trio.run, args=(converse,), daemon=True).start()
    gdscript.run(ProgramOptions(script), pair, wait=True)


async def report_idle(name: str, words: Sequence[str], idler: Path) -> None:
    share = float((await trio.run_process([*RUN, *words, idler], capture_stdout=True)).stdout)
    print(f"{name:<40}{share:>8.2%}")


def weigh_undebugged(stopper: Path) -> float:
    command, pipe = [sys.executable, str(stopper)], subprocess.PIPE
    environment = os.environ | {"PYTHONBREAKPOINT": "0"}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment) as process:
        assert process.stdout
        process.stdout.readline()
        weight = resident_megabytes(process.pid)
        process.communicate(b"\n")
    return weight


async def report_memory(name: str, client: Client, undebugged: float) -> None:
    await client.request(requests.Start())
    await next_event(client, events.DebugEnterThread)
    await client.request(requests.GetStackDump())
    await client.variables(requests.GetStackFrameVars(frame=0))
    added = resident_megabytes(client.hello.pid) - undebugged
    judge(f"Memory added by {name}", added, "MB", at_most=30)


async def main(folder: Path) -> None:
    os.environ[TOKEN_VARIABLE] = new_token()
    script, idler, box = folder / "loop.gd", folder / "idler.py", folder / "mailbox"
    script.write_text(LOOP)
    idler.write_text(IDLER)
    (folder / "large.gd").write_text("#" * MIB)
    ways = {
        "--connect": Expectation(addresses=(":0",)),
        "--connect ws://": Expectation(addresses=("ws://:0",)),
        "--mailbox": Expectation(mailboxes=(box,)),
    }

    print(f"A step with its stack and variables (median and worst of {STEPS}), and 1 MiB replies")
    async with launch([*RUN, "--wait", str(script)]) as client:
        await report_speed("listening TCP", client)
    for name, expected in ways.items():
        async with reached(expected, script) as client:
            await report_speed(name, client)
    sys.stdout.flush()
    await trio.run_process([sys.executable, "-m", __spec__.name, script])

    (stopper := folder / "stopper.py").write_text(STOPPER)
    undebugged = weigh_undebugged(stopper)
    print(f"\nA Python target at a stop, which holds {undebugged:.1f} MB undebugged")
    async with launch([*RUN, "--wait", "--python", sys.executable, str(stopper)]) as client:
        await report_memory("listening TCP", client, undebugged)
    for name, expected in ways.items():
        async with reached(expected, "--python", sys.executable, stopper) as client:
            await report_memory(name, client, undebugged)

    print(f"\nThe share of a core that a sleeping Python target takes, over {IDLE_SECONDS} s")
    await report_idle("listening TCP", [], idler)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        nobody = ["--connect", f":{silent.getsockname()[1]}"]
        await report_idle("--connect, with nobody there", nobody, idler)
    for name in "--connect", "--mailbox":
        async with awaited(ways[name]) as (_, words):
            await report_idle(f"{name}, present with no client", words, idler)
    await report_idle("--mailbox, with nobody there", ["--mailbox", str(box)], idler)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        report_pair(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            trio.run(main, Path(scratch))
