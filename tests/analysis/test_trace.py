"""The trace of real programs, over the wire."""

import json
import struct

import pytest

from scriptdbg_editor.trace.export import chrome_trace
from tests.support.tracing import receive_until, slices_of, store_of, told
from tests.support.wire import DISCARDABLE

SCRIPT = """
    extends Node2D
    signal go(n)
    static var count := 0
    var grid := [[0], [0]]
    var bag := {}
    var lock := Mutex.new()

    func twice(n):
        return n * 2

    func later():
        var got = await go
        return got

    func fail():
        return grid[5]

    func work():
        lock.lock()
        lock.unlock()

    func _ready():
        var a := twice(2)
        for i in 2:
            a += i
        grid[1][0] = "x".repeat(500)
        grid.pop_back()
        bag.gold = 3
        position.y = 2
        var v := Vector2.ONE
        v.x = 9
        count += 1
        later()
        go.emit(7)
        fail()
        load("res://late.gd").new().greet(self)
        lock.lock()
        var thread := Thread.new()
        thread.start(work)
        lock.unlock()  #@unlock
        thread.wait_to_finish()

    func _process(_delta):
        if Engine.get_process_frames() == 2:
            get_tree().quit()
"""
LATE = """
    func greet(other):
        other.rotation = 1.0
"""


def test_a_script_is_traced_from_its_start_and_up_to_each_stop(debug):
    client = debug(SCRIPT, files={"late.gd": LATE})
    bystander = client.debuggee.attach()
    assert client.ask("set_trace", paths=["main.gd", "res://late.gd"]).pending == ["res://late.gd"]
    client.ask("set_mode", mode="run")
    assert client.run_to("unlock", condition="twice(1) == 2").reason == "error"
    assert told(client)[-2:] == ["  call fail", "  line 16"]
    client.do("continue")
    assert told(client, 1)[-1] == f"line {client.debuggee.lines['unlock']}"
    receive_until(client, lambda: any("wait for" in each for each in told(client, 2)))
    client.ask("set_trace", paths=["main.gd", "res://late.gd", "more.gd"])
    assert not client.heard("trace_batch", cut=True)
    latecomer = client.debuggee.attach()
    latecomer.ask("set_trace", paths=["main.gd"])
    assert told(latecomer) == ["wait for mutex lock"]
    client.evaluate("twice(50)")
    client.evaluate("OS.delay_msec(1)")
    client.finish()

    main = told(client, 1, without=["line"])
    assert main[main.index("call _ready") + 1 :][:23] == [
        "  call twice",
        "  return 4 from twice",
        "a = 4",
        "i = 0",
        "a = 4",
        "i = 1",
        "a = 5",
        f'grid[1][0] = "{"x" * 79}…',
        "grid = [[0]]",
        'bag["gold"] = 3',
        "position = (0.0, 2.0)",
        "v = (1.0, 1.0)",
        "v = (9.0, 1.0)",
        "count = 1",
        "  call later",
        "  suspend later",
        "  resume later",
        "  got = 7",
        "  return 7 from later",
        "  call fail",
        "  fail failed",
        "  call greet",
        "  other.rotation = 1.0",
    ]
    assert main.count("  call twice") == 1
    assert not [each for each in main if "delay" in each]
    assert told(client, 2) == [
        "call work",
        "line 19",
        "wait for mutex lock",
        "waited for mutex lock",
        "line 20",
        "return from work",
    ]
    store = store_of(client)
    frames = [it.frame for it in store.entries if it.describe() == "call _process"]
    assert frames == [*range(frames[0], frames[0] + len(frames))]
    assert (2, 1, "wait for mutex lock") in slices_of(
        json.loads(chrome_trace(store))["traceEvents"]
    )
    assert {each.came_on for each in client.heard("trace_batch")} == {DISCARDABLE}
    latecomer.expect("exited")
    assert told(latecomer, 2) == told(client, 2)[2:]
    bystander.expect("exited")
    assert not bystander.heard("trace_batch")


