from scriptdbg_editor.terminal.outline import graph_members, members, outline

PYTHON = '''\
class Pool:
    """Text that looks like code:

def not_declared():
    """

    async def take(
        self,
    ):
        def inner():
            pass
# A comment in the margin.
        return inner

    size = 3

def take(): pass
'''


def spans(text):
    return {each.name: (each.first, each.last) for each in outline(text)}


def test_python_declarations_have_their_whole_names_and_extents():
    assert spans(PYTHON) == {
        "Pool": (1, 15),
        "Pool.take": (7, 13),
        "Pool.take.inner": (10, 11),
        "take": (17, 17),
    }


def test_gdscript_declarations():
    text = "extends Node\r\nstatic func a():\r\n\tpass\r\nclass B:\r\n\tfunc c(): pass\r\n"
    assert spans(text) == {"a": (2, 3), "B": (4, 5), "B.c": (5, 5)}


def test_a_name_is_any_dotted_tail():
    method = outline(PYTHON)[1]
    assert [method.is_named(name) for name in ("take", "Pool.take", "ake", "Pool")] == [
        True,
        True,
        False,
        False,
    ]


def test_the_members_of_a_script_and_of_its_classes():
    script = """
@export_range(0, 9) var hp := 1
static var count
class Bag:
    var size
    func grow():
        var local
"""
    assert members(script, "hero") == ["hero.hp", "hero.count", "Bag.size"]
    assert members("class_name Hero\nvar hp", "hero") == ["Hero.hp"]
    module = "class A:\n  def f(self):\n    self.x: int = self.y == 1\n    self.z = 2\n"
    assert members(module, "app") == ["A.x", "A.z"]


def test_the_members_of_a_graph():
    assert graph_members('{"variables": {"hp": {}}}', "door") == ["door.hp"]
    assert graph_members('{"variables": {"hp": {}}, "class_name": "Gate"}', "door") == ["Gate.hp"]
    for text in "{", "[]", "{}", '{"variables": 3}', "[" * 100_000:
        assert graph_members(text, "door") == []
