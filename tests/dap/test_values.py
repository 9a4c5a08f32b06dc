"""Scopes, variables, evaluation and completion."""

import pytest

from tests.dap.programs import in_both_languages

pytestmark = pytest.mark.slow

VALUES = {
    "main.py": """
        shared = "global"
        class Job:
            def __init__(self):
                self.hp = 3
            def run(self):
                shared, hp = "local", 1
                items = list(range(2500))
                table = {"a": [1, 2], 7: "seven"}
                me = self
                print(shared, hp, self.hp, items[2400], table["a"][1], me.other())  #@here
            def other(self):
                return shared
            def endless(self):
                print("begun")
                while True: pass
        Job().run()
    """,
    "main.gd": """
        extends Node
        static var shared = "global"
        var hp = 3
        func _ready():
            var shared = "local"
            var hp = 1
            var items = range(2500)
            var table = {"a": [1, 2], 7: "seven"}
            var me = self
            prints(shared, hp, self.hp, items[2400], table["a"][1], me.other())  #@here
        func other():
            return shared
        func endless():
            print("begun")
            while true: pass
    """,
}


@pytest.fixture
def stopped(debug_in_editor, name):
    editor = debug_in_editor(VALUES[name], "here", name=name)
    editor.stop()
    return editor


@in_both_languages
def test_children_come_in_pages(stopped):
    scopes = stopped.scopes(stopped.frame(1))
    assert [*scopes] == ["Locals", "Members", "Globals"]
    items = stopped.variables(scopes["Locals"])["items"]
    assert (items["indexedVariables"], items["namedVariables"]) == (2500, 0)
    reference = items["variablesReference"]
    assert stopped.values(reference, filter="named") == {}
    page = stopped.variables(reference, filter="indexed", start=2498, count=100)
    assert [(it["value"], it["evaluateName"]) for it in page.values()] == [
        ("2498", "items[2498]"),
        ("2499", "items[2499]"),
    ]
    # An editor that does not page gets a row that leads to the rest.
    seen, labels = [], []
    while reference:
        rows = stopped.variables(reference)
        more = rows.pop("…", {"variablesReference": 0, "value": None})
        seen, reference = [*seen, *rows], more["variablesReference"]
        labels.append(more["value"])
    assert (seen, labels) == ([*map(str, range(2500))], ["1500 more", "500 more", None])


@in_both_languages
def test_setting_reaches_the_very_variable_that_was_shown(stopped, name):
    frame = stopped.frame(1)
    scopes = stopped.scopes(frame)
    found = stopped.variables(scopes["Locals"])

    def assign(reference, child, value):
        return stopped.ask("setVariable", variablesReference=reference, name=child, value=value)

    assert assign(scopes["Globals"], "shared", '"G"')["value"][1] == "G"
    assert assign(scopes["Members"], "hp", "hp + 29")["value"] == "30"
    assert assign(scopes["Locals"], "hp", "[0]")["indexedVariables"] == 1
    stopped.ask("setExpression", expression="hp", value="10", frameId=frame)
    stopped.variables(found["items"]["variablesReference"], filter="indexed", start=2400, count=1)
    assign(found["items"]["variablesReference"], "2400", "-1")
    inner, _ = stopped.variables(found["table"]["variablesReference"]).values()
    assign(inner["variablesReference"], "1", "22")
    for child, value, cause in ("absent", "1", "no variable named absent"), ("hp", "oops", "oops"):
        refusal = stopped.fail(
            "setVariable", variablesReference=scopes["Locals"], name=child, value=value
        )
        assert cause in refusal["message"]
    stopped.ask("continue", threadId=1)
    assert (stopped.exit_code(), stopped.output()) == (0, "local 10 30 -1 22 G\n")


@in_both_languages
def test_evaluation_completion_and_stale_ids(stopped):
    frame = stopped.frame(1)
    for context in "repl", "watch", "hover":
        assert stopped.evaluate("hp + self.hp", frame, context) == "4"
    assert stopped.ask("evaluate", expression="hp")["result"] == "1"
    table = stopped.ask("evaluate", expression="table", frameId=frame)
    assert "absent" in stopped.fail("evaluate", expression="absent", frameId=frame)["message"]
    stopped.evaluate('print("typed")', frame, "repl")
    assert stopped.output() == "typed\n"

    def completions(text, column=None):
        column = column or len(text.encode("utf-16-le")) // 2 + 1
        found = stopped.ask("completions", text=text, column=column, frameId=frame)["targets"]
        return [each["label"] for each in found]

    assert completions('"😀" + tab') == completions("tab + 1", 4) == ["table"]
    asked = {"text": "1 +\n😀 me.h", "line": 2, "column": 8, "frameId": frame}
    (found,) = stopped.ask("completions", **asked)["targets"]
    assert (found["label"], found["start"], found["length"]) == ("hp", 11, 1)
    assert completions("absent.") == completions("other().") == []

    stopped.set_breakpoints()
    stopped.do("stepIn", 1)
    assert (
        f"frame {frame} is unknown, or is from an earlier stop"
        in (stopped.fail("scopes", frameId=frame)["message"])
    )
    stale = stopped.fail("variables", variablesReference=table["variablesReference"])
    assert "earlier stop" in stale["message"]


