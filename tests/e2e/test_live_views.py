"""What an editor asks of a program that is not stopped: stacks, the scene, values and files."""

import os

import pytest

from tests.support.wire import until

CROWDS = {
    "main.gd": """
        extends Node
        var never := Semaphore.new()
        var turns := 0
        func rest():
            never.wait()  #@rest
        func spin(depth):
            if depth:
                spin(depth - 1)
            while true:
                turns += 1
        func later():
            await get_tree().process_frame
            while true:
                OS.delay_msec(1)  #@later
        func _ready():
            var threads = []
            for work in [rest, rest, rest, spin.bind(3)]:
                threads.append(Thread.new())
                threads[-1].start(work)
            await later()
    """,
    "main.py": """
        import asyncio, threading, time
        never, turns = threading.Semaphore(0), 0
        def rest():
            never.acquire()  #@rest
        def spin(depth):
            global turns
            if depth:
                spin(depth - 1)
            while True:
                turns += 1
        async def later():
            while True:
                time.sleep(0.001)  #@later
        async def main():
            for work in [rest, rest, rest, lambda: spin(3)]:
                threading.Thread(target=work, daemon=True).start()
            await asyncio.create_task(later())
        asyncio.run(main())
    """,
}


def functions(group):
    return [each["function"] for each in group["frames"] if not each["library"]]


def start_crowd(debug, name):
    client = debug(CROWDS[name], name=name)
    client.ask("start")

    def groups_once_settled():
        groups = client.ask("get_stacks").groups
        rows = client.threads().values()
        resting = [row for row in rows if "semaphore" in row.get("waiting_on", "")]
        names = [functions(each) for each in groups]
        is_settled = len(resting) == 3 and len(groups) == 3 and "later" in names[0]
        return is_settled and any(each.count("spin") == 4 for each in names) and groups

    return client, until(groups_once_settled)


@pytest.mark.parametrize("name", CROWDS)
def test_stacks_are_grouped_with_or_without_a_stop(debug, name):
    client, (main, *others) = start_crowd(debug, name)
    spinner, resting = sorted(others, key=lambda group: len(group["tids"]))
    assert (main["tids"], len(resting["tids"]), functions(resting)) == ([client.main], 3, ["rest"])
    assert client.debuggee.lines["rest"] in [each["line"] for each in resting["frames"]]
    assert not client.heard("thread_paused")

    def page(**fields):
        reply = client.ask("get_threads", **fields)
        return [row["number"] for row in reply.threads], reply.get("next_after")

    assert [page(count=2), page(after=2, count=2)] == [([1, 2], 2), ([3, 4], 4)]
    assert page(after=3, count=2) == page(after=3, count=2**64 - 1) == ([4, 5], None)
    assert (page(), page(after=5, count=1)) == (([1, 2, 3, 4, 5], None), ([], None))
    assert "at least 1" in client.refusal("get_threads", count=0).message

    gone = (999).to_bytes(8)
    (cut,) = client.ask("get_stacks", tids=[gone, *spinner["tids"] * 2], depth=2).groups
    assert (cut["tids"], functions(cut)) == (spinner["tids"], ["spin", "spin"])
    assert cut["omitted"] == len(spinner["frames"]) - 2
    assert "at least 1" in client.refusal("get_stacks", depth=0).message
    assert "TIDs" in client.refusal("get_stacks", tids=[b"x"]).message

    client.set_breakpoints("later")
    client.stop()
    client.expect("thread_paused", tid=spinner["tids"][0])
    groups = client.ask("get_stacks").groups
    assert sorted(len(each["tids"]) for each in groups) == [1, 1, 3]
    for group in groups:
        assert [client.stack(tid) for tid in group["tids"]] == [group["frames"]] * len(
            group["tids"]
        )
    assert groups[0]["frames"][-1]["awaiting"]


def story(client, stops):
    """Its events about threads, up to the last of these stops, with every batch taken apart."""
    told = []
    for each in client.log:
        if each.kind == "threads_changed":
            told += [("thread_continued", tid) for tid in each.continued]
            told += [("thread_paused", tid) for tid in each.paused]
        elif each.kind.startswith(("thread_", "debug_")):
            told.append((each.kind, each.tid))
        if each.kind == "debug_enter_thread" and each.stop == stops:
            break
    return told


