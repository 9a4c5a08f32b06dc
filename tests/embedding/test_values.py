import enum
import functools
from collections import OrderedDict
from fractions import Fraction

import pytest

from scriptdbg_vm import Color, ModError, Rect2i, ScriptObject, Vector2, Vector3i

ECHO = "func echo(value): return value\nfunc kind(value): return type_string(typeof(value))"


class Level(enum.IntEnum):
    HARD = 2


class Side(enum.StrEnum):
    LEFT = "left"


def test_values_cross_both_ways(game):
    mod = game.load(ECHO)
    for given, kind, back in [
        *((None, "Nil", None), (True, "bool", True), (1.5, "float", 1.5), ("é", "String", "é")),
        *((2**63 - 1, "int", 2**63 - 1), (-(2**63), "int", -(2**63))),
        *((Level.HARD, "int", 2), (Side.LEFT, "String", "left"), (Fraction(1, 2), "float", 0.5)),
        (bytearray(b"ab"), "PackedByteArray", b"ab"),
        ((1, [2, ()]), "Array", [1, [2, []]]),
        (OrderedDict({(1, 2): {1.5: None}}), "Dictionary", {(1, 2): {1.5: None}}),
        (Vector2(1, 2)._replace(x=0.1), "Vector2", Vector2(0.1, 2)),
        (Vector3i(1, 2, 3), "Vector3i", Vector3i(1, 2, 3)),
        (Rect2i((1, 2), (3, 4)), "Rect2i", Rect2i((1, 2), (3, 4))),
        (Color(1, 0, 0), "Color", Color(1, 0, 0)),
        (len, "Callable", len),
    ]:
        result = mod.call("echo", given)
        assert (mod.call("kind", given), result, type(result)) == (kind, back, type(back))


def test_values_that_only_scripts_have(game):
    mod = game.load("""
        func f():
            var freed := Object.new()
            freed.free()
            return [&"name", ^"a/b", PackedInt32Array([1]), freed, Callable()]
    """)
    result = mod.call("f")
    assert result == ["name", "a/b", [1], None, None]
    assert type(result[0]) is str


def test_containers_are_copied_and_take_declared_types(game):
    mod = game.load("""
        var names: Array[String]
        func f(numbers: Array[float], by_name: Dictionary[String, int]):
            numbers.append(by_name.a)
            return numbers
    """)
    given = [1]
    assert repr(mod.call("f", given, {"a": 2})) == "[1.0, 2.0]"
    assert given == [1]
    mod.set("names", ["a"])
    assert mod.get("names") == ["a"]
    with pytest.raises(ModError, match=r"from Array to Array\[float\]"):
        mod.call("f", ["x"], {})


def test_shared_parts_are_copied_once(game):
    vast = functools.reduce(lambda part, _: [part, part], range(80), [])
    result = game.load(ECHO).call("echo", vast)
    assert result[0] is result[1] and result[0] is not vast[0]


def containing_itself():
    items = [{}]
    items[0]["all"] = items
    return items


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (2**63, OverflowError, "64 bits"),
        ([-(10**5000)], OverflowError, "64 bits"),
        (containing_itself(), ValueError, "the list contains itself"),
        (functools.reduce(lambda part, _: [part], range(100), []), ValueError, "100 deep"),
        ({1}, TypeError, "a set has no GDScript value"),
        (dict, TypeError, "a type has no GDScript value"),
        (functools, TypeError, "a module has no GDScript value"),
    ],
    ids=lambda each: type(each).__name__,
)
def test_what_python_cannot_give(game, value, kind, text):
    game.open({"give": lambda: value})
    mod = game.load(f"{ECHO}\nfunc f(): give()")
    with pytest.raises(kind, match=text):
        mod.call("echo", value)
    with pytest.raises(ModError, match=rf"give\(\): .*{text}"):
        mod.call("f")


def test_the_api_takes_any_callable_and_names_what_it_cannot_take(game):
    game.open({"sorted_text": sorted, "text": str})
    mod = game.load("func f(): return text(sorted_text('ba'))")
    assert mod.call("f") == "['a', 'b']"
    with pytest.raises(TypeError, match="cannot give 'bad' to mods: a set has no"):
        game.open({"bad": {1}}).load(mod.path)


@pytest.mark.parametrize(
    ("statements", "text"),
    [
        ("var v = []; v.append(v)", "the Array contains itself"),
        ("var v = s", "a Signal has no Python value"),
        ("var v = {1: 0, 1.0: 0}", "keys that are equal in Python"),
        ("var v = {{}: 0}", "a Dictionary cannot be a key"),
    ],
)
def test_what_a_script_cannot_give(game, statements, text):
    game.open({"take": print})
    mod = game.load(f"signal s\nfunc make():\n\t{statements}\n\treturn v\nfunc f(): take(make())")
    for method in "make", "f":
        with pytest.raises(ModError, match=text):
            mod.call(method)


def test_objects_and_functions_are_shared(game):
    mod = game.load("""
        class Item:
            var uses := 0
            func use(): uses += 1
            func _notification(what):
                if what == NOTIFICATION_PREDELETE: print("gone")
        func make(): return Item.new()
        func make_node(): return Node.new()
        func adder(n): return func(m): return n + m
        func echo(value): return value
        func apply(function): return function.call(1)
    """)
    other = game.load(f"{ECHO}\nfunc apply(function): return function.call(1)")
    item, add = mod.call("make"), mod.call("adder", 2)
    assert isinstance(item, ScriptObject)
    item.call("use")
    assert (item.get("uses"), mod.call("echo", item), mod.call("echo", add)) == (1, item, add)
    assert (add(5), mod.call("apply", add), other.call("apply", add)) == (7, 3, 3)
    with pytest.raises(TypeError, match="belongs to another mod"):
        other.call("echo", item)
    node = mod.call("make_node")
    node.call("free")
    with pytest.raises(ModError, match="has been freed"):
        node.get("name")
    del item
    game.mods.frame()
    assert game.printed == ["gone"]
