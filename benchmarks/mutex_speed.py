"""What the wait-for graph adds to a GDScript mutex that nobody else wants.

Each loop is timed inside the script, with the debugger and with `--no-listen`. The two take turns,
and the best time of each is kept.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from benchmarks.processes import RUN

PASSES = 20_000
ATTEMPTS = 10
SCRIPT = f"""extends Node
var outer := Mutex.new()
var inner := Mutex.new()

func _ready():
	for loop in [alone, nested]:
		var best := INF
		for attempt in {ATTEMPTS}:
			var started := Time.get_ticks_usec()
			loop.call()
			best = min(best, Time.get_ticks_usec() - started)
		print(best / {PASSES}.0)

func alone():
	for i in {PASSES}:
		inner.lock()
		inner.unlock()

func nested():
	outer.lock()
	alone()
	outer.unlock()
"""


def microseconds(script: Path, *options: str) -> list[float]:
    command = [*RUN, *options, str(script)]
    return [float(each) for each in subprocess.check_output(command, text=True).split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "main.gd")
        script.write_text(SCRIPT)
        runs = [(microseconds(script, "--no-listen"), microseconds(script)) for _ in range(rounds)]
    for index, name in enumerate(("lock and unlock", "the same, inside another lock")):
        plain, tracked = (min(run[side][index] for run in runs) for side in (0, 1))
        print(f"{name}: {plain:.2f} µs plain, {tracked:.2f} µs tracked ({tracked / plain:.2f}x)")


if __name__ == "__main__":
    main()
