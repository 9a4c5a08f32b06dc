"""What seeding and recording cost, and how fast one gets about in a long tape of the demo game."""

from __future__ import annotations

import io
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import trio

from benchmarks.debugger_speed import PROGRAMS, RUN, next_event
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
WORKLOADS = {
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


def print_table(heading: Sequence[str], *rows: Sequence[str]) -> None:
    for row in heading, ["---"] * len(heading), *rows:
        print("|", " | ".join(row), "|")
    print(flush=True)


def cpu_seconds(*words: object) -> float:
    command = [*RUN, "--no-listen", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return usage.ru_utime + usage.ru_stime


def report_recording(tape: Path) -> None:
    ways, rows = [(), ("--seed", 1), ("--seed", 1, "--record", tape)], []
    for name, words in WORKLOADS.items():
        times = [[cpu_seconds(*way, *words) for way in ways] for _ in range(REPEATS)]
        free, seeded, recorded = map(min, zip(*times, strict=True))
        rows.append(
            [
                name,
                f"{free:.2f} s",
                f"{seeded:.2f} s, or {seeded / free:.1f} times",
                f"{recorded / seeded:.2f}",
                f"{tape.stat().st_size / 1000:,.0f} KB",
            ]
        )
    print_table(["CPU time", "Free", "Seeded", "Recorded, times seeded (goal 1.2)", "Tape"], *rows)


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
    share = f"{added * 1e6:.2f} µs of {frame * 1e6:,.0f} µs, or {added / frame:.3%}"
    print_table(
        ["", "Measured", "Goal"],
        ["The flight recorder, in a frame of the demo game", share, "1%"],
        ["Its memory, after 72,000 frames", f"{weight / 1000:.1f} KB", "about 72 KB"],
    )


@contextmanager
def on_one_core() -> Iterator[None]:
    """Where the system allows. Elsewhere too, only one thread runs at a time."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def report_search() -> None:
    rows = []
    for file in SMALL_PROGRAMS:
        program = SeededProgram(Options(file, stdout=io.StringIO()))
        program.run()
        with on_one_core():
            speed = max(schedules_per_second(file) for _ in range(REPEATS))
        processes = 1 / min(cpu_seconds("--seed", seed, file) for seed in range(REPEATS))
        statements = program.scheduler.statements
        rows.append([f"`{file.name}`", str(statements), f"{speed:,.0f}", f"{processes:.1f}"])
    heading = ["Schedules a second on one core", "Statements", "`explore` (goal 200)"]
    print_table([*heading, "A `run --seed` for each"], *rows)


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


def megabytes(pid: int) -> str:
    return f"{int(subprocess.check_output(['ps', '-o', 'rss=', '-p', str(pid)])) / 1024:.0f} MB"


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
        opened, at_first = time.perf_counter() - began, megabytes(pid)
        while (await next_event(client, tapes.TapeChanged)).state.indexed < frames:
            pass
        indexed, when_indexed = time.perf_counter() - began, megabytes(pid)
        for _ in range(SEEKS):
            await traveller.seek("Seek to a random frame")
        after_seeks = megabytes(pid)
        await traveller.go_back_to("sea.gd", "return chunks.get(", "main")
        await traveller.go_back_to("surveyors.gd", "surveys += 1", "a worker")
        at_last = megabytes(pid)
    journeys = SEEKS + 2 * 9 * ROUNDS
    print_table(
        [f"A tape of {frames:,} frames, {tape.stat().st_size / 1000:,.0f} KB", "Time", "Memory"],
        ["Running it straight through, with no debugger", f"{straight:.0f} s", ""],
        ["Opening it, until it is stopped at frame 0", f"{opened:.2f} s", at_first],
        ["Until it is indexed", f"{indexed:.0f} s", when_indexed],
        [f"After {SEEKS} seeks", "", after_seeks],
        [f"After all {journeys} journeys", "", at_last],
    )
    print_table(
        ["Once it is indexed (goal 1 s)", "Count", "Median", "Worst"],
        *(
            [
                row,
                str(len(times)),
                *(f"{it(times) * 1000:.0f} ms" for it in (statistics.median, max)),
            ]
            for row, times in traveller.times.items()
        ),
    )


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
