"""Runs the workload that is named, and prints its seconds and its seconds of CPU."""

import itertools
import queue
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

WORKERS = 4


def square(number: int) -> int:
    return number * number


def queue_and_pool(items: int) -> None:
    """Tasks that do next to nothing, so all the time is the library's locking."""
    jobs: queue.Queue[int | None] = queue.Queue(maxsize=256)
    totals, totals_lock = [], threading.Lock()

    def consume() -> None:
        total = sum(pool.submit(square, each).result() for each in iter(jobs.get, None))
        with totals_lock:
            totals.append(total)

    with ThreadPoolExecutor(WORKERS) as pool:
        consumers = [threading.Thread(target=consume) for _ in range(WORKERS)]
        for each in consumers:
            each.start()
        for job in itertools.chain(range(items), [None] * WORKERS):
            jobs.put(job)
        for each in consumers:
            each.join()


def pool_with_a_lock(items: int) -> None:
    """Each task also takes a lock of the program's."""
    counts, counts_lock = [0], threading.Lock()

    def count(number: int) -> None:
        with counts_lock:
            counts[0] += number

    with ThreadPoolExecutor(WORKERS) as pool:
        for _ in range(items // 500):
            list(pool.map(count, range(500)))


def bare_lock(items: int) -> None:
    lock = threading.Lock()
    for _ in range(items):
        with lock:
            pass


def nested_locks(items: int) -> None:
    outer, inner = threading.Lock(), threading.Lock()
    for _ in range(items):
        with outer, inner:
            pass


def new_locks(items: int) -> None:
    for _ in range(items):
        threading.Lock()


def main() -> None:
    workload: Callable[[int], None] = globals()[sys.argv[1]]
    began, cpu_began = time.perf_counter(), time.process_time()
    workload(int(sys.argv[2]))
    print(time.perf_counter() - began, time.process_time() - cpu_began)


if __name__ == "__main__":
    main()
