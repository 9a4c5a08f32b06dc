"""Random commands through the start and the exit of many short programs. The stress script has
one long program, with no client at either end. Nothing hangs, no hit is lost, no result changes.

The seed fixes the client's choices, though not the threads' timing. SCRIPTDBG_DRIVER_SEEDS runs
more seeds.
"""

import os
import random
from contextlib import suppress

import pytest

from tests.support.debuggee import scriptdbg

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("SCRIPTDBG_DRIVER_SEEDS", "1")))
COMMANDS_A_SEED = 1000

# Each program passes `mark` a known number of times.
MARK = """
    func mark(token):
        return token  #@mark
"""
PROGRAMS = {
    "locks": (
        4 * 12,
        """
    extends Node
    var lock := Mutex.new()
    var total := 0

    func _ready():
        var workers := []
        for id in 4:
            workers.append(Thread.new())
            workers[id].start(work.bind(id))
        for worker in workers:
            worker.wait_to_finish()
        print(total)

    func work(id):
        for i in 12:
            lock.lock()
            var seen := total  #@extra
            if i % 2:
                seen += mark(id * 100 + i)
            total = seen + 1
            lock.unlock()
            if not i % 2:
                mark(id * 100 + i)
    """,
    ),
    "births": (
        8 * 5,
        """
    extends Node
    class Bus:
        signal done(value)
    var slots := []
    var posted := Semaphore.new()

    func _ready():
        slots.resize(40)
        for wave in 8:
            var bus := Bus.new()
            listen(bus, wave * 5)
            var group := WorkerThreadPool.add_group_task(fill.bind(wave * 5 + 1), 3)
            var helper := Thread.new()
            helper.start(help.bind(bus, wave * 5 + 4))
            posted.wait()
            WorkerThreadPool.wait_for_group_task_completion(group)
            helper.wait_to_finish()
            await get_tree().process_frame
        print(slots)

    func listen(bus, slot):
        var value = await bus.done
        slots[slot] = mark(slot) + value  #@extra

    func fill(index, base):
        slots[base + index] = mark(base + index)

    func help(bus, slot):
        bus.done.emit(1000)
        posted.post()
        slots[slot] = mark(slot)
    """,
    ),
}
EXPECTED_ERRORS = {"not_stopped", "bad_request", "script_error", "timeout", "cancelled"}


class Driver:
    def __init__(self, client, choices):
        self.client = client
        self.random = choices
        self.live = {client.main}
        self.frozen = set()
        self.stop = None
        self.has_exited = False
        self.hits = 0
        self.commands = 0
        (self.marker,) = client.set_breakpoints("mark")
        self.moves = {
            self.resume: 12,
            self.look: 100,
            self.switch: 5,
            self.pause: 2,
            self.change_mode: 3,
            self.freeze: 2,
            self.toggle_breakpoint: 2,
            self.capture: 3,
        }

    def drive(self):
        self.request("start")
        while not self.has_exited:
            if self.stop is None and self.random.random() < 0.7:
                self.wait_for_a_stop()
            else:
                self.random.choices(list(self.moves), list(self.moves.values()))[0]()

    def wait_for_a_stop(self):
        """With nothing frozen one must come, or else the end. The socket's timeout is the hang."""
        while self.frozen:
            self.request("thaw", tid=self.frozen.pop())
        while self.stop is None and not self.has_exited:
            try:
                message = self.client.expect()
            except AssertionError:
                print("Settings:", self.client.heard("settings")[-1])
                print("Threads:", *self.client.debuggee.attach().threads().values(), sep="\n")
                raise
            self.hear(message)

    def send(self, name, /, **fields):
        self.commands += 1
        with suppress(ConnectionError):  # The program has ended, and `exited` is on its way.
            self.client.send(name, id=-self.commands, **fields)
        return -self.commands

    def request(self, name, /, **fields):
        request_id = self.send(name, **fields)
        while not self.has_exited:
            message = self.client.expect()
            self.hear(message)
            if message.get("re") == request_id:
                assert message.kind != "error" or message.code in EXPECTED_ERRORS, message
                return

    def hear(self, message):
        match message.kind:
            case "thread_info":
                self.live.add(message.tid)
            case "thread_exited":
                self.live.remove(message.tid)
            case "debug_enter_thread":
                assert self.stop is None, "two threads have the focus"
                self.stop = message
                self.hits += self.marker["breakpoint_id"] in message.breakpoint_ids
            case "debug_exit_thread":
                assert message.tid == self.stop.tid
                self.stop = None
            case "exited":
                self.has_exited = True

    def some_thread(self):
        return self.random.choice(sorted(self.live) or [self.client.main])

    def resume(self):
        name = self.random.choice(["continue", "step", "step", "next", "next", "out"])
        self.request(name, stop=self.stop and self.stop.stop)

    def look(self):
        name = self.random.choice(
            ["get_threads", "get_stack_dump", "get_stack_frame_vars", "evaluate"]
        )
        expression = self.random.choice(["mark(-1)", "[self, 1 + 1]", "nope", "mark([])[0]"])
        where = {"tid": self.some_thread(), "frame": self.random.randrange(2)}
        self.request(name, expression=expression, **where)

    def switch(self):
        self.request("thread", tid=self.some_thread())

    def pause(self):
        self.request("break", tid=self.some_thread())

    def change_mode(self):
        self.request("set_mode", mode=self.random.choice(["barrier", "run", "lockstep", "hold"]))

    def freeze(self):
        tid = self.some_thread()
        self.frozen ^= {tid}
        self.request("freeze" if tid in self.frozen else "thaw", tid=tid)

    def toggle_breakpoint(self):
        lines = self.client.debuggee.lines
        extra = self.random.choice(
            [{"enabled": False}, {}, {"condition": "mark(0)"}, {"log": "{1}"}]
        )
        wanted = [{"line": lines["mark"]}, {"line": lines["extra"], **extra}]
        self.request("set_breakpoints", path=self.client.path, breakpoints=wanted)

    def capture(self):
        self.send("scene:request_scene_tree")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_random_commands(debug, name, seed):
    passes, source = PROGRAMS[name]
    choices, commands = random.Random(seed), 0
    while commands < COMMANDS_A_SEED:
        client = debug(source + MARK)
        driver = Driver(client, choices)
        driver.drive()
        client.close()
        commands += driver.commands

        stops = [each.stop for each in client.heard("debug_enter_thread")]
        assert stops == list(range(1, len(stops) + 1))
        assert driver.hits == passes
        assert (client.debuggee.wait(), client.debuggee.stderr) == (0, "")
        assert client.debuggee.stdout == scriptdbg("run", "--no-listen", client.path).stdout != ""
