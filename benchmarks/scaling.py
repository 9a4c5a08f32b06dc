"""How a target's time and memory grow, from the usual size of each thing to ten times that.

Each case runs in a fresh target, and a time is the least CPU time that the target took over a phase
(on Linux; elsewhere it is the clock's). Start-up and memory are net of the same case at size 1.
Starting Python varies by more than a small case adds to it, so the three sizes start side by side.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.goals import judge
from benchmarks.graphs_speed import chain
from benchmarks.processes import cpu_seconds, resident_megabytes
from benchmarks.sessions import Session, attached
from benchmarks.side_by_side import run_together
from benchmarks.tapes_speed import record_a_game
from scriptdbg.languages.gdscript.supply import supply_instruments
from tests.support.debuggee import write_script

ROUNDS = 3
START_UPS = 5
STEPS = 20
IN_LINE = 15
"""Ten times the work, with room for caches and noise. A square would give 100."""
START_UP, MEMORY = "start-up", "memory"
NOISE = {START_UP: 20.0, MEMORY: 1.0}
"""In ms and MB. A net figure that is less than this counts as this much."""

CROWDS = {
    ".gd": """
        extends Node
        var gate := Semaphore.new()
        var begun := Semaphore.new()
        func work():
            begun.post()
            gate.wait()
        func _ready():
            var threads := []
            for index in {size}:
                threads.append(Thread.new())
                threads[-1].start(work)
            for index in {size}: begun.wait()
            breakpoint
            for index in {steps}:
                index += 1
            for thread in threads: gate.post()
            for thread in threads: thread.wait_to_finish()
            breakpoint
    """,
    ".py": """
        import threading
        gate, begun = threading.Event(), threading.Semaphore(0)
        def work():
            begun.release()
            gate.wait()
        threads = [threading.Thread(target=work) for _ in range({size})]
        for thread in threads: thread.start()
        for thread in threads: begun.acquire()
        breakpoint()
        for index in range({steps}):
            index += 1
        gate.set()
        for thread in threads: thread.join()
        breakpoint()
        pass
    """,
}
SCENE = """
    extends Node
    class Walker extends Node:
        var age := 0.0
        func _process(delta): age += delta
    var frames := 0
    func _ready():
        for index in {size}: add_child(Walker.new())
        breakpoint
    func _process(delta):
        frames += 1
        if frames == 10:
            breakpoint
            for child in get_children(): child.queue_free()
        if frames == 12:
            breakpoint
"""
HEADS = {".gd": "extends Node", ".py": "import sys"}
FUNCTION_LINES = 4
FUNCTIONS = {
    ".gd": "func f{0}(n):\n\tif n > {0}:\n\t\tn -= 1\n\treturn n + 1\n",
    ".py": "def f{0}(n):\n    if n > {0}:\n        n -= 1\n    return n + 1\n",
}
CALLS = {
    ".gd": "func _ready():\n\tbreakpoint\n\tfor n in {0}: call('f%d' % n, n)\n\tbreakpoint\n",
    ".py": "breakpoint()\nfor n in range({0}): globals()[f'f{{n}}'](n)\nbreakpoint()\npass\n",
}


class Meter:
    """The least figure of each phase, over the runs of a case at one size."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.figures: dict[str, float] = {}
        self._pid = 0
        self._mark = 0.0

    @contextmanager
    def target(self, *words: object) -> Iterator[Session]:
        self._mark = 0.0 if sys.platform == "linux" else time.perf_counter()
        with attached(*words) as session:
            self._pid = session.pid
            session.ask("set_batching", enabled=True)
            yield session

    def end(self, phase: str) -> None:
        """It began where the last one ended."""
        began, self._mark = self._mark, cpu_seconds(self._pid)
        self.note(phase, (self._mark - began) * 1000)

    def weigh(self) -> None:
        self.note(MEMORY, resident_megabytes(self._pid))

    def note(self, name: str, figure: float) -> None:
        self.figures[name] = min(figure, self.figures.get(name, figure))


class StartUpMeter(Meter):
    """It cuts the case short."""

    class Done(Exception):
        pass

    def end(self, phase: str) -> None:
        super().end(phase)
        raise self.Done


def threads(suffix: str, size: int, meter: Meter) -> None:
    text = CROWDS[suffix].format(size=size, steps=STEPS)
    with meter.target(write_script(meter.folder / f"crowd{suffix}", text)) as session:
        session.time_stop("start")
        meter.end(START_UP)
        for _ in range(STEPS):
            session.time_stop("next")
        meter.end(f"{STEPS} steps")
        assert len(session.ask("get_threads").threads) == size + 1
        session.ask("get_stacks")
        session.ask("get_locks")
        meter.end("threads, stacks and locks")
        meter.weigh()
        session.time_stop("continue")
        meter.end("joining them")


def scene(size: int, meter: Meter) -> None:
    script = write_script(meter.folder / "scene.gd", SCENE.format(size=size))
    with meter.target(script) as session:
        session.time_stop("start")
        meter.end(START_UP)
        assert len(session.ask("scene:poll_tree").node_ids) > size
        session.ask("scene:request_scene_tree")
        meter.end("reading the tree")
        session.time_stop("continue")
        meter.end("10 frames")
        meter.weigh()
        session.time_stop("continue")
        meter.end("freeing them")


