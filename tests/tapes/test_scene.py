"""The scene as JSON, which is also what the state hash is made of."""

import json

from scriptdbg.tapes.scene import PROPERTIES
from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.runtime.symbols import Property
from tests.tapes.support import record, tape_command


def scene(folder, source, **options):
    done = tape_command("tree", record(folder, source, **options))
    assert (done.exit_code, done.stderr) == (0, "")
    return json.loads(done.stdout, parse_constant=lambda name: 1 / 0)


def test_every_kind_of_value_is_shown_and_no_script_runs(tmp_path):
    source = """
        extends Node
        signal rang
        class Item:
            static var made := 0
            var other
            func _to_string(): return str(1 / made)
        var numbers = [1, 2.5, -INF, NAN, Vector2(1, 2), Rect2(1, 2, 3, 4), PackedByteArray([7])]
        var names = ["\\u001b", &"name", ^"a/b", rang, _ready, Item, Node2D]
        var keyed = {"a/b": [], 1: "one"}
        var tricky = {"$ref": "#"}
        var shared = keyed["a/b"]
        var item := Item.new()
        var nodes = [self, Node.new(), Node.new(), get_parent()]
        var guarded := 5:
            get: return Item.made / 0
        func _ready():
            item.other = item
            nodes[1].set_meta("kept", true)
            nodes[2].free()
            add_to_group("crew")
            print("not in the JSON")
    """
    found = scene(tmp_path, source)
    main, here = found["root"]["children"][0], "#/root/children/0/members"
    members = main["members"]
    assert (main["name"], main["script"], main["groups"]) == ("Main", "res://main.gd", ["crew"])
    odd = [{"$float": "-inf"}, {"$float": "nan"}]
    assert members["numbers"] == [1, 2.5, *odd, [1, 2], [[1, 2], [3, 4]], [7]]
    assert members["names"] == [
        *("\x1b", "name", "a/b"),
        {"$signal": "Node(main.gd)::[signal]rang"},
        {"$callable": "Node(main.gd)::_ready"},
        {"$class": "res://main.gd::Item"},
        {"$class": "Node2D"},
    ]
    assert members["keyed"] == {"$pairs": [["a/b", []], [1, "one"]]}
    assert members["tricky"] == {"$pairs": [["$ref", "#"]]}
    assert members["shared"] == {"$ref": f"{here}/keyed/$pairs/0/1"}
    assert members["item"]["members"] == {"other": {"$ref": f"{here}/item"}}
    itself, orphan, freed, null = members["nodes"]
    assert (itself, freed, null) == ({"$node": "/root/Main"}, None, None)
    assert orphan["metadata"] == {"kept": True}
    assert members["guarded"] == 5
    assert found["statics"] == {"res://main.gd::Item": {"made": 0}}


def test_long_chains_and_shared_parts_cost_only_their_size(tmp_path):
    source = """
        extends RefCounted
        var chain = "end"
        var doubled = []
        func build():
            for i in 3000:
                chain = [chain]
            for i in 100:
                doubled = [doubled, doubled]
    """
    found = scene(tmp_path, source, call="build")
    link, length = found["called"]["members"]["chain"], 0
    while link != "end":
        if isinstance(link, dict):
            link = found["deep"][int(link["$ref"].removeprefix("#/deep/"))]
        link, length = link[0], length + 1
    assert length == 3000


def test_ids_and_the_order_of_declarations_are_not_in_it(tmp_path):
    one = "extends Node\nvar a := RefCounted.new()\nvar b := 1\n"
    other = "extends Node\nvar b := [RefCounted.new()].size()\nvar a := RefCounted.new()\n"
    assert json.dumps(scene(tmp_path, one)) == json.dumps(scene(tmp_path, other))


def test_each_engine_property_counts_or_is_known_not_to(tmp_path):
    classes = new_machine(tmp_path).classes.values()
    names = {n for cls in classes for n, it in cls.visible.items() if isinstance(it, Property)}
    assert names >= PROPERTIES
    assert names - PROPERTIES == {
        *("global_position", "global_rotation", "global_scale", "rotation_degrees"),
        *("name", "owner", "unique_name_in_owner", "root", "current_scene"),
        *("resource_path", "resource_local_to_scene", "source_code"),
        *("fallback_font", "fallback_font_size", "physics_ticks_per_second"),
    }
