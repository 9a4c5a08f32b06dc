"""What seeding and recording cost, and how fast one gets about in a long tape of the demo game."""

from __future__ import annotations

import io
import random
import statistics
import sys
import tempfile
import time
import timeit
import tracemalloc
from pathlib import Path

import trio

from benchmarks.goals import FLAT, judge
from benchmarks.processes import RUN, resident_megabytes, usage_of
from benchmarks.scripts import PROGRAMS
from benchmarks.sessions import next_event
from benchmarks.side_by_side import on_one_core
from scriptdbg.explore import schedules_per_second
from scriptdbg.languages.gdscript.supply import supply_instruments
from scriptdbg_editor import Client, launch
from scriptdbg_protocol import events, requests, tapes
from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Hooks
from scriptdbg_vm.runtime.chance import Chance
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.flight import FlightRecorder

ROOT = Path(__file__).parents[1]
GAME = ROOT / "scriptdbg/demo/game/main.gd"
SMALL_PROGRAMS = [ROOT / f"examples/faults/{it}_fixed.gd" for it in ("lock_order", "lost_update")]
RECORDED = {
    "The demo game, 900 frames": ("--frames", 900, GAME),
    "A hot loop": ("--call", "run", PROGRAMS / "hot_loop.gd", 500_000),
    "Four threads on one mutex": ("--call", "time_counter", PROGRAMS / "threaded.gd", 25_000),
}
REPEATS = 3
FRAMES = 36_000
SEEKS = 300
ROUNDS = 25
"""Of each kind of step back, each from another place."""

Times = dict[str, list[float]]


def cpu_seconds(*words: object) -> float:
    usage = usage_of([*RUN, "--no-listen", *map(str, words)])
    return usage.ru_utime + usage.ru_stime


def report_recording(tape: Path) -> None:
    ways = (), ("--seed", 1), ("--seed", 1, "--record", tape)
    for name, words in RECORDED.items():
        times = [[cpu_seconds(*way, *words) for way in ways] for _ in range(REPEATS)]
        free, seeded, recorded = map(min, zip(*times, strict=True))
        judge(f"{name}, seeded", seeded / free, f"times {free:.2f} s of CPU")
        unit = f"times seeded, for a tape of {tape.stat().st_size / 1000:,.0f} KB"
        judge(f"{name}, recorded", recorded / seeded, unit, at_most=1.2)


def report_flight_recorder() -> None:
    frames = 300
    program = Program(Options(GAME, frames=frames, stdout=io.StringIO()))
    program.machine.loader.compile(GAME)
    began = time.process_time()
    program.run()
    frame = (time.process_time() - began) / frames
    tracemalloc.start()
    recorder = FlightRecorder(program.machine, program.options)
    for count in range(2 * FRAMES):
        recorder.actions(count % 256)
    weight, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    without, with_it = (
        min(timeit.repeat("it.actions(5)", globals={"it": it}, number=FRAMES)) / FRAMES
        for it in (Chance(), recorder)
    )
    added = with_it - without
    unit = f"%, or {added * 1e6:.2f} µs of {frame * 1e6:,.0f}"
    judge("The flight recorder, in a frame of the demo game", added / frame * 100, unit, at_most=1)
    judge(f"Its memory, after {2 * FRAMES:,} frames", weight / 1000, "KB")


def report_search() -> None:
    for file in SMALL_PROGRAMS:
        program = SeededProgram(Options(file, stdout=io.StringIO()))
        program.run()
        with on_one_core():
            speed = max(schedules_per_second(file) for _ in range(REPEATS))
        processes = 1 / min(cpu_seconds("--seed", seed, file) for seed in range(REPEATS))
        name = f"Exploring {file.name}, of {program.scheduler.statements} statements"
        unit = f"schedules a second on one core, where `run --seed` manages {processes:.1f}"
        judge(name, speed, unit, at_least=200)


class Player(Hooks):
    """Holds one or two of the sailing keys, or none, for two thirds of a second on average."""

    def __init__(self) -> None:
        self.bits: dict[str, int] = {}
        self._random = random.Random(1)
        self._held = 0

    def actions_held(self) -> int:
        if self._random.random() < 1 / 40:
            across = self._random.choice(["sail_left", "sail_right", "sail_right", ""])
            along = self._random.choice(["sail_up", "sail_down", ""])
            self._held = self.bits.get(across, 0) | self.bits.get(along, 0)
        return self._held