def graph(size: int, meter: Meter) -> None:
    (file := meter.folder / "chain.graph.json").write_text(chain(size + 4))
    with meter.target("--call", "work", file) as session:
        for anchor in "set0", f"set{size // 2}":
            session.ask("add_breakpoint", path=file.name, anchor=anchor)
        session.time_stop("start")
        meter.end(START_UP)
        session.ask("get_diagram", path=file.name)
        meter.end("its diagram")
        meter.weigh()
        session.ask("set_trace", paths=[file.name])
        if size > 1:
            session.time_stop("continue")
        meter.end("a traced run")


def write_functions(folder: Path, suffix: str, count: int) -> Path:
    """A program that stops, calls each of its functions, and stops again."""
    functions = "".join(map(FUNCTIONS[suffix].format, range(count)))
    text = f"{HEADS[suffix]}\n{functions}{CALLS[suffix].format(count)}"
    return write_script(folder / f"long{suffix}", text)


def lines(suffix: str, size: int, meter: Meter) -> None:
    script = write_functions(meter.folder, suffix, size // FUNCTION_LINES + 1)
    with meter.target(script) as session:
        session.time_stop("start")
        meter.end(START_UP)
        session.ask("get_source", path=script.name)
        session.ask("add_breakpoint", path=script.name, line=3, condition="n < 0")
        session.time_stop("continue")
        meter.end("its text, a breakpoint and a run")
        meter.weigh()


def breakpoints(suffix: str, size: int, meter: Meter) -> None:
    """The program grows with them, since each has a function of its own."""
    script = write_functions(meter.folder, suffix, size)
    wanted = [{"line": FUNCTION_LINES * n + 3, "condition": "n < 0"} for n in range(size)]
    with meter.target(script) as session:
        session.time_stop("start")
        meter.end(START_UP)
        placed = session.ask("set_breakpoints", path=script.name, breakpoints=wanted).breakpoints
        assert [each["state"] for each in placed] == ["enabled"] * size
        meter.end("setting them")
        session.time_stop("continue")
        meter.end("passing each")
        meter.weigh()
        session.ask("set_breakpoints", path=script.name, breakpoints=[])
        meter.end("removing them")


def clients(size: int, meter: Meter) -> None:
    script = write_script(meter.folder / "crowd.gd", CROWDS[".gd"].format(size=4, steps=STEPS))
    with meter.target(script) as session, ExitStack() as stack:
        session.time_stop("start")
        others = [stack.enter_context(closing(Session(session.pid))) for _ in range(size)]
        for each in others:
            each.expect("debug_enter_thread")
        meter.end(START_UP)
        for _ in range(STEPS):
            session.time_stop("next")
            for each in others:
                each.expect("debug_enter_thread")
                each.ask("get_stack_dump")
        meter.end(f"{STEPS} steps that each follows")
        meter.weigh()


def tape(size: int, meter: Meter) -> None:
    """Another process makes the index."""
    if not (file := meter.folder / f"{size}.tape").exists():
        record_a_game(file, size)
    with meter.target(file) as session:
        session.ask("seek", frame=0)
        session.expect("debug_enter_thread")
        meter.end(START_UP)
        began = time.perf_counter()
        while size > 1 and session.expect("tape_changed").state["indexed"] < size:
            pass
        meter.end("taking in its index")
        meter.note("the wait for that, by the clock", (time.perf_counter() - began) * 1000)
        for fifth in 4, 1, 3, 2:
            session.ask("seek", frame=size * fifth // 5)
            session.expect("debug_enter_thread")
        meter.end("4 seeks")
        meter.weigh()


Case = Callable[[int, Meter], None]
CASES: dict[str, tuple[int, Case]] = {
    "GDScript threads": (50, partial(threads, ".gd")),
    "Python threads": (50, partial(threads, ".py")),
    "Scene nodes": (2000, scene),
    "Graph nodes": (1000, graph),
    "GDScript lines": (4000, partial(lines, ".gd")),
    "Python lines": (4000, partial(lines, ".py")),
    "GDScript breakpoints": (500, partial(breakpoints, ".gd")),
    "Python breakpoints": (500, partial(breakpoints, ".py")),
    "Clients": (10, clients),
    "Frames of a tape": (600, tape),
}


def start_up(case: Case, size: int, folder: Path) -> float:
    meter = StartUpMeter(folder)
    with suppress(meter.Done):
        case(size, meter)
    return meter.figures[START_UP]


def report(name: str, usual: int, case: Case, folder: Path) -> None:
    meters = {size: Meter(folder / str(size)) for size in (1, usual, 10 * usual)}
    for _ in range(ROUNDS):
        for size, meter in meters.items():
            meter.folder.mkdir(exist_ok=True)
            case(size, meter)
    runs = [partial(start_up, case, size, meter.folder) for size, meter in meters.items()]
    for meter, times in zip(meters.values(), run_together(runs, START_UPS), strict=True):
        meter.figures[START_UP] = mean(times)
    least, some, many = (each.figures for each in meters.values())
    print(f"{name}, from {usual:,} to {10 * usual:,}")
    for phase in sorted(some, key=MEMORY.__eq__):
        before, after = some[phase], many[phase]
        if phase in NOISE:
            before, after = (max(each - least[phase], NOISE[phase]) for each in (before, after))
        unit = f"times, from {before:,.1f} to {after:,.1f} {'MB' if phase == MEMORY else 'ms'}"
        judge(f"  {name}, {phase}", after / before, unit, at_most=IN_LINE)


def main(words: list[str]) -> None:
    """Only the cases whose names have one of these words, if there are any."""
    supply_instruments()
    for name, (usual, case) in CASES.items():
        if not words or any(word in name for word in words):
            with tempfile.TemporaryDirectory() as folder:
                report(name, usual, case, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
