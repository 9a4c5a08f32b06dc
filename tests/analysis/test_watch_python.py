"""Watchpoints on Python's attributes, and on the mods of a Python program."""

import json
import re
import subprocess
import sys

from tests.support.debuggee import labelled_lines, scriptdbg, write_script
from tests.support.wire import until

KINDS = """
    import abc, copy, dataclasses, decimal, functools, os, pickle, sys, threading, traceback

    def show(work):
        try:
            print(work())
        except Exception as error:
            print([each.name for each in traceback.extract_tb(error.__traceback__)])
            print(repr(error), getattr(error, "name", None))

    class Meta(abc.ABCMeta):
        x = "of the metaclass"
        def __init__(cls, *arguments):
            print(sys._getframe(1).f_code.co_name, sorted(vars(cls)))

    def inspecting(cls):
        print(type(vars(cls).get("x")))
        return cls

    class Plain:
        def __init__(self):
            self.x = 1  #@plain
            self.y = 2

    class Slotted:
        __slots__ = ("x",)

    class Guarded:
        _x = 0
        @property
        def x(self):
            return self._x
        @x.setter
        def x(self, value):
            self._x = min(10, int(value))

    class Computed(Guarded):
        @Guarded.x.getter
        def x(self):
            print("the getter ran")
            return super().x

    @inspecting
    @dataclasses.dataclass(slots=True)
    class Data:
        x: int = dataclasses.field(default=3)
    data = Data()  #@data

    @dataclasses.dataclass(frozen=True)
    class Frozen:
        x: int = 4

    @inspecting
    class Child(Plain, metaclass=Meta):
        x = 7

    class Lazy(metaclass=Meta):
        def __getattr__(self, name):
            return f"no {name}"

    class Cached:
        @functools.cached_property
        def x(self):
            print("computing")
            return 8

    class Loud:
        def __repr__(self):
            print("the repr ran")
        def __eq__(self, other):
            print("the comparison ran")

    def local():
        class Local:
            def __init__(self):
                self.__x = decimal.Decimal(5)  #@private
        return Local()

    plain, slotted, guarded, cached = Plain(), Slotted(), Guarded(), Cached()
    show(lambda: (type(plain), vars(plain), pickle.dumps(plain), vars(copy.deepcopy(plain))))
    show(lambda: [type(each) for each in vars(plain)])
    show(lambda: Plain.x)
    show(lambda: slotted.x)
    show(lambda: (type(Slotted.x), type(Guarded.x), Child.x, Frozen.x, Lazy.x, Lazy().x))
    setattr(slotted, "x", Loud())  #@slot
    guarded.x = 50  #@property
    show(lambda: setattr(guarded, "x", "many"))
    show(lambda: delattr(guarded, "x"))
    Computed().x = 6  #@computed
    show(lambda: Computed().x)
    frozen = Frozen(5)  #@frozen
    show(lambda: setattr(frozen, "x", 6))
    show(lambda: (data, frozen, dataclasses.asdict(frozen), cached.x, cached.x))
    cached.x = 9  #@cached
    Child()
    del plain.x  #@delete
    show(lambda: plain.x)
    show(lambda: delattr(plain, "x"))
    show(lambda: vars(local()))
    thread = threading.Thread(target=Plain, name="builder")
    thread.start()
    thread.join()
    print(sys.getprofile(), sys.gettrace(), flush=True)
    if (pid := os.fork()) == 0:
        os._exit(Plain().x)
    print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    raise SystemExit(5)
"""