def between_other_events(told):
    """A batch keeps the order of each thread's events, and its place among the rest."""
    runs = [{}]
    for kind, tid in told:
        if kind in ("thread_paused", "thread_continued"):
            runs[-1].setdefault(tid, []).append(kind)
        else:
            runs += [(kind, tid), {}]
    return runs


def test_batches_tell_the_same_story_as_single_events(launch):
    debuggee = launch(CROWDS["main.gd"])
    plain, batched = debuggee.attach(), debuggee.attach()
    batched.ask("set_batching", enabled=True)
    batched.run_until(dict.fromkeys((2, 3, 4), "blocked"), "later", temporary=True)
    batched.wait_for_states({5: "paused"})
    last = [batched.do("next") for _ in range(6)][-1].stop
    plain.expect("debug_enter_thread", stop=last)
    assert between_other_events(story(batched, last)) == between_other_events(story(plain, last))
    assert not (batched.heard("thread_paused") or batched.heard("thread_continued"))
    assert max(len(each.continued) for each in batched.heard("threads_changed")) >= 4
    assert not plain.heard("threads_changed")
    batched.ask("set_batching", enabled=False)
    batched.ask("continue")
    batched.expect("thread_continued")


WORLD = """
    extends Node
    const Orc = preload("orc.gd")
    var score := 0
    var gate := Semaphore.new()
    var is_blocking := false
    func _ready():
        for title in ["Ugh", "Grr"]:
            var orc = Orc.new()
            orc.name = title
            add_child(orc)
        get_child(0).add_child(Node2D.new())
    func chain(length):
        var last = self
        for n in length:
            last.add_child(Node.new())
            last = last.get_child(-1)
    func _process(delta):
        if is_blocking:
            is_blocking = false
            gate.wait()
        pass  #@frame
    func _init():
        Thread.new().start(func(): while true: OS.read_string_from_stdin(); gate.post())
"""
ORC = """
    extends Node
    var asked := 0
    func ask():
        asked += 1
        return true
    func _process(delta):
        pass
"""


def start_world(debug):
    client = debug(WORLD, files={"orc.gd": ORC})
    client.ask("start")
    until(lambda: len(client.reply("scene:poll_tree").get("names", ())) == 5)
    return client, client.ask("scene:poll_tree")


def on_main(client, expression, **fields):
    return client.ask("scene:evaluate", expression=expression, timeout=30, **fields).value


def test_the_tree_comes_only_when_it_has_changed_and_main_evaluates_between_frames(debug):
    client, tree = start_world(debug)
    orc = str(client.debuggee.script.with_name("orc.gd"))
    assert (tree.depths, tree.names[2::2], tree.types[3]) == (
        [0, 1, 2, 3, 2],
        ["Ugh", "Grr"],
        "Node2D",
    )
    assert tree.scripts == ["", client.path, orc, "", orc]
    assert client.ask("scene:inspect_object", node_id=tree.node_ids[3]).type == "Node2D"

    def poll():
        return client.ask("scene:poll_tree", version=tree.version)

    assert (poll().version, poll().names) == (tree.version, [])
    assert (on_main(client, "score = 7"), on_main(client, "score * 6")) == ("7", "42")
    assert on_main(client, "position.x + get_child_count()", node_id=tree.node_ids[3]) == "0.0"
    assert client.refusal("scene:evaluate", expression="nope").code == "script_error"
    assert "no object" in client.refusal("scene:evaluate", expression="1", node_id=9**9).message
    assert "above 0" in client.refusal("scene:evaluate", expression="1", timeout=0).message
    on_main(client, 'name = "Zog"', node_id=tree.node_ids[2])
    assert poll().names[2] == "Zog"
    on_main(client, 'set_name("a".repeat(9_000_000))', node_id=tree.node_ids[2])
    (branch,) = client.ask("scene:request_scene_tree").root["children"]
    assert poll().names[2] == branch["children"][0]["name"] == "a" * 99 + "…"
    on_main(client, 'self.name = "Ugh"', node_id=tree.node_ids[2])
    assert poll().names == []

    on_main(client, "is_blocking = true")
    client.wait_for_waits({1: "semaphore gate"})
    late = client.send("scene:evaluate", expression="score = -1", timeout=0.05)
    cancelled = client.send("scene:evaluate", expression="score = -2", timeout=3000)
    behind = client.send("scene:poll_tree")
    refusal = client.expect("error", re=late, code="timeout").message
    assert "main is blocked (semaphore gate); pause to evaluate" in refusal
    client.ask("cancel", request=cancelled)
    client.expect("error", re=cancelled, code="cancelled")
    assert client.expect(re=behind).version == tree.version
    client.debuggee.type()
    assert on_main(client, "score") == "7"

    on_main(client, "chain(150)")
    assert (max(poll().depths), poll().omitted) == (99, 1)
    assert not client.heard("debug_enter_thread")


