"""Recorded mods, and their replays with no host."""

import collections
import gc
import io
import math
import queue
import random
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pytest

from scriptdbg_vm import BudgetExceeded, Color, ModError, Rect2, Vector2, Vector3i
from scriptdbg_vm.embedding.taping import contexts, door, recorder
from scriptdbg_vm.engine.launch import UsageError
from scriptdbg_vm.seeded.opening import replay_of
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import TapeError
from tests.support.debuggee import Debuggee, scriptdbg, write_script
from tests.support.wire import HANG_SECONDS, until


class Unit:
    def __init__(self, hp=10):
        self.hp = hp

    def heal(self, points):
        self.hp += points
        return self


class Boss(Unit):
    rage = 1.0


class Replay:
    def __init__(self, tape):
        stdout, stderr = io.StringIO(), io.StringIO()
        options = replace(SeededProgram.options_for(tape), stdout=stdout, stderr=stderr)
        self.program = replay_of(tape, options)
        self.exit_code = self.program.run()
        self.printed, self.stderr = stdout.getvalue().splitlines(), stderr.getvalue()
        self.left = self.program.take.left


class Studio:
    def __init__(self, game):
        self.game = game
        self.path = game.folder / "mod.tape"

    def record(self, source, api=None, seed=1, **options):
        mods = self.game.open(api, **options)
        mods.expose(Unit, write=["hp"], call=["heal"])
        mods.expose(Boss, read=["rage"])
        self.mod = mods.load(self.game.write(source), record=self.path, seed=seed)
        return self.mod

    def frames(self, count, delta=1 / 60):
        for _ in range(count):
            self.game.mods.frame(delta)

    def replay(self):
        return Replay(files.read(self.path))

    def check(self):
        """Unload the mod. Its whole tape must replay, and print the same."""
        self.game.mods.close()
        replay = self.replay()
        assert not replay.program.source.inexact
        assert not replay.program.source.end.is_cut
        assert (replay.left, replay.printed) == (None, self.game.printed)
        return replay

    def edit(self, old, new):
        self.mod.path.write_text(self.mod.path.read_text().replace(old, new))


@pytest.fixture
def studio(game):
    return Studio(game)


def on_a_thread(function, *args):
    results = queue.SimpleQueue()
    threading.Thread(target=lambda: results.put(function(*args)), daemon=True).start()
    return lambda: results.get(timeout=HANG_SECONDS)


def test_every_value_that_can_cross_comes_back_from_the_tape(studio, game):
    shared = [1]
    values = [
        *(None, True, 0, -(2**63), 2**53 + 1, 1.0, -0.0, 0.1, 1e300, math.inf, math.nan),
        *("", "nul\0 \x1b \U0001f600", "\ud83d\ude00", b"\x00\xff", [shared, shared], (1, [2.0])),
        *({1: "a", "1": "b", (1, 2): {}}, Vector2(1, math.inf), Vector3i(1, -2, 3), Color(0.1)),
        *(Rect2((1, 2), (3, 4)), Boss(), len),
    ]
    mod = studio.record(
        """
        func show(value):
            print(typeof(value), " ", [value], " ", [echo(value)], " ", value == echo(value))
        func alias(pair):
            pair[0].append(2)
            print(pair, LIMITS, LIMITS.is_read_only(), hero.hp, hero == LIMITS.party[0], hero)
        """,
        {"echo": lambda it: it, "hero": (hero := Unit(7)), "LIMITS": {"party": [hero], 2: 1.0}},
    )
    for value in values:
        mod.call("show", value)
    mod.call("alias", [shared, shared])
    assert game.printed[-1].startswith("[[1, 2], [1, 2]]")
    assert len(studio.check().printed) == len(values) + 1


