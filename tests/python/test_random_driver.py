"""Random commands at Python programs. Nothing hangs, no hit is lost, and no result changes.

A seed fixes the client's choices, though not the threads' timing. SCRIPTDBG_DRIVER_SEEDS runs
more seeds.
"""

import os
import random
import textwrap

import pytest

from tests.e2e.test_random_driver import Driver

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("SCRIPTDBG_DRIVER_SEEDS", "1")))
COMMANDS_A_SEED = 300

# It plays rounds until a line is typed. Each checks its own result.
ROUNDS = """
def mark(token):
    return token  #@mark

import sys, threading
from scriptdbg.core.debugger import TIMEOUT_SECONDS
TIMEOUT_SECONDS.update(dict.fromkeys(TIMEOUT_SECONDS, 0.01))  # Nearly all the time would go here.
typist = threading.Thread(target=sys.stdin.readline)
typist.start()
rounds = 0
while typist.is_alive():
    play()
    rounds += 1
print(rounds)
"""
# With the number of times that a round passes `mark`.
PROGRAMS = {
    "locks": (
        3 * 4,
        """
        import queue
        from concurrent.futures import ThreadPoolExecutor

        def play():
            lock, results, total = threading.Lock(), queue.Queue(2), 0

            def work(number):
                nonlocal total
                for i in range(4):
                    with lock:
                        seen = total  #@extra
                        total = seen + (mark(1) if i % 2 else 1)
                    results.put(i if i % 2 else mark(i))

            bare = threading.Thread(target=work, args=(0,))
            bare.start()
            with ThreadPoolExecutor(2) as pool:
                futures = [pool.submit(work, number) for number in (1, 2)]
                taken = sum(results.get() for _ in range(12))
            bare.join()
            assert (total, taken, [each.result() for each in futures]) == (12, 18, [None, None])
        """,
    ),
    "generators": (
        3 * 3 + 1,
        """
        def numbers():
            try:
                for i in range(100):
                    try:
                        yield mark(i)
                    except KeyError:
                        yield -1  #@extra
            finally:
                mark(0)

        def relay():
            yield from numbers()

        def play():
            shared, lock, taken = relay(), threading.Lock(), []

            def take():
                for _ in range(3):
                    with lock:
                        taken.append(next(shared))
                        assert shared.throw(KeyError()) == -1

            takers = [threading.Thread(target=take) for _ in range(3)]
            for each in takers:
                each.start()
            for each in takers:
                each.join()
            shared.close()
            assert taken == [*range(9)]
        """,
    ),
    "tasks": (
        2 * (3 * 2 + 1),
        """
        import asyncio

        async def fetch(i):
            await asyncio.sleep(0)
            value = await asyncio.to_thread(mark, i)  #@extra
            if mark(value) == 2:
                raise ValueError(value)
            return value

        async def linger():
            try:
                await asyncio.Event().wait()
            finally:
                mark(0)

        async def gather(results):
            idle = asyncio.create_task(linger())
            results += await asyncio.gather(*map(fetch, range(3)), return_exceptions=True)
            idle.cancel()

        def play():
            mine, theirs = [], []
            other = threading.Thread(target=asyncio.run, args=(gather(theirs),))
            other.start()
            asyncio.run(gather(mine))
            other.join()
            assert repr(mine) == repr(theirs) == "[0, 1, ValueError(2)]"
        """,
    ),
}


class PythonDriver(Driver):
    def __init__(self, client, choices, may_detach):
        super().__init__(client, choices)
        del self.moves[self.capture]
        self.moves |= {self.resume: 40, self.look: 40, self.catch: 2, self.enter_libraries: 1}
        self.moves |= {self.reattach: 2 * may_detach}

    def drive(self):
        self.request("start")
        while self.commands < COMMANDS_A_SEED and not self.has_exited:
            if self.stop is None and self.random.random() < 0.7:
                self.wait_for_a_stop()
            else:
                self.random.choices(list(self.moves), list(self.moves.values()))[0]()
        self.client.debuggee.type()
        self.request("set_break_on_raise", when="never")
        while not self.has_exited:
            self.request("continue", stop=self.stop and self.stop.stop)
            self.wait_for_a_stop()

    def wait_for_a_stop(self):
        """Nobody knows who holds a Python lock, so a step may wait for a thread that we hold."""
        if self.client.heard("settings")[-1].mode in ("hold", "lockstep"):
            self.request("set_mode", mode="barrier")
        super().wait_for_a_stop()

    def look(self):
        name = self.random.choice(
            ["get_threads", "get_stack_dump", "get_stack_frame_vars", "evaluate"]
        )
        expression = self.random.choice(["mark(-1)", "sorted(locals())", "nope", "mark([])[0]"])
        where = {"tid": self.some_thread(), "frame": self.random.randrange(2)}
        self.request(name, expression=expression, **where)

    def catch(self):
        self.request("set_break_on_raise", when=self.random.choice(["never", "always", "escaping"]))

    def enter_libraries(self):
        self.request("set_step_into_libraries", enabled=self.random.random() < 0.5)

    def reattach(self):
        """The target may see the new client before the old one has gone, or after."""
        self.client.close()
        self.client = self.client.debuggee.attach()
        self.live, self.stop = {self.client.main}, None
        (self.marker,) = self.client.set_breakpoints("mark")
        self.frozen = {row["tid"] for row in self.client.threads().values() if row.get("frozen")}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("may_detach", [False, True], ids=["attached", "detaching"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_random_commands(debug_python, name, may_detach, seed):
    passes, source = PROGRAMS[name]
    client = debug_python(textwrap.dedent(source) + ROUNDS)
    driver = PythonDriver(client, random.Random(seed), may_detach)
    driver.drive()
    driver.client.close()

    assert (client.debuggee.wait(), client.debuggee.stderr) == (0, "")
    if not may_detach:
        stops = [each.stop for each in client.heard("debug_enter_thread")]
        assert stops == list(range(1, len(stops) + 1))
        assert driver.hits == passes * int(client.debuggee.stdout) > 0
