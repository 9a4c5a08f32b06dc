"""Godot 3's own command-line debugger beside ours, on the same scripts.

Godot's editor uses a remote debugger instead. That shares the interpreter's checks, and so its cost
and its blindness to threads, but has delays of its own, which are not measured here.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.goals import judge
from benchmarks.hot_loops import ENDLESS, Loop, debugged, seconds_a_pass, undebugged
from benchmarks.peers import GODOT, GODOT_COMMAND
from benchmarks.scripts import line_marked
from benchmarks.sessions import attached
from benchmarks.side_by_side import paired_ratio

STEPS = 300
PROMPT = b"debug> "

STEPPED = """extends SceneTree
func _init():
	circle({"name": "loop", "at": Vector2(1, 2)}, range(100))

func circle(table, items):
	var passes = len(table) + len(items)
	while true:
		passes += 1  # stop
"""
THREADED = """extends SceneTree
func work(number):
	return number + 1  # stop

func _init():
	var thread = Thread.new()
	thread.start(WORK)
	print("The thread gave ", thread.wait_to_finish())
	quit()
"""


def write(file: Path, text: str, *, for_godot: bool) -> Path:
    """Godot 3 has another clock, and no Callable."""
    if for_godot:
        text = text.replace("Time.", "OS.")
    file.write_text(text.replace("WORK", 'self, "work", 1' if for_godot else "work.bind(1)"))
    return file


def godot_command(script: Path, line: int | None) -> list[str]:
    debugging = [] if line is None else ["-d", "-b", f"res://{script.name}:{line}"]
    return [GODOT_COMMAND, *debugging, "-s", script.name]


def godot_output(script: Path, line: int) -> str:
    command = godot_command(script, line)
    return subprocess.run(
        command, cwd=script.parent, input="c\n", capture_output=True, text=True, timeout=60
    ).stdout


class Prompt:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._keys, self._screen = process.stdin.fileno(), process.stdout.fileno()

    def read(self) -> str:
        text = b""
        while not text.endswith(PROMPT):
            if not (more := os.read(self._screen, 1 << 16)):
                raise RuntimeError(f"Godot ended after {text!r}")
            text += more
        return text.decode()

    def ask(self, command: str) -> str:
        os.write(self._keys, f"{command}\n".encode())
        return self.read()


@contextmanager
def godot_stopped(script: Path) -> Iterator[Prompt]:
    command, pipe = godot_command(script, line_marked(script, "stop")), subprocess.PIPE
    with subprocess.Popen(
        command, cwd=script.parent, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as process:
        try:
            prompt = Prompt(process)
            assert "Debugger Break" in prompt.read()
            yield prompt
        finally:
            process.kill()


def compare_loops(ours: Path, theirs: Path) -> None:
    godot = (Loop(godot_command(theirs, line)) for line in (None, line_marked(theirs, "never")))
    costs = seconds_a_pass(ours.parent, undebugged(ours), debugged(ours), *godot)
    print("A hot loop with a breakpoint that is never reached")
    for name, (bare, unreached) in ("scriptdbg", costs[:2]), ("Godot 3", costs[2:]):
        against = f"against {statistics.median(bare) * 1e9:.0f} ns a pass undebugged"
        judge(f"  {name}, {against}", paired_ratio(unreached, bare))


def compare_steps(ours: Path, theirs: Path) -> None:
    times: dict[str, list[float]] = {"scriptdbg, over TCP": [], "Godot 3, over pipes": []}
    our_times, their_times = times.values()
    with attached(ours) as session, godot_stopped(theirs) as prompt:
        session.ask("add_breakpoint", path=str(ours), line=line_marked(ours, "stop"))
        session.time_stop("start")
        for _ in range(STEPS):
            began = time.perf_counter()
            session.time_stop("next")
            assert session.ask("get_stack_dump").frames[0]["function"] == "circle"
            count = session.ask("get_stack_frame_vars", frame=0).count
            assert "items" in [session.expect("stack_frame_var").name for _ in range(count)]
            between = time.perf_counter()
            stop, stack, variables, _ = map(prompt.ask, ("next", "bt", "lv", "mv"))
            assert "Debugger Break" in stop and "circle" in stack and "items" in variables
            their_times.append(time.perf_counter() - between)
            our_times.append(between - began)
    print(f"A step with its stack and variables, median of {STEPS}")
    for name, each in times.items():
        judge(f"  {name}", statistics.median(each) * 1000, "ms")


def compare_threads(ours: Path, theirs: Path) -> None:
    line = line_marked(ours, "stop")
    with attached(ours) as session:
        session.ask("add_breakpoint", path=str(ours), line=line)
        session.ask("start")
        assert not session.expect("debug_enter_thread").is_main
    output = godot_output(theirs, line)
    assert "The thread gave 2" in output, output
    print("A breakpoint on a line that a second thread runs")
    print("  scriptdbg: stops there")
    print(f"  Godot 3: {'stops there' if 'Debugger Break' in output else 'runs past it'}")


def main() -> None:
    if not GODOT.is_here():
        return
    with tempfile.TemporaryDirectory() as folder:
        for compare, text in (
            (compare_loops, ENDLESS),
            (compare_steps, STEPPED),
            (compare_threads, THREADED),
        ):
            ours = write(Path(folder, "ours.gd"), text, for_godot=False)
            compare(ours, write(Path(folder, "theirs.gd"), text, for_godot=True))


if __name__ == "__main__":
    main()
