import os

import pytest

from scriptdbg_vm import ModError
from tests.support.debuggee import write_script


class Unit:
    def __init__(self):
        self.name, self.hp, self.items, self.secret = "orc", 10, ["axe"], "key"

    def heal(self, points):
        self.hp += points
        return self

    def delete(self):
        raise AssertionError("not listed")


class Boss(Unit):
    rage = 3


class Minion(Unit):
    rage = 1


@pytest.fixture
def unit(game):
    unit = Unit()
    mods = game.open({"hero": unit, "LIMITS": [1]})
    mods.expose(Boss, read="rage")
    mods.expose(Unit, read=["name", "items"], write=["hp"], call=["heal"])
    return unit


def test_listed_members_work(game, unit):
    mod = game.load("""
        func f(other: Unit):
            hero.hp += 1
            hero["hp"] += 1
            other.call_deferred("heal", 100)
            return [hero.heal(3) == hero, other.name, other is Boss, other.rage, other.items]
    """)
    boss = Boss()
    assert mod.call("f", boss) == [True, "orc", True, 3, ["axe"]]
    game.mods.frame()
    assert (unit.hp, boss.hp) == (15, 110)


@pytest.mark.parametrize(
    "statement",
    [
        "return it.secret",
        "return it['secret']",
        "return it.rage",
        "return it.__class__",
        "return it.target",
        "return it.heal.__self__",
        "it.delete()",
        "it.call('delete')",
        "Callable(it, '__init__').call()",
        "it.secret = 1",
        "it.name = 'elf'",
        "it.heal = 1",
        "it.items.append(1)",
        "it.free()",
        "return hero.secret",
        "hero = null",
        "LIMITS.append(1)",
        "Unit.new()",
    ],
)
def test_nothing_else_does(game, unit, statement):
    minion = Minion()
    try:
        game.load(f"func f(it):\n\t{statement}").call("f", minion)
    except ModError as error:
        assert error.__cause__ is None
    else:  # Godot only logs a change to a read-only array.
        assert "read-only" in game.stderr.getvalue()
    assert vars(minion) == vars(unit) == vars(Unit())


def test_get_and_set_by_name_find_nothing_else_either(game, unit):
    mod = game.load(
        "func f():\n\thero.set('secret', 1)\n\treturn [hero.get('secret'), hero.get('hp')]"
    )
    assert mod.call("f") == [None, 10]
    assert unit.secret == "key"


@pytest.mark.parametrize("use", ["hp = 1", "get('hp')", "set('hp', 1)", "callv('heal', [1])"])
def test_a_propertys_exception_is_never_hidden(game, unit, use):
    class Ghost(Unit):
        hp = property(lambda self: 1 / 0, lambda self, value: 1 / 0)

    with pytest.raises(ModError) as caught:
        game.load(f"func f(it): it.{use}").call("f", Ghost.__new__(Ghost))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_classes_are_exposed_before_loading(game):
    game.load("")
    with pytest.raises(RuntimeError, match="before loading"):
        game.mods.expose(Unit)


@pytest.mark.parametrize(
    ("statement", "text"),
    [
        ("OS.read_string_from_stdin()", "cannot read the program's input"),
        ("get_tree().quit()", "cannot quit"),
        ("OS.execute('true', [])", "does not compile"),
        ("OS.get_environment('HOME')", "does not compile"),
        ("FileAccess.open('x', 1)", "does not compile"),
    ],
)
def test_the_process_is_out_of_reach(game, statement, text):
    with pytest.raises(ModError, match=text):
        game.load(f"extends Node\nfunc _ready(): {statement}")


@pytest.fixture
def outside(game):
    write_script(game.folder / "project.godot", '[autoload]\nOuter="*res://outside.gd"')
    write_script(game.folder / "outside.gd.uid", "uid://outside")
    return write_script(game.folder / "outside.gd", "class_name Outside\nextends Node")


def linked(game, outside, source, files=None):
    folder = game.write(source, files)
    (folder / "link.gd").symlink_to(outside)
    (folder / "up").symlink_to(outside.parent)
    return folder


@pytest.mark.parametrize(
    "form", ['extends "{}"', 'const C = preload("{}")', 'func _init(): load("{}")']
)
@pytest.mark.parametrize(
    "path",
    ["../outside.gd", "res://../outside.gd", "ABSOLUTE", "link.gd", "up/outside.gd", "../no.gd"],
)
def test_paths_stay_in_the_mods_folder(game, outside, form, path):
    folder = linked(game, outside, form.format(path.replace("ABSOLUTE", str(outside))))
    with pytest.raises(ModError, match="outside the mod's folder"):
        game.open().load(folder)


@pytest.mark.parametrize(
    ("source", "files", "text"),
    [
        ("var x = Outside.new()", {}, '"Outside" is not declared'),
        ("var x = Outer", {}, '"Outer" is not declared'),
        ('const C = preload("uid://outside")', {}, "Only scripts can be loaded"),
        ("", {"project.godot": '[autoload]\nA="*res://link.gd"'}, "outside the mod's folder"),
    ],
)
def test_names_do_too(game, outside, source, files, text):
    with pytest.raises(ModError, match=text):
        game.open().load(linked(game, outside, source, files))


def test_the_main_script_does_too(game, outside):
    with pytest.raises(ModError, match="link to a file outside"):
        game.open().load(linked(game, outside, "") / "link.gd")


def test_a_pipe_is_not_read(game):
    folder = game.write('const C = preload("pipe.gd")')
    os.mkfifo(folder / "pipe.gd")
    with pytest.raises(ModError, match="not a regular file"):
        game.open().load(folder)


def test_within_the_folder_all_of_them_work_even_through_a_link_to_it(game):
    folder = game.write(
        'extends "lib/base.gd"\nfunc f(): return [base(), Named.N, load("alias.gd").N, Auto.n]',
        {
            "lib/base.gd": 'func base(): return preload("../named.gd").N',
            "named.gd": "class_name Named\nconst N = 7",
            "auto.gd": "extends Node\nvar n = 7",
            "project.godot": '[autoload]\nAuto="*res://auto.gd"',
        },
    )
    (folder / "alias.gd").symlink_to("named.gd")
    (game.folder / "installed").symlink_to(folder)
    mod = game.open().load(game.folder / "installed")
    assert (mod.name, mod.call("f")) == ("installed", [7] * 4)
