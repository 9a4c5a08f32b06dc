"""The mods of a running program, as an editor asks about them."""

from tests.support.wire import until

HOST = """
    import time
    def pause():
        if is_waiting:
            input()  #@input
    is_waiting = False
    mods = Mods({"pause": pause})
    loaded = [mods.load(MOD), mods.load(MOD)]
    while True:
        mods.frame()  #@frame
        time.sleep(0.001)
"""
MOD = """
    extends Node
    var level := 1
    func _process(delta):
        pause()  #@process
"""


def test_stacks_scenes_and_breakpoints_reach_across_languages(debug_mod):
    session = debug_mod(HOST, MOD)
    session.ask("start")
    until(lambda: len(session.reply("scene:poll_tree").get("names", ())) == 5)
    tree, script = session.ask("scene:poll_tree"), str(session.mod_path)
    assert (tree.types, tree.depths) == (["Mods", *["Mod", "Node"] * 2], [0, 1, 2, 1, 2])
    assert (tree.names[:3], tree.scripts[:3]) == (["mods", "mod", "Main"], ["", "", script])
    assert session.ask("scene:poll_tree", version=tree.version).names == []
    assert session.ask("get_sources", own=True).paths == [session.path, script]

    def on_main(expression, **fields):
        return session.ask("scene:evaluate", expression=expression, timeout=30, **fields).value

    def own_places():
        (group,) = session.ask("get_stacks", tids=[session.main]).groups
        return [(it["function"], it["language"]) for it in group["frames"] if not it["library"]]

    second = tree.node_ids[4]
    on_main("level = 2", node_id=second)
    session.break_at("process", node_id=second)
    for _ in range(2):
        session.stop()
        assert session.evaluate("level") == "2"
        assert session.ask("get_stack_frame_vars", frame=0, count=0).node_id == second
        assert session.ask("get_stacks").groups[0]["frames"] == session.stack()
        session.ask("continue")
    session.stop()
    session.ask("set_skip_breakpoints", skip=True)
    session.ask("continue")

    on_main("add_child(Node.new())", node_id=second)
    grown = session.ask("scene:poll_tree", version=tree.version)
    assert (grown.node_ids[:5], grown.depths[5:]) == (tree.node_ids, [3])
    on_main("loaded[0].unload()")
    assert session.ask("scene:poll_tree", version=grown.version).node_ids[2] == second

    on_main("is_waiting = True")
    inside = [("pause", "python"), ("_process", "gdscript"), ("<module>", "python")]
    until(lambda: own_places() == inside)