def test_every_kind_of_attribute_is_watched_with_no_client_and_behaves_as_ever(tmp_path):
    file, log = write_script(tmp_path / "main.py", KINDS), tmp_path / "log.jsonl"
    owners = "Plain", "main.Slotted", "Guarded", "Data", "Frozen", "Lazy", "Cached"
    watches = [*(f"{each}.x" for each in owners), "Local.__x"]
    watches += "Plane.x", "Plain.yy", "list.x", "Slotted.y", "main.plain", "Thread.name"
    result = scriptdbg("run", *(f"--watch={each}" for each in watches), "--watch-log", log, file)
    alone = subprocess.run([sys.executable, file], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (5, alone.stdout)

    labels = {line: label for label, line in labelled_lines(file).items()}
    rows = [*map(json.loads, log.read_text().splitlines())]
    hits = [
        (labels[each["where"]["line"]], each["old"], re.sub(r" at 0x\w+", "", each["new"] or ""))
        for each in rows
    ]
    assert hits == [
        ("data", None, "3"),
        ("plain", None, "1"),
        ("slot", None, "<Loud>"),
        ("property", "0", "10"),
        ("computed", "<unknown>", "6"),
        ("frozen", "4", "5"),
        ("cached", "8", "9"),
        ("plain", "7", "1"),
        ("delete", "1", ""),
        ("private", None, "Decimal('5')"),
        ("plain", None, "1"),
    ]
    assert rows[-1]["thread_name"] == "builder"
    for warning in (
        "no class named Plane was loaded; did you mean Plain",
        "nothing in Plain mentions yy; did you mean y?",
        "list is a built-in type",
        "Slotted has __slots__, and y is not among them",
        "main is a module",
        "did you mean threading.Thread",
    ):
        assert warning in result.stderr


GAME = """
    import builtins, threading
    from scriptdbg import game

    class Player:
        level = 1
        def __init__(self):
            self.hp = 10
            self.items = []
        def hurt(self, n):
            old = "a local"
            self.hp -= n  #@hurt

    class Bare:
        __slots__ = ("hp",)
        def __del__(self):
            print("freed", flush=True)

    def state():
        return [*vars(Player).items()], builtins.__build_class__

    def main():
        hero, other, bare, own = Player(), Player(), Bare(), threading.local()
        before = state()
        print("begin")  #@begin
        other.hurt(1)
        hero.hurt(0)
        with game.label("trap"):
            hero.hurt(3)  #@call
        hero.items.append(1)  #@next
        print(hero.level)  #@read
        bare.hp = 1  #@bare
        class Late:
            def __init__(self):
                self.n = 9
                for self.n in 8, 8, 5, 6, 2:  #@late
                    pass
        Late()
        hero = bare = None
        print("end")  #@end
        print("restored", state() == before)

    main()
"""


def add(client, target, **fields):
    return client.ask("add_watchpoint", target=target, **fields).watchpoints[0]


def next_hit(client):
    stop = client.do("continue")
    assert stop.reason == "watch"
    return client.label(), re.sub(r" of <.*?>", "", stop.text)


def test_a_client_stops_on_attributes_and_leaves_no_trace(debug_python):
    client = debug_python(GAME)
    late = add(client, "Late.n", condition="new < old", hit_condition=">1")
    assert late["state"] == "pending"
    client.run_to("begin")
    for target, cause in {
        "hero": "is a local",
        "Player": "is a global",
        "hero.items[0]": "only an attribute",
        "hero.items.x": "list is a built-in type",
        "threading.x": "module's global",
        "own.x": "cannot be watched",
        "bare.mp": "__slots__",
        "hero.__class__": "special name",
        "hero.hp +": "is no attribute",
        "heroo.hp": "NameError",
    }.items():
        assert cause in client.refusal("add_watchpoint", target=target, frame=0).message, target
    assert add(client, "Player.hp", frame=0, dry_run=True)["every_instance"]
    assert "did you mean hp?" in add(client, "hero.hpp", frame=0, dry_run=True)["message"]

    def children():
        return client.ask("get_children", ref=client.variables()["hero"].ref).children

    shown = [(each["name"], each["value"], each["access"]) for each in children()]
    hp = add(client, "hero.hp", frame=0, on="change", condition="old == 10")
    assert "only rebinding" in hp["message"]
    add(client, "hero.items", frame=0)
    add(client, "hero.level", frame=0, on="read")
    add(client, "bare.hp", frame=0)
    assert [(each["name"], each["value"], each["access"]) for each in children()] == shown
    client.evaluate("hero.hurt(hero.level); hero.hp = 10")

    assert next_hit(client) == ("hurt", "hero.hp: 10 -> 7")
    assert client.functions()[:2] == ["Player.hurt", "main"] and client.evaluate("self.hp") == "7"
    assert client.ask("get_watch_log").entries[0]["label"] == "trap"
    client.do("next")
    assert client.functions()[0] == "main"
    assert next_hit(client) == ("read", "hero.level: read 1")
    assert next_hit(client) == ("bare", "bare.hp: unset -> 1")
    assert next_hit(client) == ("late", "Late.n: 8 -> 5")
    assert next_hit(client) == ("late", "Late.n: 6 -> 2")

    client.set_breakpoints("end")
    client.do("continue")
    states = [each["state"] for each in client.ask("get_watchpoints").watchpoints]
    assert states == ["enabled", "gone", "gone", "gone", "gone"]
    client.ask("remove_watchpoint", watchpoint_id=late["watchpoint_id"])
    client.evaluate("before = before[0], builtins.__build_class__")  # `Late` had been pending.
    assert client.evaluate("type(builtins.__build_class__).__name__").startswith("'builtin")
    assert client.finish() == 0
    assert client.heard("watch_log_closed")[0].entries[-1]["new"] == "2"
    assert {"freed", "restored True"} <= set(client.debuggee.stdout.splitlines())


def test_an_assignment_to_the_class_is_kept_and_owned_up_to(debug_python):
    source = """
        class Enemy:
            hp = 10
        Enemy.hp += 5
        print("assigned")  #@assigned
        Enemy().hp = 3
        print("left", vars(Enemy)["hp"])
    """
    client = debug_python(source)
    watchpoint = add(client, "Enemy.hp")
    client.run_to("assigned")
    for _ in "it is missed", "it has come to rest":
        assert "assigned to Enemy.hp" in client.ask("get_watchpoints").watchpoints[0]["message"]
    assert next_hit(client)[1] == "Enemy.hp: 15 -> 3"
    client.ask("remove_watchpoint", watchpoint_id=watchpoint["watchpoint_id"])
    assert client.finish() == 0
    assert "left 15" in client.debuggee.stdout


def test_a_mod_and_its_host_are_watched_across_their_border(debug_python):
    host = """
        import os
        from scriptdbg_vm import Mods

        class Hero:
            hp = 10

        mods = Mods({"hero": Hero()})
        mods.expose(Hero, write=["hp"])
        mod = mods.load(os.path.join(os.path.dirname(__file__), "mod"))
        mod.call("strike", 2)  #@call
        mod.reload()
        mod.call("strike", 3)
    """
    mod = """
        var total: int
        func strike(n):
            total += n
            hero.hp -= n
    """
    client = debug_python(host, files={"mod/main.gd": mod})
    add(client, "main.total", condition="new > old")
    add(client, "Hero.hp", condition="new == 8")
    assert client.do("start").text.endswith(": 0 -> 2")
    assert client.functions() == ["strike", "<module>"]
    assert client.do("continue").text.endswith(": 10 -> 8")
    assert client.stack()[0]["line"] == 4
    places = [
        (it["where"]["line"], it["caller"]["line"]) for it in client.ask("get_watch_log").entries
    ]
    assert places == [(3, client.debuggee.lines["call"]), (4, client.debuggee.lines["call"])]
    assert client.do("continue").watchpoint_id == 1
    assert client.finish() == 0


def test_watches_come_and_go_while_threads_write(debug_python):
    source = """
        import sys, threading

        class Plain:
            n = 0

        class Slotted:
            __slots__ = ("n",)

        def count(box):
            box.n = total = 0
            while not done:
                box.n += 1
                total += 1
                assert box.n == total

        done = False
        threads = [threading.Thread(target=count, args=[cls()]) for cls in (Plain, Slotted)]
        for each in threads:
            each.start()
        print("counting", flush=True)
        sys.stdin.readline()
        done = True
    """
    client = debug_python(source)
    client.ask("start")
    client.debuggee.wait_for_stdout("counting")
    for target, on in [("Plain.n", "write"), ("Slotted.n", "access")] * 3:
        number = add(client, target, on=on, logs=True)["watchpoint_id"]
        until(lambda it=number: client.ask("get_watch_log", watchpoint_id=it, count=1).entries)
        client.ask("remove_watchpoint", watchpoint_id=number)
    client.debuggee.type()
    assert client.exit_code() == 0 and not client.heard("debug_enter_thread")


def test_a_hit_has_its_own_value_though_other_threads_write_too(tmp_path):
    source = """
        import sys, threading

        class Job:
            owner = None

        def take(name):
            for _ in range(500):
                job.owner = name

        job = Job()
        sys.setswitchinterval(1e-6)
        for name in "abc":
            threading.Thread(target=take, args=[name], name=name).start()
    """
    log, program = tmp_path / "hits.jsonl", write_script(tmp_path / "main.py", source)
    assert scriptdbg("run", "--watch", "Job.owner", "--watch-log", log, program).returncode == 0
    rows = [json.loads(each) for each in log.read_text().splitlines()]
    assert len(rows) == 1500
    assert [each for each in rows if each["new"] != repr(each["thread_name"])] == []