def test_a_replay_has_the_hosts_objects_callbacks_frames_and_futures(studio, game):
    calls, dice = [], random.Random()

    def each(items, function):
        calls.append("each")
        return [function(item) for item in items]

    mod = studio.record(
        """
        extends Node
        signal hit(amount)
        var speed: Array[int] = []
        func _ready():
            print(each([1, 2], func(n): return n * roll() + randi() % 1000))
            print(Time.get_unix_time_from_system() > 1.75e9)
        func _process(delta):
            print(delta, " ", Time.get_ticks_usec(), speed)
        func treat(unit: Unit):
            unit.hp += roll()
            print(unit.heal(1).hp, unit is Boss, unit.rage, OS.get_thread_caller_id())
            hit.emit(unit.hp)
        func later(seconds):
            await get_tree().create_timer(seconds).timeout
            return [self, roll()]
        func _exit_tree():
            print("bye ", roll())
        """,
        {"each": each, "roll": lambda: dice.randrange(1000)},
    )
    mod.call("connect", "hit", calls.append)
    mod.call("treat", Boss())
    on_a_thread(mod.call, "treat", Boss())()
    future = mod.call("later", 0.2)
    mod.set("speed", [3])
    with pytest.raises(TypeError):
        mod.call("treat", Unit(), {1})
    studio.frames(70, 0.01)
    itself, _ = future.result(0)
    itself.call("treat", Boss())
    assert mod.get("speed") == [3]
    assert game.printed[1] == "true"
    game.mods.close()
    made = calls.copy()
    assert studio.check().exit_code == 0
    assert calls == made


def test_errors_replay_and_give_back_the_same_locks(studio, game):
    mod = studio.record(
        """
        extends Node
        var mutex := Mutex.new()
        func risky():
            mutex.lock()
            fail()
        func odd():
            print(give())
        func unfit():
            fail(tree_entered)
        func probe():
            var thread := Thread.new()
            thread.start(func(): print(mutex.try_lock()); mutex.unlock(); fail())
            thread.wait_to_finish()
        """,
        {"fail": lambda: 1 / 0, "give": lambda: {1}},
    )
    messages = []
    for name in "risky", "odd", "unfit":
        with pytest.raises(ModError) as caught:
            mod.call(name)
        messages.append(caught.value.message)
    with pytest.raises(ModError, match="no method"):
        mod.call("missing")
    mod.call("probe")
    (late,) = game.take_errors()
    assert isinstance(late.__cause__, ZeroDivisionError)
    replay = studio.check()
    errors = [each for each in replay.stderr.splitlines() if not each.startswith(" ")]
    assert errors == [f"SCRIPT ERROR: {each}" for each in (*messages, late.message)]
    assert (replay.printed, replay.exit_code) == (["true"], 1)


def test_what_the_host_holds_dies_at_the_same_moment(studio, game):
    mod = studio.record(
        """
        extends Node
        class Thing:
            var label
            var other
            func _notification(what):
                if what == NOTIFICATION_PREDELETE:
                    print("gone ", label)
        func make(label):
            var thing := Thing.new()
            thing.label = label
            return thing
        func closure():
            var thing = make("captured")
            return func(): return thing.label
        func broken():
            var thing = make("in a failed frame")
            fail()
        func leak():
            var thing = make("cycle")
            thing.other = thing
        func _process(_delta):
            print("frame")
        """,
        {"fail": lambda: 1 / 0},
    )
    thing, function = mod.call("make", "held"), mod.call("closure")
    with pytest.raises(ModError) as kept:
        mod.call("broken")
    mod.call("leak")
    gc.collect()
    studio.frames(1)
    assert (thing.get("label"), function()) == ("held", "captured")
    del thing
    studio.frames(1)
    del function, kept
    studio.frames(1)
    assert game.printed == [
        *("gone in a failed frame", "frame", "gone held", "frame", "gone captured", "frame")
    ]
    studio.check()


RACING = """
    extends Node
    var total := 0
    var threads := []
    var is_done := false
    func _ready():
        for i in 2:
            threads.append(Thread.new())
            threads[i].start(work.bind(i))
    func work(id):
        while not is_done:
            for i in 20:
                total += 1
            total += ask(id)  #@ask
            OS.delay_msec(10 + 7 * id)
    func bump(amount):
        for i in 5:
            total += amount  #@bump
        print(OS.get_thread_caller_id(), " ", total)
        return ask(amount)
    func peek():
        return total  #@peek
    func _process(_delta):
        print(total)  #@frame
    func _exit_tree():
        is_done = true
        for thread in threads:
            thread.wait_to_finish()
"""


