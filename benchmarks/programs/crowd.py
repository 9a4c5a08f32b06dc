"""A loop to step through, beside a number of threads that `wait` in an event or `nap` in a loop."""

import sys
import threading
import time

NAP_SECONDS = 0.01


def wait(ready):
    ready.release()
    threading.Event().wait()


def nap(ready):
    ready.release()
    while True:
        time.sleep(NAP_SECONDS)


def count(name, sizes, table):
    for n in range(sys.maxsize):
        table["last"] = n  # body


def main(size, habit):
    ready = threading.Semaphore(0)
    for _ in range(int(size)):
        threading.Thread(target=globals()[habit], args=(ready,), daemon=True).start()
        ready.acquire()
    count("crowd", list(range(10)), {"a": 1.5, "b": None})


main(*sys.argv[1:])