def test_python_values_that_need_care(debug_in_editor):
    source = """
        import collections, itertools
        calls = itertools.count()
        class Row(list):
            @property
            def counted(self):
                return [next(calls)]
        class Key:
            def __repr__(self):
                return "next(calls)"
        row = Row("ab")
        row.note = "n"
        odd = {Key(): 1, (1, "b"): 2, "x" * 70 + "a": 3, "x" * 70 + "b": 4}
        point = collections.namedtuple("Point", "x y")(1, 2)
        group = {5}
        pass  #@here
    """
    editor = debug_in_editor(source, "here")
    editor.stop()
    frame = editor.frame(1)
    assert [*editor.scopes(frame)] == ["Locals", "Globals"]

    def reference(expression):
        return editor.ask("evaluate", expression=expression, frameId=frame)["variablesReference"]

    def paths(expression, **page):
        rows = editor.ask("variables", variablesReference=reference(expression), **page)
        return [each.get("evaluateName") for each in rows["variables"]]

    assert paths("row", filter="named") == ["row.note", "row.counted"]
    assert paths("row", filter="indexed", start=1) == ["row[1]"]
    assert paths("point", filter="named") == ["point.x", "point.y"]
    assert paths("odd")[:3] == [None, "odd[(1, 'b')]", f"odd['{'x' * 70}a']"]
    assert paths("group") == paths("list(group)") == [None]
    for name in editor.variables(reference("odd")).keys() - {"(1, 'b')"}:
        refusal = editor.fail(
            "setVariable", variablesReference=reference("odd"), name=name, value="0"
        )
        assert "cannot be set here" in refusal["message"]

    getter = editor.variables(reference("row"))["counted"]
    assert getter["presentationHint"]["lazy"]
    assert [*editor.values(getter["variablesReference"]).values()] == ["[0]"]
    assert [editor.evaluate(it, frame, "repl") for it in ("fresh = None", "fresh")] == ["", "None"]


@in_both_languages
def test_a_slow_evaluation_holds_up_nothing_and_can_be_cancelled(stopped):
    frame = stopped.frame(1)
    slow = stopped.send("evaluate", expression="me.endless()", frameId=frame, context="repl")
    stopped.wait_for_output("begun")
    assert stopped.locals(frame)["hp"] == "1"
    stopped.ask("cancel", requestId=slow)
    assert stopped.response(slow)["message"] == "cancelled"
    stopped.ask("cancel", requestId=slow)

    stopped.send("evaluate", expression="hp = 5", frameId=frame, context="repl")
    stopped.send("continue", threadId=1)
    assert (stopped.exit_code(), stopped.output()) == (0, "begun\nlocal 5 3 2400 2 global\n")


def test_a_row_never_sets_another_value_than_it_shows(debug_in_editor):
    source = """
        class Folding(dict):
            def __setitem__(self, key, value):
                super().__setitem__(key.lower(), value)
        class Box:
            def __init__(self):
                vars(self).update({"__private": 1, "size": 2})
            size = property(lambda self: 0)
            half = property(lambda self: self._half, lambda self, n: setattr(self, "_half", n // 2))
        folding, box, rows, at = Folding(A=1), Box(), [[0], [0]], 0
        pass  #@here
    """
    editor = debug_in_editor(source, "here")
    editor.stop()
    frame = editor.frame(1)

    def row(expression, name):
        shown = editor.ask("evaluate", expression=expression, frameId=frame)
        return {"variablesReference": shown["variablesReference"], "name": name, "value": "8"}

    for place in ("folding", "'A'"), ("box", "__private"), ("box", "size"):
        assert "cannot be set here" in editor.fail("setVariable", **row(*place))["message"]
    assert editor.ask("setVariable", **row("box", "half"))["value"] == "4"
    assert editor.event("invalidated") == {"areas": ["variables"]}
    first = row("rows[at]", "0")
    editor.evaluate("at = 1", frame, "repl")
    assert "no longer the value" in editor.fail("setVariable", **first)["message"]


def test_the_parts_of_a_vector_are_set_one_after_another(debug_in_editor):
    source = """
        extends Node2D
        func _ready():
            var cells = {Vector2i(1, 2): "a"}
            print(position, cells)  #@here
    """
    editor = debug_in_editor(source, "here", name="main.gd")
    editor.stop()
    position, cells = (
        editor.ask("evaluate", expression=each)["variablesReference"]
        for each in ("position", "cells")
    )
    for part, value in ("x", "3"), ("y", "4"):
        editor.ask("setVariable", variablesReference=position, name=part, value=value)
    assert editor.values(position) == {"x": "3.0", "y": "4.0"}
    editor.ask("setVariable", variablesReference=cells, name="(1, 2)", value='"b"')
    assert editor.evaluate("cells", editor.frame(1)) == '{ (1, 2): "b" }'
