"""A graph against the same GDScript under each kind of debugging, and what a large graph costs."""

from __future__ import annotations

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.sessions import Session, attached
from scriptdbg_vm import Mods
from tests.support.debuggee import scriptdbg, write_script
from tests.support.graph_building import graph, node, wire

PASSES = 20_000
STEPS = 200
SIZES = 100, 1000, 10_000
WORKS = "work.graph.json", "work.gd"

MAIN = f"""
    extends SceneTree
    func _init():
        var works = [load("{WORKS[0]}").new(), load("{WORKS[1]}").new()]
        var least = [INF, INF]
        for attempt in 5:
            for index in 2:
                var began := Time.get_ticks_usec()
                works[index].work({PASSES})
                least[index] = min(least[index], Time.get_ticks_usec() - began)
        assert(works[0].total == works[1].total)
        print(least)
        quit()
"""
SCRIPT = """
    var total := 0
    func work(passes: int):
        for index in passes:
            if index % 3 == 0:
                note(index)
            else:
                total = total + 1
    func note(amount: int):
        total = total + amount
    func idle():
        pass
"""
GRAPH = graph(
    node("work", "custom", "loop", {"parameters": ["passes: int"]}),
    node("loop", "for_range", {"body": "check"}, end=wire("work.passes")),
    node("rest", "remainder", a=wire("loop.index"), b=3),
    node("is_third", "equal", a=wire("rest"), b=0),
    node("check", "branch", {"true": "tell", "false": "count"}, condition=wire("is_third")),
    node("tell", "call", None, "note", amount=wire("loop.index")),
    node("total", "get", None, "total"),
    node("one_more", "add", a=wire("total"), b=1),
    node("count", "set", None, "total", value=wire("one_more")),
    node("note", "custom", "keep", {"parameters": ["amount: int"]}),
    node("sum", "add", a=wire("total"), b=wire("note.amount")),
    node("keep", "set", None, "total", value=wire("sum")),
    node("idle", "custom"),
    variables={"total": {"type": "int"}},
)


def chain(size: int) -> str:
    """One event, and then nodes that each add to a variable, as a graph editor would save them."""
    nodes = [node("work", "custom", "set0"), node("total", "get", None, "total")]
    for index in range(count := size // 2 - 1):
        following = f"set{index + 1}" if index + 1 < count else None
        nodes.append(node(f"add{index}", "add", a=wire("total"), b=index))
        nodes.append(node(f"set{index}", "set", following, "total", value=wire(f"add{index}")))
    return json.dumps(json.loads(graph(*nodes, variables={"total": {"type": "int"}})), indent=1)


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1e3


def show_pass(name: str, printed: str) -> None:
    in_graph, in_script = (each * 1000 / PASSES for each in json.loads(printed))
    print(f"  {name:24} {in_graph:8.0f} {in_script:9.0f} {in_graph / in_script:6.2f}")


def measure_passes(main: Path) -> None:
    print(f"{'A pass of a loop, in ns':26} {'graph':>8} {'GDScript':>9} {'ratio':>6}")
    show_pass("no debugger", scriptdbg("run", "--no-listen", main).stdout)
    setups: dict[str, Callable[[Session], object]] = {
        "client, unobserved": lambda session: None,
        "breakpoint elsewhere": lambda session: session.ask("add_breakpoint", function="idle"),
        "observed": lambda session: session.ask("set_trace", paths=WORKS),
    }
    for name, set_up in setups.items():
        with attached(main) as session:
            set_up(session)
            session.ask("start")
            show_pass(name, session.expect("output").entries[0]["text"])


def measure_steps(main: Path) -> None:
    for path, line in zip(WORKS, (1, 3), strict=True):
        with attached(main) as session:
            session.ask("add_breakpoint", path=path, line=line, temporary=True)
            session.time_stop("start")
            step = statistics.median(session.time_stop("next") for _ in range(STEPS))
            print(f"A step in {path}: {step * 1e3:.2f} ms")


def measure_size(file: Path, size: int) -> None:
    file.write_text(chain(size))
    with Mods({}) as mods:
        load = min(milliseconds(lambda: mods.load(file).unload()) for _ in range(2))
    with attached("--call", "work", file) as session:
        draw = milliseconds(lambda: session.ask("get_diagram", path=file.name))
        add = milliseconds(lambda: session.ask("add_breakpoint", path=file.name, anchor="set0"))
        observe = milliseconds(lambda: session.ask("set_trace", paths=[file.name]))
        session.time_stop("start")
        step = statistics.median(session.time_stop("next") for _ in range(20)) * 1e3
    print(f"  {size:6,} nodes {load:11.0f} {draw:9.0f} {add:11.1f} {observe:8.0f} {step:6.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip(WORKS, (GRAPH, SCRIPT), strict=True):
            write_script(Path(folder, name), text)
        script = write_script(Path(folder, "main.gd"), MAIN)
        measure_passes(script)
        measure_steps(script)
        print("By size, in ms     compile  describe  breakpoint  observe   step")
        for size in SIZES:
            measure_size(Path(folder, "chain.graph.json"), size)


if __name__ == "__main__":
    main()
