"""A running Python program's scene, values and files, as an editor asks for them."""

import subprocess
import sys

from scriptdbg.captures.node_ids import NodeIds
from tests.support.wire import until

GAME = """
    import sys, time, types
    from scriptdbg import game

    class Thing:
        asked = 0
        def __init__(self, name, *children):
            self.name, self.children = name, list(children)
        def __eq__(self, other):
            raise SystemExit("it was compared")
        @property
        def is_never(self):
            self.asked += 1
            return False
        def tick(self):
            pass  #@tick

    def grow(node, depth):
        for _ in range(depth):
            node.children.append(Thing("Twig"))
            node = node.children[-1]

    frames = 0
    world = Thing("World", Thing("Ann"), Thing("Bob"), types.SimpleNamespace(name="Bare"))
    world.children[1].children += [world, world.children[0]]
    while True:
        frames += 1
        game.poll()
        for index in range(2):
            world.children[index].tick()
        time.sleep(0.001)  #@frame
"""


def on_main(client, expression, **fields):
    return client.ask("scene:evaluate", expression=expression, timeout=30, **fields).value


def pass_frames(client):
    wanted = int(on_main(client, "frames")) + 3
    until(lambda: int(on_main(client, "frames")) >= wanted)


def test_a_scene_is_polled_and_its_nodes_limit_breakpoints(debug_python):
    client = debug_python(GAME)
    client.ask("start")
    assert client.refusal("scene:poll_tree").code == "bad_request"
    assert on_main(client, "for n in range(3): game.set_scene(world)\nn") == "2"
    tree = client.ask("scene:poll_tree")
    assert (tree.names, tree.depths) == (["World", "Ann", "Bob", "Bare"], [0, 1, 1, 1])
    assert (tree.types[2:], tree.scripts[2:]) == (["Thing", "SimpleNamespace"], [client.path, ""])
    assert client.ask("scene:poll_tree", version=tree.version).names == []
    _, ann, bob, _ = tree.node_ids
    assert on_main(client, "[self.name * n for n in (1, 2)][1]", node_id=bob) == "'BobBob'"

    client.set_breakpoints("tick", condition="self.is_never", node_id=bob)
    pass_frames(client)
    assert on_main(client, "self.asked", node_id=ann) == "0"
    assert on_main(client, "self.asked >= 2", node_id=bob) == "True"

    client.set_breakpoints("tick", node_id=ann)
    client.stop()
    assert client.ask("get_stack_frame_vars", frame=0, count=0).node_id == ann
    assert "node_id" not in client.ask("get_stack_frame_vars", frame=1, count=0)
    assert (client.do("continue").reason, client.evaluate("self.name")) == ("breakpoint", "'Ann'")
    client.set_breakpoints("frame")
    client.do("continue")
    on_main(client, "world.children[1].children.clear(); world.children[0] = Thing('New')")
    client.set_breakpoints("tick", node_id=ann)
    client.ask("continue")
    pass_frames(client)
    assert client.ask("get_breakpoints").breakpoints[0]["hits"] == 0

    on_main(client, "grow(world, 5000)")
    grown = client.ask("scene:poll_tree", version=tree.version)
    assert (grown.names[1], grown.node_ids[2], ann in grown.node_ids) == ("New", bob, False)
    assert (max(grown.depths), grown.omitted) == (99, 1)


def test_what_main_does_not_begin_in_time_never_runs(debug_python):
    client = debug_python(
        """
        from scriptdbg import game
        level = 1
        print("reading", flush=True)
        input()
        while True:
            game.poll()
        """
    )

    def refusal():
        error = client.refusal("scene:evaluate", expression="level = 2", timeout=0.02)
        assert error.code == "timeout"
        return error.message

    assert "has not started" in refusal()
    client.ask("start")
    client.debuggee.wait_for_stdout("reading")
    client.wait_for_states({1: "native"})
    assert "native code, and the program has never called game.poll(); pause" in refusal()
    assert "no scene" in client.refusal("scene:poll_tree").message
    client.debuggee.type()
    assert on_main(client, "level") == "1"


def test_own_files_are_listed_before_the_start_and_an_edit_then_is_what_runs(debug_python):
    others = {"pkg/idle.py": "", "mod/main.gd": "", "venv/pyvenv.cfg": "", "venv/lib.py": ""}
    client = debug_python("import json\ninput()", files=others)
    script = client.debuggee.script
    listed = client.ask("get_sources", own=True)
    wanted = [str(script.parent / each) for each in ("main.py", "mod/main.gd", "pkg/idle.py")]
    assert (listed.root, listed.paths) == (str(script.parent), wanted)
    assert [client.ask("get_source", path=each).path for each in wanted] == wanted

    edited = "# coding: latin-1\nimport json\nprint('\xe9' > '', flush=True)\ninput()\n"
    script.write_bytes(edited.replace("\n", "\r\n").encode("latin-1"))
    client.ask("start")
    client.debuggee.wait_for_stdout("True")
    loaded = client.ask("get_sources").paths
    assert client.ask("get_source", path=client.path).text == edited
    assert client.ask("get_changed_sources", paths=loaded).paths == []
    assert client.ask("get_sources", own=True).paths == wanted
    script.write_bytes(edited.encode())
    assert client.ask("get_changed_sources", paths=loaded).paths == [client.path]
    assert client.ask("get_source", path=client.path).text == edited


def test_a_module_that_was_edited_before_any_client_came_is_reported(launch_python):
    names = "kept", "touched", "edited", "cached_anew"
    text = "LIMIT = 1\ndef limit():\n    return 1\n"
    debuggee = launch_python(
        f"import {', '.join(names)}\nprint('ready', flush=True)\ninput()",
        files={f"{name}.py": text for name in names},
        wait=False,
    )
    _, touched, edited, anew = paths = [debuggee.script.with_name(f"{it}.py") for it in names]
    debuggee.wait_for_stdout("ready")
    touched.write_text(text)
    edited.write_text(text.replace("= 1", "= 2"))
    anew.write_text(text.replace("return 1", "return 22"))
    subprocess.run([sys.executable, "-m", "py_compile", anew], check=True)
    changed = debuggee.attach().ask("get_changed_sources", paths=[*map(str, paths)])
    assert changed.paths == [str(edited), str(anew)]


def test_a_node_id_does_not_pass_to_another_object_at_the_same_address():
    class Weak:
        pass

    class Slotted:
        __slots__ = ()

    for kind in Weak, Slotted:
        ids, nodes = NodeIds(), [kind() for _ in range(2000)]
        numbers, addresses = ids.of_all(nodes), set(map(id, nodes))
        del nodes[1::2]
        if kind is Slotted:
            ids.note_whole_scene(set(map(id, nodes)))
        born = [kind() for _ in range(2000)]
        assert not addresses.isdisjoint(map(id, born))
        assert set(numbers).isdisjoint(ids.of_all(born))
        assert ids.of_all(nodes) == numbers[::2]
