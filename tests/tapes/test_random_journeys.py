"""A client does things at random to replays. Looking must change nothing, and a moment must look
the same from either side. Set SCRIPTDBG_JOURNEY_SEEDS to try more seeds."""

import os
import random
import shutil
from pathlib import Path

import pytest

from scriptdbg import demo
from tests.support.debuggee import Debuggee, scriptdbg, write_script

FAULTS = Path(__file__).parents[2] / "examples" / "faults"
DEMO = Path(demo.__file__).with_name("game")
SEEDS = range(int(os.environ.get("SCRIPTDBG_JOURNEY_SEEDS", "1")))
MOVES = 30

MIXED = """
    extends Node2D
    class Note:
        var text := ""
        func _notification(what):
            if what == NOTIFICATION_PREDELETE:
                print("gone ", text)

    var frames := 0
    var sum := 0
    var queue := []
    var mutex := Mutex.new()
    var ready_items := Semaphore.new()
    var worker := Thread.new()

    func _ready():
        worker.start(consume)

    func consume():
        for i in 6:
            ready_items.wait()
            mutex.lock()
            var note = queue.pop_front()
            mutex.unlock()
            sum += note.text.length() + randi() % 9

    func part(index):
        sum += index

    func _process(_delta):
        frames += 1
        position.x += randf()
        sum += range(4000).reduce(func(a, b): return a + b) % 7
        if frames % 3 == 0:
            var note := Note.new()
            note.text = str(sum)
            mutex.lock()
            queue.append(note)
            mutex.unlock()
            ready_items.post()
            add_child(Node.new())
        if frames % 7 == 0:
            var group := WorkerThreadPool.add_group_task(part, 3)
            WorkerThreadPool.wait_for_group_task_completion(group)
        if frames == 20:
            worker.wait_to_finish()
            print(sum, " ", position)
            get_tree().quit()
"""