CROWD = """
    extends Node
    const Enemy = preload("res://enemy.gd")
    func _ready():
        name = "World"
        for i in 3:
            var enemy := Enemy.new()
            enemy.name = "E%d" % i
            add_child(enemy)
        add_child(Node.new())
    func _process(_delta):
        pass  #@frame
"""
ENEMY = {
    "enemy.gd": 'extends "res://base.gd"\nfunc _process(_delta):\n    hurt()\n',
    "base.gd": "extends Node\nvar hp := 9\nfunc hurt():\n    hp -= 1\nfunc _ready(): pass",
    "notes.txt": "",
}


def test_each_client_has_its_own_choice_and_a_bad_one_changes_nothing(debug):
    client = debug(CROWD, "--no-threads", files=ENEMY)
    other = client.debuggee.attach()
    assert other.ask("set_trace", node_paths=["World/E1"]).pending == ["World/E1"]
    client.run_to("frame")
    _, chosen, _, bare = client.ask("scene:poll_tree").node_ids[-4:]
    assert other.ask("set_trace", node_paths=["World/E1"]).pending == []
    assert told(other) == ["call _ready", "line 5", "return from _ready"]
    assert {each.node_id for each in store_of(other).entries} == {chosen}
    client.ask("set_trace", node_ids=[chosen])
    other.ask("set_trace", paths=["enemy.gd"])
    folder = client.debuggee.script.parent
    for choice, cause in [
        ({"paths": [""]}, "not the path of a file"),
        ({"paths": [str(folder)]}, "is a folder"),
        ({"paths": ["notes.txt"]}, "does not end in .gd"),
        ({"paths": ["res://enmy.gd"]}, "there is no file res://enmy.gd"),
        ({"paths": ["main.gd"] * 5000}, "at most 4096"),
        ({"node_paths": ["/root/World"]}, "below the root"),
        ({"node_ids": [-1]}, "there is no object -1"),
        ({"node_ids": [bare]}, "has no script"),
    ]:
        assert cause in client.refusal("set_trace", **choice).message
    client.do("continue")
    assert told(client, without=["line"]) == [
        "call _process",
        "  call hurt",
        "  hp = 8",
        "  return from hurt",
        "return from _process",
    ]
    assert {each.node_id for each in store_of(client).entries} == {chosen}
    other.ask("set_trace")
    assert told(other)[3:] == ["call _process", "line 3", "return from _process"] * 3

    client.ask("scene:evaluate", node_id=chosen, expression="queue_free()")
    client.trail("continue", "continue")
    assert client.ask("set_trace", paths=["base.gd"], node_ids=[chosen]).paths == ["base.gd"]
    other.ask("get_threads")
    assert len(told(other)) == 12


