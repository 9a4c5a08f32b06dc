import asyncio
import queue
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor


def together(*works: Callable[[], object]) -> None:
    """The first runs on this thread, and each other on a new one."""
    threads = [threading.Thread(target=work) for work in works[1:]]
    for thread in threads:
        thread.start()
    works[0]()
    for thread in threads:
        thread.join()


class Play:
    def __init__(self) -> None:
        self.passes = 0
        self.total = 0
        self.scratch = 0
        self.counting = threading.Lock()

    def play(self, kind: int) -> object:
        self.total = kind
        return (self.locks, self.generators, self.tasks)[kind % 3]()

    def count(self) -> int:
        return self.passes

    def mark(self, token: int) -> int:
        return token  # @mark

    def note(self, token: int) -> int:
        with self.counting:
            self.passes += 1
        return self.mark(token)

    def locks(self) -> object:
        lock, results = threading.Lock(), queue.Queue[int](2)

        def work() -> None:
            for i in range(4):
                with lock:
                    seen = self.total
                    self.total = seen + (self.note(1) if i % 2 else 1)
                results.put(i if i % 2 else self.note(i))

        bare = threading.Thread(target=work)
        bare.start()
        with ThreadPoolExecutor(2) as pool:
            futures = [pool.submit(work) for _ in range(2)]
            taken = sum(results.get() for _ in range(12))
        bare.join()
        return self.total, taken, [each.result() for each in futures]

    def generators(self) -> object:
        def numbers() -> Generator[int]:
            try:
                for i in range(100):
                    try:
                        yield self.note(i)
                    except KeyError:
                        yield -1
            finally:
                self.note(0)

        def relay() -> Generator[int]:
            yield from numbers()

        def take() -> None:
            for _ in range(3):
                with lock:
                    taken.append(next(shared))
                    taken.append(shared.throw(KeyError()))

        shared, lock, taken = relay(), threading.Lock(), [self.total]
        together(take, take, take)
        shared.close()
        return taken

    def tasks(self) -> object:
        async def fetch(i: int) -> int:
            await asyncio.sleep(0)
            value = await asyncio.to_thread(self.note, i)
            if self.note(value) == 1:
                raise ValueError(value)
            return value

        async def idle() -> None:
            try:
                await asyncio.Event().wait()
            finally:
                self.note(0)

        async def gather() -> None:
            idler = asyncio.create_task(idle())
            results.append(await asyncio.gather(fetch(0), fetch(1), return_exceptions=True))
            idler.cancel()

        results: list[object] = []
        together(lambda: asyncio.run(gather()), lambda: asyncio.run(gather()))
        return results

    # Only clients call the rest.

    def spin(self) -> None:
        while True:
            time.sleep(0.0005)

    def linger(self) -> int:
        time.sleep(0.002)
        return 1