class Driver:
    def __init__(self, client, seed, goes_back):
        self.client, self.random = client, random.Random(seed)
        self.frames = client.ask("get_tape").state["frames"]
        self.at_frame = {}
        self.comparisons = 0
        self.moves = [self.step, self.step, self.pause, self.focus, self.look, self.set_breakpoint]
        if goes_back:
            self.moves += [self.retrace, self.retrace, self.seek, self.bounce, self.find_write]
        self.goes_back = goes_back
        self.stop = client.do("start", stop_on_entry=True)

    def drive(self):
        for _ in range(MOVES):
            if self.is_at_the_end():
                if not self.goes_back:
                    return
                self.go("seek", frame=self.random.randint(0, self.frames // 2))
                if self.is_at_the_end() or self.random.random() < 0.3:
                    self.clear_breakpoints()
                    self.go("reverse_continue")
                    if self.is_at_the_end():
                        continue
            self.random.choice(self.moves)()

    def is_at_the_end(self):
        return self.stop.reason in ("end", "deadlock") or "go on" in self.stop.text

    def go(self, command, **fields):
        self.client.forget("stuck")
        self.client.ask(command, **fields)
        return self.next_stop()

    def next_stop(self):
        client = self.client
        while (message := client.expect()).kind != "debug_enter_thread":
            if message.kind == "stuck":
                client.do("break")["reason"] = "deadlock"
                message = client.heard("debug_enter_thread")[-1]
                break
        self.stop = message
        return message

    def state(self):
        """Every thread's stack, variables and locks, and the scene."""
        client, threads = self.client, {}
        for number, row in client.threads().items():
            stack = client.stack(row["tid"])
            places = [(each["function"], each["line"]) for each in stack]
            variables = [
                {name: it.value for name, it in client.variables(row["tid"], index).items()}
                for index in range(min(len(stack), 2))
            ]
            threads[number] = row["name"], places, variables
        locks = client.ask("get_locks").threads
        holds = {it["tid"]: len(it["holds"]) for it in locks if it.get("holds")}
        tree, picture = map(
            client.reply, ["scene:request_scene_tree", "viewport:request_draw_list"]
        )
        frame = client.ask("get_tape").state["frame"]
        return frame, threads, holds, tree.get("root"), picture.get("commands")

    def compare(self, earlier):
        assert self.state() == earlier
        self.comparisons += 1

    def line(self):
        stack = self.client.stack()
        return stack and Path(stack[0]["path"]).read_text().splitlines()[stack[0]["line"] - 1]

    # Moves

    def step(self):
        self.go(self.random.choice(["step", "next", "out"]))

    def pause(self):
        self.client.ask("continue")
        self.client.ask("break")
        self.next_stop()

    def focus(self):
        self.go("thread", tid=self.random.choice([*self.client.threads().values()])["tid"])

    def look(self):
        for row in self.client.threads().values():
            names = [*self.client.variables(row["tid"])] if self.client.stack(row["tid"]) else []
            name = self.random.choice(names or ["self"])
            text = self.random.choice([name, f"str({name})", "randi()", "Time.get_ticks_usec()"])
            context = self.random.choice(["repl", "watch"])
            self.client.reply("evaluate", tid=row["tid"], frame=0, expression=text, context=context)

    def set_breakpoint(self):
        script = self.random.choice(sorted(self.client.debuggee.script.parent.glob("*.gd")))
        line = self.random.randint(1, len(script.read_text().splitlines()))
        options = self.random.choice([{}, {}, {"condition": "str(randi()) != ''"}, {"log": "{1}"}])
        self.clear_breakpoints()
        self.client.ask("add_breakpoint", path=str(script), line=line, **options)
        if self.random.random() < 0.5:
            self.go("continue")

    def clear_breakpoints(self):
        for each in self.client.ask("get_breakpoints").breakpoints:
            self.client.ask("remove_breakpoint", breakpoint_id=each["breakpoint_id"])

    def retrace(self):
        """A step follows an `await` past its thread's other statements. A step back does not."""
        states, tid = [], self.stop.tid
        for _ in range(self.random.randint(2, 6)):
            awaits = "await " in (self.line() or "")
            stop = self.go("step")
            if self.is_at_the_end() or stop.reason != "step" or stop.tid != tid or awaits:
                return
            states.append(self.state())
        for earlier in states[-2::-1]:
            assert self.go("step_back", kind="into").tid == tid
            self.compare(earlier)

    def seek(self):
        frame = self.random.choice([self.random.randint(0, self.frames), *self.at_frame])
        if self.go("seek", frame=frame).reason != "seek":
            return
        if frame in self.at_frame:
            self.compare(self.at_frame[frame])
        self.at_frame[frame] = self.state()

    def bounce(self):
        """From the statement's breakpoint to the next stop, and back."""
        if stack := self.client.stack():
            self.clear_breakpoints()
            self.client.ask("add_breakpoint", path=stack[0]["path"], line=stack[0]["line"])
            if self.go("continue").reason == "breakpoint":
                earlier, tid = self.state(), self.stop.tid
                if self.go("continue").reason in ("breakpoint", "error", "end"):
                    assert self.go("reverse_continue").tid == tid
                    self.compare(earlier)

    def find_write(self):
        if not self.client.stack():
            return
        before, name = self.state(), self.random.choice([*self.client.variables(), "name"])
        if self.client.reply("go_to_write", expression=name).kind == "ok":
            is_at_a_statement = self.stop.reason in ("step", "breakpoint", "write")
            if self.next_stop().reason != "write":
                assert "nothing has written" in self.stop.text
                if is_at_a_statement:
                    self.compare(before)


def drive(script, tape, seed, goes_back):
    plain = scriptdbg("run", "--no-listen", tape)
    debuggee = Debuggee(script, program=tape)
    try:
        client = debuggee.attach()
        driver = Driver(client, seed, goes_back)
        driver.drive()
        state = client.ask("get_tape").state
        assert (state["inexact"], state["warnings"]) == ([], [])
        if goes_back:  # What a seek has leapt over is printed when the run first plays it.
            driver.clear_breakpoints()
            while driver.go("reverse_continue").reason != "start":
                pass
        client.close()
        assert debuggee.wait() == plain.returncode
    finally:
        debuggee.close()
    assert "left its tape" not in debuggee.stderr
    if goes_back:
        assert sorted(debuggee.stdout.splitlines()) == sorted(plain.stdout.splitlines())
    else:
        assert debuggee.stdout == plain.stdout
    return driver.comparisons


def record(script, seed, *options):
    tape = script.with_suffix(".tape")
    scriptdbg("run", f"--seed={seed}", f"--record={tape}", *options, script)
    return tape


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("goes_back", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_program_of_many_parts(tmp_path, seed, goes_back):
    script = write_script(tmp_path / "main.gd", MIXED)
    assert drive(script, record(script, seed), seed, goes_back) >= goes_back


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_the_demo_game(tmp_path, seed):
    script = shutil.copytree(DEMO, tmp_path / "game") / "main.gd"
    assert drive(script, record(script, seed, "--frames=40"), seed, goes_back=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "fault", ["overdraft", "lock_order", "error_leaves_locked", "starved_pool", "lost_wakeup"]
)
def test_a_failing_schedule(tmp_path, fault, seed):
    script, tape = Path(shutil.copy(FAULTS / f"{fault}.gd", tmp_path)), tmp_path / "fault.tape"
    assert scriptdbg("explore", script, "--out", tape).returncode == 3
    for goes_back in False, True:
        drive(script, tape, seed, goes_back)
