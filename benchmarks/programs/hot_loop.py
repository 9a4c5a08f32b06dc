"""Prints the seconds that a pass takes in the best of many short runs, and the megabytes in use."""

import sys
import time

SECONDS = 1.0
PASSES = 2_000


def advance(total, n):
    if n < 0:
        total = 0  # never
    return total + n  # always


def loop():
    total = 0
    for n in range(PASSES):
        total = advance(total, n)


def resident_megabytes():
    if sys.platform != "linux":
        return float("nan")
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmRSS")) / 1024


times, end = [], time.perf_counter() + SECONDS
while time.perf_counter() < end:
    began = time.perf_counter()
    loop()
    times.append(time.perf_counter() - began)
print(min(times) / PASSES, resident_megabytes())