def race(studio, seed, frames, calls):
    def ask(_):
        with suppress(ModError):  # A worker may be here as the mod is unloaded.
            return random.randrange(9) + (mod.call("peek") % 3 if mod else 0)
        return 0

    mod = None
    mod = studio.record(RACING, {"ask": ask}, seed)
    callers = [on_a_thread(lambda: [mod.call("bump", n) for n in range(calls)]) for _ in "ab"]
    studio.frames(frames)
    for finish in callers:
        finish()
    return mod


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 30))]
)
def test_the_mods_threads_and_the_hosts_replay_in_the_same_order(studio, seed):
    race(studio, seed, 30, calls=30)
    assert len(studio.check().printed) == 90


TURMOIL = """
    extends Node
    class Thing:
        var id := randi() % 1000
        func _notification(_what):
            print("gone ", id)
    var mutex := Mutex.new()
    var total := 0
    var thread := Thread.new()
    var is_done := false
    func _ready():
        thread.start(func(): while not is_done: step(randi() % 4); OS.delay_msec(randi() % 9))
    func step(n):
        mutex.lock()
        for i in n * n * 40:
            total += 1
        total += int(poke(Thing.new(), func(): return total) != null)
        mutex.unlock()
        print(OS.get_thread_caller_id(), " ", total, " ", Time.get_ticks_usec())
        return Thing.new()
    func slow(n):
        OS.delay_msec(n)
        for i in n * 900:
            total += 1
        await get_tree().process_frame
        return step(n)
    func _process(_delta):
        WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(step.bind(1)))
    func _exit_tree():
        is_done = true
        thread.wait_to_finish()
"""


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_host_that_does_everything_at_once_is_replayed(studio, game, monkeypatch, seed):
    monkeypatch.setattr(door, "LULL_SECONDS", 0.005)
    monkeypatch.setattr(door, "PATIENCE_SECONDS", 0.001)
    dice, held = random.Random(seed), collections.deque(maxlen=3)

    def poke(thing, function):
        held.append(thing)
        time.sleep(dice.choice([0, 0, 0.003]))  # To stir the order, not to wait for anything.
        return dice.choice([function, lambda: thing, partial(gc.collect, 0), list, list])()

    def use():
        for _ in range(12):
            with suppress(ModError):
                name, budget = dice.choice(["step", "slow"]), dice.choice([None, 300, 20_000])
                held.append(mod.call(name, dice.randrange(6), budget=budget))

    # Free-threaded, Python leaves an object's death to the thread that made it.
    is_late = sysconfig.get_config_var("Py_GIL_DISABLED")
    source = TURMOIL.replace("_notification", "unheard") if is_late else TURMOIL
    mod = studio.record(source, {"poke": poke}, seed)
    callers = [on_a_thread(use) for _ in "ab"]
    studio.frames(12)
    for finish in callers:
        finish()
    studio.check()
    game.take_errors()


def test_a_host_function_may_wait_for_another_thread_that_calls_the_mod(studio, game):
    mod = studio.record(
        """
        var mutex := Mutex.new()
        func outer():
            mutex.lock()
            print(elsewhere(), Thread.is_main_thread())
            mutex.unlock()
        func inner():
            return [mutex.try_lock(), Thread.is_main_thread(), OS.get_thread_caller_id()]
        """,
        {"elsewhere": lambda: on_a_thread(mod.call, "inner")()},
    )
    mod.call("outer")
    assert studio.check().printed == ["[false, false, 2]true"]


def test_threads_go_on_while_the_host_waits_for_them_and_gives_no_frame(studio, monkeypatch):
    monkeypatch.setattr(door, "LULL_SECONDS", 0.01)
    has_reported, may_return = threading.Event(), threading.Event()
    mod = studio.record(
        """
        extends Node
        var thread := Thread.new()
        var is_wanted := false
        func _ready():
            thread.start(func(): OS.delay_msec(30); print(report()))
        func spin():
            report_spinning()
            while not is_wanted:
                pass
            print("seen")
        func _exit_tree():
            thread.wait_to_finish()
        """,
        {
            "report": lambda: has_reported.set() or may_return.wait(HANG_SECONDS),
            "report_spinning": (is_spinning := threading.Event()).set,
        },
    )
    assert has_reported.wait(HANG_SECONDS)
    studio.frames(2)
    spun = on_a_thread(mod.call, "spin")
    assert is_spinning.wait(HANG_SECONDS)
    until(lambda: mod._current.scheduler.statements > 100)
    mod.set("is_wanted", True)
    spun()
    may_return.set()
    assert studio.check().printed == ["seen", "true"]