def record_a_game(tape: Path, frames: int) -> float:
    """Give the seconds that it took, which is what a seek to its end would with no checkpoint."""
    player = Player()
    program = SeededProgram(Options(GAME, frames=frames, hooks=player, stdout=io.StringIO()), 1)
    bindings = engine_of(program.machine).actions.bindings()
    player.bits = {name: 1 << bit for bit, (name, _) in enumerate(bindings)}
    began = time.perf_counter()
    if program.run():
        sys.exit("The demo game failed.")
    files.write(program.tape(), tape)
    return time.perf_counter() - began


class Traveller:
    def __init__(self, client: Client, frames: int) -> None:
        self.times: Times = {}
        self._client = client
        self._frames = frames
        self._random = random.Random(1)

    async def go(self, request: requests.Resume | tapes.Seek, row: str = "") -> str:
        """It is timed until the stack has been read too. Give the reason for the stop."""
        began = time.perf_counter()
        await self._client.request(request)
        stop = await next_event(self._client, events.DebugEnterThread)
        await self._client.request(requests.GetStackDump())
        if row:
            self.times.setdefault(row, []).append(time.perf_counter() - began)
        return stop.reason

    async def seek(self, row: str = "") -> None:
        frame = self._random.randrange(self._frames // 100, self._frames)
        assert await self.go(tapes.Seek(frame=frame), row) == "seek"

    async def go_back_to(self, script: str, text: str, thread: str) -> None:
        """To the line that has this text, from random frames, and a step back from there."""
        path = str(GAME.with_name(script))
        lines = enumerate(Path(path).read_text().splitlines(), 1)
        line = next(number for number, each in lines if text in each)
        for kind in ["into", "over", "out"] * ROUNDS:
            await self.seek()
            added = await self._client.request(requests.AddBreakpoint(path=path, line=line))
            row = f"Reverse continue, to a breakpoint on {thread}"
            assert await self.go(tapes.ReverseContinue(), row) == "breakpoint"
            number = added.breakpoints[0].breakpoint_id
            await self._client.request(requests.RemoveBreakpoint(breakpoint_id=number))
            back = tapes.StepBack(kind=kind)  # type: ignore[arg-type]
            assert await self.go(back, f"Step back {kind}, on {thread}") == "step"


async def report_travel(tape: Path, frames: int) -> None:
    straight, began = record_a_game(tape, frames), time.perf_counter()
    async with launch([*RUN, "--wait", str(tape)]) as client:
        traveller, pid = Traveller(client, frames), client.hello.pid
        await traveller.go(tapes.Seek(frame=0))
        opened, at_first = time.perf_counter() - began, resident_megabytes(pid)
        while (await next_event(client, tapes.TapeChanged)).state.indexed < frames:
            pass
        indexed, when_indexed = time.perf_counter() - began, resident_megabytes(pid)
        for _ in range(SEEKS):
            await traveller.seek("Seek to a random frame")
        after_seeks = resident_megabytes(pid)
        await traveller.go_back_to("sea.gd", "return chunks.get(", "main")
        await traveller.go_back_to("surveyors.gd", "surveys += 1", "a worker")
        at_last = resident_megabytes(pid)
    journeys = SEEKS + 2 * 9 * ROUNDS
    print(f"A tape of {frames:,} frames and {tape.stat().st_size / 1000:,.0f} KB")
    print(f"  Running it straight through, with no debugger: {straight:.0f} s")
    print(f"  Opening it, until it is stopped at frame 0: {opened:.2f} s, {at_first:.0f} MB")
    print(f"  Until it is indexed: {indexed:.0f} s, {when_indexed:.0f} MB")
    print(f"  After {SEEKS} seeks: {after_seeks:.0f} MB")
    judge(f"  Memory after all {journeys} journeys", at_last, "MB", at_most=when_indexed * FLAT)
    for row, times in traveller.times.items():
        median = statistics.median(times) * 1000
        unit = f"ms at worst, and {median:.0f} as the median of {len(times)}"
        judge(f"  {row}", max(times) * 1000, unit, at_most=1000)


def main() -> None:
    supply_instruments()
    with tempfile.TemporaryDirectory() as folder:
        tape = Path(folder, "run.tape")
        report_recording(tape)
        report_flight_recorder()
        report_search()
        trio.run(report_travel, tape, FRAMES)


if __name__ == "__main__":
    main()