LOOPS = {
    "main.gd": """
        extends Node
        var n := 0
        func _ready():
            print("begun")
            while n >= 0:
                n += 1
    """,
    "main.py": """
        n = 0
        print("begun", flush=True)
        while n >= 0:
            n += 1
    """,
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_running_loop_is_taken_up_paused_stepped_and_let_go(launch, name):
    debuggee = launch(LOOPS[name], name=name)
    client, deaf = debuggee.attach(), debuggee.attach()
    client.ask("start")
    debuggee.wait_for_stdout("begun")
    deaf.ask("set_trace", paths=[name])
    client.ask("set_trace", paths=[name])
    client.expect("trace_batch")
    client.do("break")
    for _ in range(2):
        client.do("next")
        kind, *_, place, _, _ = struct.unpack("<BIQIQIII", last(client).runs[-1]["rows"][-37:])
        assert (kind, last(client).places[place]["line"]) == (2, client.label())
    store = store_of(client)
    slices_of(json.loads(chrome_trace(store))["traceEvents"])

    client.ask("set_trace")
    deaf.close()
    count = len(client.heard("trace_batch"))
    client.trail("next", "next")
    assert len(client.heard("trace_batch")) == count


def last(client):
    return client.heard("trace_batch")[-1]


PROGRAM = """
    import asyncio, queue, sys, threading
    from scriptdbg import game

    class Unit:
        children = ()
        def act(self): return self
        def __repr__(self):
            print("repr ran")

    def numbers():
        yield 1

    def fail():
        try:
            raise ValueError
        finally:
            pass

    async def later():
        await asyncio.sleep(0)
        return [n for n in range(2)]

    def work():
        threading.Semaphore(0).acquire(timeout=0) or jobs.get()

    root = Unit()
    root.children = [Unit(), Unit()]
    game.set_scene(root)
    for n in numbers():
        root.act()
    try:
        fail()
    except ValueError:
        asyncio.run(later())
    import late
    jobs = queue.Queue()
    thread = threading.Thread(target=work)
    thread.start()
    jobs.put(1)  #@put
    thread.join()
    for unit in root.children:  #@units
        unit.act()
    tools = getattr(sys, "monitoring", None)  #@end
    print(tools.get_local_events(4, Unit.act.__code__) if tools else int(sys.gettrace() != getattr))
"""


def test_python_is_traced_beside_breakpoints_and_steps(debug_python):
    client = debug_python(PROGRAM, files={"late.py": "x = 1\n"})
    assert client.ask("set_trace", paths=["main.py", "late.py"]).pending == ["late.py"]
    client.ask("set_mode", mode="run")
    client.run_to("put", condition="root.act() is root")
    main = told(client, 1)
    assert main[-1] == f"line {client.debuggee.lines['put']}"
    assert main[main.index("  call numbers") :][:21] == [
        "  call numbers",
        "  line 11",
        "  suspend numbers",
        "line 30",
        "  call Unit.act",
        "  line 6",
        "  return <Unit> from Unit.act",
        "line 29",
        "  resume numbers",
        "  return from numbers",
        "line 31",
        "line 32",
        "  call fail",
        "  line 14",
        "  line 15",
        "  line 17",
        "  fail failed: <ValueError>",
        "line 33",
        "line 34",
        "  call later",
        "  line 20",
    ]
    assert main[main.index("  suspend later") :][1:8] == [
        "  resume later",
        "  line 21",
        "  return <list of 2> from later",
        "line 35",
        "  call <module>",
        "  line 1",
        "  return from <module>",
    ]
    receive_until(client, lambda: any("wait for" in each for each in told(client, 2)))
    client.evaluate("root.act() and 1")
    assert client.trail("next", "next")[-1] == "units"
    assert told(client, 1).count("  call Unit.act") == 1
    assert told(client, 2, without=["line"]) == [
        "call work",
        "wait for an item from a queue",
        "waited for an item from a queue",
        "return from work",
    ]
    assert [each.kind for each in store_of(client).entries if each.thread == 1][-3:] == [
        "wait",
        "wake",
        "line",
    ]

    chosen = client.ask("scene:poll_tree").node_ids[-1]
    client.ask("set_trace", node_ids=[chosen])
    before = len(told(client))
    client.set_breakpoints("end")
    client.do("continue")
    assert [(it.kind, it.node_id) for it in store_of(client).entries[before:]] == [
        ("call", chosen),
        ("line", chosen),
        ("return", chosen),
    ]
    client.ask("set_trace")
    assert client.finish() == 0
    assert client.debuggee.stdout == "0\n"


HOST = """
    import os
    from scriptdbg_vm import Mods

    def bonus(n):
        return n + 1

    mod = Mods({"bonus": bonus}).load(os.path.join(os.path.dirname(__file__), "mod"))
    mod.call("score", 1)
"""
MOD = """
    extends Node
    var total := 0
    func score(n):
        total += bonus(n)
    func _init():
        name = "Scorer"
"""


def test_a_mod_and_its_host_share_a_lane(debug_python):
    client = debug_python(HOST, files={"mod/main.gd": MOD})
    client.ask("set_trace", paths=["main.py", "res://main.gd"])
    assert "has no scene" in client.refusal("set_trace", node_ids=[2]).message
    other = client.debuggee.attach()
    other.ask("set_trace", node_paths=["mod/Scorer"])
    client.ask("start")
    other.expect("exited")
    other.close()
    client.exit_code()
    assert told(other) == ["call score", "line 4", "total = 2", "return from score"]
    assert told(client)[-9:] == [
        "line 8",
        "  call score",
        "  line 4",
        "    call bonus",
        "    line 5",
        "    return 2 from bonus",
        "  total = 2",
        "  return from score",
        "return from <module>",
    ]