def test_overruns_replay_at_the_same_statement(studio, game):
    mod = studio.record(
        """
        var count := 0
        var never := Semaphore.new()
        func spin():
            while true:
                count += 1
        func block():
            never.wait()
        func nested():
            again()
        func show():
            print(count)
        """,
        {"again": lambda: mod.call("spin")},
        budget=2000,
    )
    for name in "spin", "block", "nested":
        with pytest.raises(ModError, match="budget of"):
            mod.call(name)
        mod.call("show")
    assert 100 < int(game.printed[0]) < 2000
    assert studio.check().stderr.count("SCRIPT ERROR: The script was stopped") == 3


def test_an_overrun_within_a_statement_ends_the_tape_and_not_the_mod(studio, game, monkeypatch):
    monkeypatch.setattr(contexts, "GRACE_STEPS", 100)
    mod = studio.record('func f(n):\n\tprint("in")\n\treturn range(n).map(abs).size()', budget=500)
    with pytest.raises(BudgetExceeded):
        mod.call("f", 5000)
    assert mod.call("f", 3) == 3
    replay = studio.replay()
    assert (replay.left, replay.printed) == (None, ["in"])
    assert "no longer recorded" in game.stderr.getvalue()


@pytest.mark.parametrize("ending", ["interrupt", "full", "unload", "reentry"])
def test_a_recording_that_ends_early_replays_and_the_mod_runs_on(studio, game, monkeypatch, ending):
    def trigger():
        if ending == "interrupt":
            raise KeyboardInterrupt
        if ending == "unload":
            mod.unload()
        if ending == "full":
            monkeypatch.setattr(recorder, "MAX_JOURNAL_BYTES", 0)
        return Reentrant() if ending == "reentry" else None

    class Reentrant(dict):
        def items(self):
            return {1: mod.call("peek")}.items()

    source = RACING + "    func end():\n        trigger()\n"
    mod = studio.record(source, {"ask": int, "trigger": trigger})
    studio.frames(5)
    before = game.printed
    try:
        mod.call("end")
    except (KeyboardInterrupt, ModError):
        assert ending in ("interrupt", "unload")
    replay = studio.replay()
    assert (replay.left, replay.printed) == (None, before)
    assert bool(replay.program.source.inexact) == (ending in ("full", "reentry"))
    if ending != "unload":
        total = mod.get("total")
        until(lambda: mod.get("total") > total + 100)


def test_a_thread_may_begin_to_wait_just_as_the_recording_ends(studio, game, monkeypatch):
    is_ending, heard = threading.Event(), queue.SimpleQueue()

    class SlowChance(door.Chance):
        def __init__(self):
            if not is_ending.is_set():
                is_ending.set()
                heard.put(heard.get(timeout=HANG_SECONDS))

    def hold():
        heard.put("held")
        is_ending.wait(HANG_SECONDS)

    mod = studio.record(
        """
        var thread := Thread.new()
        func work():
            hold()
            OS.delay_msec(1)
            tell("waited")
        func _init():
            thread.start(work)
        """,
        {"hold": hold, "tell": heard.put},
        on_error=heard.put,
    )
    studio.frames(1)
    assert heard.get(timeout=HANG_SECONDS) == "held"
    monkeypatch.setattr(door, "Chance", SlowChance)
    mod._current.abandon(None)
    assert heard.get(timeout=HANG_SECONDS) == "waited"


def test_a_tape_that_is_saved_in_a_deadlock_replays_one(studio, game):
    mod = studio.record("var gate := Semaphore.new()\nfunc f(name):\n\tgate.call(name)")

    def save_and_rescue():
        until(lambda: mod._current.scheduler.is_deadlocked)
        mod.save_tape()
        mod.call("f", "post")

    rescued = on_a_thread(save_and_rescue)
    mod.call("f", "wait")
    rescued()
    replay = studio.replay()
    assert (replay.left, replay.exit_code) == (None, 3)
    assert studio.check().exit_code == 0


