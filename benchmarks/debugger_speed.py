"""What the debugger costs GDScript, and how fast it answers a client on TCP."""

from __future__ import annotations

import statistics
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import trio

from benchmarks.goals import UNMEASURABLE, judge
from benchmarks.hot_loops import ENDLESS, debugged, seconds_a_pass, undebugged
from benchmarks.processes import RUN
from benchmarks.scripts import PROGRAMS, line_marked
from benchmarks.sessions import next_event
from benchmarks.side_by_side import paired_ratio
from scriptdbg_editor import Client, launch
from scriptdbg_protocol import events, requests

CROWD = PROGRAMS / "crowd.gd"
STEPS = 300
CROWD_SIZE = 200
PAUSES = 15
HABITS = ("wait", "spin")


def report_overhead() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "loop.gd")).write_text(ENDLESS)
        loops = undebugged(script), debugged(script), debugged(script, "n < 0")
        bare, unreached, conditional = seconds_a_pass(script.parent, *loops)
    print(f"A hot loop takes {statistics.median(bare) * 1e9:.0f} ns a pass undebugged")
    name = "  Attached, with a breakpoint that is never reached"
    judge(name, paired_ratio(unreached, bare), at_most=UNMEASURABLE)
    judge("  With a false condition", paired_ratio(conditional, bare))


@asynccontextmanager
async def stopped_crowd(workers: int, habit: str) -> AsyncIterator[Client]:
    async with launch([*RUN, "--wait", str(CROWD), str(workers), habit]) as client:
        line = line_marked(CROWD, "circling")
        await client.request(requests.AddBreakpoint(path=str(CROWD), line=line, temporary=True))
        await client.request(requests.Start())
        await next_event(client, events.DebugEnterThread)
        yield client


async def report_step(workers: int, habit: str, *, batching: bool = False) -> None:
    """Our three fronts ask for batching. A client that does not gets two events for each thread."""
    times = []
    async with stopped_crowd(workers, habit) as client:
        await client.request(requests.SetBatching(enabled=batching))
        for _ in range(STEPS):
            began = time.perf_counter()
            await client.request(requests.Next())
            await next_event(client, events.DebugEnterThread)
            await client.request(requests.GetStackDump())
            _, variables = await client.variables(requests.GetStackFrameVars(frame=0))
            times.append(time.perf_counter() - began)
            assert {"table", "items", "self"} <= {each.name for each in variables}
    beside = f"beside {workers} threads that {habit}{', batched' * batching}"
    report(f"A step with its stack and variables, {beside}", times, 10)


async def report_barrier(habit: str) -> None:
    checked_in, all_read = [], []
    async with stopped_crowd(CROWD_SIZE, habit) as client:
        for _ in range(PAUSES):
            await client.request(requests.Continue())
            await trio.sleep(0.2)  # So that the workers are under way again.
            while client.events.take_nowait():
                pass
            began = time.perf_counter()
            await client.request(requests.Break())
            tids = await everyone_checked_in(client)
            checked_in.append(time.perf_counter() - began)
            async with trio.open_nursery() as nursery:
                for tid in tids:
                    nursery.start_soon(read_stack, client, tid)
            all_read.append(time.perf_counter() - began)
    pause = f"From `break` until {CROWD_SIZE} threads that {habit}"
    report(f"{pause} are checked in and readable", checked_in, 200)
    report(f"{pause} have had their stacks read", all_read)


async def everyone_checked_in(client: Client) -> set[bytes]:
    tids = set()
    async for event in client.events:
        if isinstance(event, events.ThreadPaused | events.DebugEnterThread):
            tids.add(event.tid)
            if len(tids) == CROWD_SIZE + 1:
                break
    return tids


async def read_stack(client: Client, tid: bytes) -> None:
    assert (await client.request(requests.GetStackDump(tid=tid))).frames


def report(name: str, seconds: list[float], goal: float | None = None) -> None:
    unit = f"ms as the median of {len(seconds)}, and {max(seconds) * 1000:.1f} at worst"
    judge(name, statistics.median(seconds) * 1000, unit, at_most=goal)


async def main() -> None:
    report_overhead()
    for workers, batching in (4, False), (CROWD_SIZE, False), (CROWD_SIZE, True):
        for habit in HABITS:
            await report_step(workers, habit, batching=batching)
    for habit in HABITS:
        await report_barrier(habit)


if __name__ == "__main__":
    trio.run(main)
