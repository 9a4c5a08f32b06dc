"""What the debugger costs GDScript, and how fast it answers a client on TCP."""

from __future__ import annotations

import statistics
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from benchmarks.goals import judge
from benchmarks.processes import RUN
from benchmarks.scripts import PROGRAMS, line_marked
from benchmarks.sessions import next_event
from scriptdbg_editor import Client, launch
from scriptdbg_protocol import events, requests

HOT_LOOP, CROWD = PROGRAMS / "hot_loop.gd", PROGRAMS / "crowd.gd"

LOOP_ROUNDS = 500_000
LOOP_REPEATS = 11
STEPS = 300
CROWD_SIZE = 200
PAUSES = 15
HABITS = ("wait", "spin")


async def loop_undebugged() -> float:
    command = [*RUN, "--no-listen", "--call", "run", str(HOT_LOOP), str(LOOP_ROUNDS)]
    return float((await trio.run_process(command, capture_stdout=True)).stdout)


async def loop_attached(condition: str | None = None) -> float:
    """With a breakpoint on the line that never runs, or with a condition on the one after it."""
    async with launch([*RUN, "--wait", "--call", "run", str(HOT_LOOP), str(LOOP_ROUNDS)]) as client:
        line = line_marked(HOT_LOOP, "never") + (condition is not None)
        wanted = requests.AddBreakpoint(path=str(HOT_LOOP), line=line, condition=condition)
        assert (await client.request(wanted)).breakpoints[0].state == "enabled"
        await client.request(requests.Start())
        return float((await next_event(client, events.Output)).entries[0].text)


async def report_overhead() -> None:
    pairs = [(await loop_undebugged(), await loop_attached()) for _ in range(LOOP_REPEATS)]
    bare, debugged = map(min, zip(*pairs, strict=True))
    conditional = min([await loop_attached("n < 0") for _ in range(2)])
    print(f"Hot loop, best of {LOOP_REPEATS}: {bare / 1000:.0f} ms undebugged")
    judge("  Attached, with a breakpoint that is never reached", debugged / bare, at_most=1.05)
    each = (conditional - bare) / LOOP_ROUNDS
    print(f"  With a false condition: {conditional / bare:.1f} times, {each:.1f} µs a pass")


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
    await report_overhead()
    for workers, batching in (4, False), (CROWD_SIZE, False), (CROWD_SIZE, True):
        for habit in HABITS:
            await report_step(workers, habit, batching=batching)
    for habit in HABITS:
        await report_barrier(habit)


if __name__ == "__main__":
    trio.run(main)