def test_a_thread_that_is_held_up_inside_ends_the_recording(studio, game, monkeypatch):
    monkeypatch.setattr(door, "STALL_SECONDS", 0.0)

    class Stream(io.StringIO):
        def write(self, text):
            return super().write(on_a_thread(mod.get, "label")())

    mod = studio.record('var label := "got"\nfunc f():\n\tprint()', stdout=(stream := Stream()))
    mod.call("f")
    assert stream.getvalue() == "got"
    assert "held up" in game.stderr.getvalue()


def test_a_tape_that_cannot_be_written_is_only_a_warning(studio, game):
    studio.path = game.folder / "missing/mod.tape"
    mod = studio.record("func f():\n\treturn 1")
    with pytest.raises(ModError, match="cannot write the tape"):
        mod.save_tape()
    assert mod.call("f") == 1
    mod.unload()
    assert "WARNING: mod1: cannot write the tape" in game.stderr.getvalue()
    with pytest.raises(ModError, match="not being recorded"):
        game.load("var x").save_tape()
    for options in {"seed": 1}, {"record": "x.tape", "seed": -1}, {"record": mod.path}:
        with pytest.raises(ValueError, match=r"seed|\.tape"):
            game.mods.load(mod.path, **options)


def test_saving_and_reloading(studio, game):
    mod = studio.record("func say(text):\n\tprint(text)")
    mod.call("say", "first")
    mod.save_tape()
    mod.call("say", "second")
    assert studio.replay().printed == ["first"]
    mod.reload()
    mod.call("say", "third")
    studio.edit("func", "fun")
    with pytest.raises(ModError):
        mod.reload()
    studio.edit("fun", "func")
    mod.unload()
    previous = Replay(files.read(game.folder / "mod.previous.tape"))
    assert (previous.printed, studio.replay().printed) == (["first", "second"], ["third"])


def test_a_start_that_fails_leaves_a_tape(studio):
    with pytest.raises(ModError, match="Assertion"):
        studio.record("func _init():\n\tassert(ok())", {"ok": bool})
    replay = studio.replay()
    assert (replay.left, replay.exit_code) == (None, 1)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("say(1)", "say(2)", "main.gd:2 (f): it calls the host's say() with other arguments"),
        ("say(1)", "shout(1)", "shout(), where the tape has a call of the host's 'say()'"),
        ("say(1)", "pass", "gives the host a result, where the tape has a call"),
        ("return 5", "return 6", "call 'f' gives the host another result"),
        ("say(1)", "Semaphore.new().wait()", "main.gd:2 (f): it waits for the host"),
    ],
)
def test_a_changed_script_leaves_its_tape_and_says_where(studio, game, old, new, why):
    studio.record("func f():\n\tsay(1)\n\treturn 5", {"say": int, "shout": int}).call("f")
    game.mods.close()
    studio.edit(old, new)
    assert why in studio.replay().left


def garblings(plain):
    """Copies of some JSON, each with one part replaced."""
    yield from (None, -1, 2, 1 << 50, 0.5, "x", "frame", [], ["loan", 9], ["again", 0], {})
    for key in range(len(plain)) if isinstance(plain, list | tuple) else ():
        yield from ([*plain[:key], each, *plain[key + 1 :]] for each in garblings(plain[key]))
    for key in plain if isinstance(plain, dict) else ():
        yield from ({**plain, key: each} for each in garblings(plain[key]))


@pytest.mark.parametrize("stride", [23, pytest.param(1, marks=pytest.mark.slow)])
def test_a_garbled_journal_is_refused_or_left(studio, game, stride):
    mod = studio.record(
        "extends Node\nfunc f(x):\n\tprint(give(self, x), hero.hp)\n\treturn f",
        {"give": lambda it, _: [it.get("name"), {b"a": Vector2()}, it, len], "hero": Unit()},
    )
    on_a_thread(mod.call("f", Boss()), 1.0)()
    mod.set("name", "x")
    studio.frames(1)
    game.mods.close()
    tape = files.read(studio.path)
    results = [*tape.results]
    tapes = [replace(tape, setup=replace(tape.setup, host=it)) for it in garblings(tape.setup.host)]
    for at, (kind, fields) in enumerate(results):
        entries = [[(kind, each)] for each in garblings(fields)] + [[], [results[at]] * 2]
        entries += [[(other, fields)] for other in ("load", "unload", "frame", "set", "invoke")]
        tapes += (replace(tape, results=results[:at] + it + results[at + 1 :]) for it in entries)
    outcomes = set()
    for garbled in tapes[1::stride]:
        try:
            replay = Replay(garbled)
            assert "Internal error" not in replay.stderr
            outcomes.add("left" if replay.left else "ran")
        except (TapeError, UsageError):
            outcomes.add("refused")
    assert outcomes == {"left", "ran", "refused"}