def test_a_breakpoint_is_limited_to_one_node(debug):
    client, tree = start_world(debug)
    ugh, grr = tree.node_ids[2::2]
    options = {"condition": "ask()", "hit_condition": ">=3", "node_id": grr}
    (added,) = client.ask("add_breakpoint", path="orc.gd", line=7, **options).breakpoints
    change = {"breakpoint_id": added["breakpoint_id"]}

    def stopped_in():
        client.stop()
        return client.ask("get_stack_frame_vars", frame=0, count=0).node_id

    assert (added["node_id"], stopped_in()) == (grr, grr)
    assert [on_main(client, "asked", node_id=each) for each in (ugh, grr)] == ["0", "3"]
    assert "not the id" in client.refusal("change_breakpoint", **change, node_id=-1).message
    client.ask("change_breakpoint", **change, node_id=ugh)
    client.ask("continue")
    assert stopped_in() == ugh
    on_main(client, "queue_free()", node_id=ugh)
    client.set_breakpoints("frame", hit_condition="3")
    assert (client.do("continue").reason, client.stack()[0]["path"]) == ("breakpoint", client.path)
    assert "node_id" not in client.ask("change_breakpoint", **change, node_id=0).breakpoints[0]
    client.ask("continue")
    assert stopped_in() == grr


@pytest.mark.parametrize("options", [(), ("--no-threads",)])
def test_the_projects_scripts_are_listed_and_changes_are_found(launch, tmp_path, options):
    hidden = [".git/a.gd", "env/a.gd", "env/pyvenv.cfg", "node_modules/a.gd", "notes.txt"]
    hidden += ["other/project.godot", "other/a.gd", "other/deep/a.gd", "project.godot"]
    files = {"orc.gd": ORC, "deep/er/idle.gd": "extends Node", **dict.fromkeys(hidden, "")}
    debuggee = launch(WORLD, *options, files=files)
    root, client = debuggee.script.parent, debuggee.attach()
    (tmp_path / "outside.gd").write_text("")
    (root / "link.gd").symlink_to(tmp_path / "outside.gd")
    (root / "loop").symlink_to(root)
    (root / "latin.gd").write_bytes(b"# caf\xe9")
    (root / os.fsdecode(b"\xff.gd")).write_text("")
    os.mkfifo(root / "pipe.gd")
    listed = client.ask("get_sources", own=True)
    names = ["deep/er/idle.gd", "latin.gd", "main.gd", "orc.gd"]
    assert (listed.root, listed.paths) == (str(root), [str(root / each) for each in names])
    assert all(client.ask("get_source", path=each).text for each in listed.paths)

    def changed():
        return client.ask("get_changed_sources", paths=[*listed.paths, "res://orc.gd"]).paths

    orc = root / "orc.gd"
    loaded = orc.read_text()
    orc.write_bytes(b"\xef\xbb\xbf" + loaded.replace("\n", "\r\n").encode())
    (root / names[0]).write_text("# It is not loaded.")
    assert changed() == []
    orc.write_text(loaded.replace("+= 1", "+= 2"))
    assert changed() == [str(orc), "res://orc.gd"]
    assert client.ask("get_source", path=str(orc)).text == loaded
    orc.write_text(loaded)
    debuggee.script.unlink()
    assert changed() == [client.path]
    assert client.refusal("get_changed_sources", paths=[""]).code == "bad_request"
    assert "at most 5000" in client.refusal("get_changed_sources", paths=["a"] * 5001).message