def test_a_debugger_goes_back_in_a_mods_tape(studio, game):
    mod = race(studio, 1, 70, calls=4)
    game.mods.close()
    debuggee = Debuggee(mod.path, program=studio.path)
    try:
        client = debuggee.attach()

        def at(frame):
            assert client.do("seek", frame=frame).reason == "seek"
            return client.evaluate("[total, Time.get_ticks_usec()]")

        frames = [1, 35, 69]
        forward = [at(frame) for frame in frames]
        assert [at(frame) for frame in reversed(frames)] == forward[::-1]
        client.set_breakpoints("ask")
        tid = client.do("continue").tid
        client.set_breakpoints()
        assert client.do("step").tid == tid
        assert (client.label(), client.functions()) == ("peek", ["peek", "work"])
        assert "no host" in client.refusal("evaluate", frame=0, expression="ask(1)").message
        assert client.trail("step_back") == ["ask"]
        at(0)
        client.set_breakpoints("bump")
        assert client.do("continue").tid != client.tid(1)
        before = client.evaluate("[total, OS.get_thread_caller_id()]")
        client.do("continue")
        client.do("reverse_continue")
        assert client.evaluate("[total, OS.get_thread_caller_id()]") == before
        client.set_breakpoints()
        at(65)
        assert client.do("continue").reason == "end"
        assert client.finish() == 0
        assert set(game.printed[-5:]) <= set(debuggee.stdout.splitlines()) <= set(game.printed)
        assert debuggee.stderr == ""
    finally:
        debuggee.close()


@pytest.mark.slow
@pytest.mark.parametrize("attempt", range(6))
def test_an_interrupt_at_any_instruction_leaves_a_tape_that_replays(game, attempt):
    host = """
        import os, signal, sys, threading
        from scriptdbg_vm import Mods
        mods = Mods({"ask": int})
        mod = mods.load(sys.argv[1], record=sys.argv[2])
        threading.Timer(int(sys.argv[3]) / 50, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            while True:
                mods.frame()
                mod.call("bump", 1)
        finally:
            if int(sys.argv[3]) % 2:
                mods.close()
    """
    tape, script = game.folder / "mod.tape", write_script(game.folder / "host.py", host)
    command = [sys.executable, script, game.write(RACING), tape, str(attempt + 1)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert "\nKeyboardInterrupt\n" in result.stderr  # From 3.14, json may add a note to it.
    replay, printed = Replay(files.read(tape)), result.stdout.splitlines()
    assert replay.left is None
    assert replay.printed[: len(printed)] == printed
    assert len(replay.printed) <= len(printed) + 1  # It may have come in the middle of a print.


HOST = """
    TAPE = os.path.join(MOD, "..", "mod.tape")
    mods = Mods({"double": lambda n: 2 * n})
    mod = mods.load(MOD, record=TAPE)
    mod.call("f", 1)  #@first
    mod.call("f", 2)  #@second
    mods.frame()
    sys.exit(4)
"""
DOUBLING = """
    extends Node
    func _ready():
        WorkerThreadPool.add_task(func(): while true: OS.delay_msec(5))
    func f(n):
        var doubled = double(n)  #@double
        print(doubled)  #@print
"""


def test_a_host_under_the_debugger_is_recorded_and_cannot_go_back(debug_mod):
    session = debug_mod(HOST, DOUBLING)
    session.run_to("first")
    assert session.trail("step", "next") == ["double", "print"]
    assert session.labels() == ["print", "first"]
    assert "Python's own threads" in session.refusal("step_back").message
    assert session.finish() == 4
    replay = scriptdbg("run", session.mod_path.parents[1] / "mod.tape")
    assert (replay.returncode, replay.stdout, replay.stderr) == (0, "2\n4\n", "")
