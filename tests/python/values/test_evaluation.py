import concurrent.futures
import io
import sys
import traceback
import warnings
import weakref

import pytest

from scriptdbg.core.errors import ScriptFailed
from scriptdbg.languages.python.evaluation import assign, evaluate

LIMIT = 100
factor = "shadowed"


class Console:
    """Evaluates in its caller's frame."""

    def __init__(self):
        self.scratch = {}

    def __call__(self, text):
        return evaluate(sys._getframe(1), text, self.scratch)

    def set(self, target, expression):
        return assign(sys._getframe(1), target, expression, self.scratch)

    def failure(self, text):
        with pytest.raises(ScriptFailed) as caught:
            evaluate(sys._getframe(1), text, self.scratch)
        return str(caught.value)


@pytest.fixture
def console():
    return Console()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("factor + LIMIT + len(items)", 105),
        ("[n * factor for n in items]", [3, 6]),
        ("sum(n * factor for n in items if n < LIMIT)", 9),
        ("(lambda: [[factor for _ in items] for _ in 'a'])()", [[3, 3]]),
        ("any((last := n) > 1 for n in items); last", 2),
        ("a = 1; a + factor", 4),
        ("  factor # why\n", 3),
        ("\n    if items:\n        a = 7\n    a", 7),
        ("'''a\n  \nb'''", "a\n  \nb"),
        ("def twice(n):\n    return n * 2 * factor\ntwice(1)", 6),
        ("class A:\n    n = factor + LIMIT\nA.n", 103),
        ("import math; math.floor(2.5)", 2),
        ("from math import *; floor(2.5)", 2),
        ("a: list = [n for n in items]; a", [1, 2]),
        ("try: 1 / 0\nexcept Exception as e: a = [str(e) for _ in 'a']\na", ["division by zero"]),
        ("match items:\n case [a, b]: c = (lambda: a + b)()\nc", 3),
        ("{k: v for k, v in locals().items() if k == 'factor'}", {"factor": 3}),
        ("mine = 1; {'mine', 'items'} <= set(dir())", True),
        ("list_names = dir; 'items' in list_names()", True),
        ("eval('factor')", 3),
        ("globals()['factor']", "shadowed"),
        ("a = 1", None),
        ("# nothing", None),
    ],
)
def test_text_means_what_it_would_in_the_frame(console, text, value):
    factor, items = 3, [1, 2]  # noqa: F841
    before = set(globals())
    assert console(text) == value
    assert set(globals()) == before


@pytest.mark.parametrize(
    "text",
    ["n = 5", "n += 4", "for n in range(6): pass", "n = sum(n for _ in range(5))", "(n := 5)"],
)
def test_an_assignment_to_a_variable_sticks(console, text):
    n = 1
    console(text)
    assert n == 5


def test_a_global_is_set_where_it_lives(console, monkeypatch):
    monkeypatch.setitem(globals(), "LIMIT", 1)
    monkeypatch.setitem(globals(), "factor", 1)
    factor = 0
    console("LIMIT += 1")
    console("LIMIT = max(n for n in (LIMIT + 1,))")
    console("def bump():\n    global LIMIT\n    LIMIT += 1\nbump()")
    console("global factor; factor = 9")
    assert (LIMIT, globals()["factor"], factor) == (4, 9, 0)


def test_a_shared_variable_that_the_text_does_not_assign_is_not_written_back(console):
    shared, other = 1, 0

    def change():
        nonlocal shared
        shared = 2

    console("other = [shared, change()] and [shared for _ in 'a']")
    assert (shared, bool(other)) == (2, True)
    assert console("shared = 0; change(); shared") == 2


def test_new_names_last_and_functions_see_later_ones(console):
    console("def outer(): return inner() + k")
    console("def inner(): return 1")
    console("k = 1")
    assert (lambda: console("outer()"))() == 2
    console("k = 2")
    assert console("outer()") == 3
    console("del k")
    assert console.failure("k") == "NameError: name 'k' is not defined"
    assert console.failure("outer()").startswith("NameError")
    console.scratch["__exception__"] = error = ValueError()
    assert console("[__exception__ for _ in 'a']") == [error]


def test_the_programs_names_come_before_the_consoles(console):
    console("n = 'console'")
    assert (lambda n: console("n"))("frame") == "frame"


class Base:
    def name(self):
        return "base"

    @classmethod
    def kind(cls):
        return "base"


class _Derived(Base):
    def name(self, console, text):
        self.__secret = __local = 1
        return console(text)

    def nested(self, console):
        self.__secret = 1
        return (lambda: self and console.set("self.__secret", "self.__secret + 1"))()

    @classmethod
    def kind(cls, console):
        return console("super().kind()")


class Leaf(_Derived):
    pass


def test_private_names_and_super_work_in_a_method(console):
    leaf = Leaf()
    assert leaf.name(console, "self.__secret + __local") == 2
    assert leaf.name(console, "[self.__secret + __n for __n in (1,)]") == [2]
    assert leaf.name(console, "super().name(), [super().name() for _ in 'a']") == ("base", ["base"])
    assert Leaf.kind(console) == "base"
    assert (leaf.nested(console), vars(leaf)) == (2, {"_Derived__secret": 2})
    assert console.failure("super()") == "RuntimeError: super() needs the frame of a method"


def test_module_and_class_frames_and_no_frame(console):
    module = {"console": console}
    exec("a = 1\nconsole('a += 1; new = 1')\nb = console('[a + new for _ in (1,)]')", module)
    assert (module["a"], module["b"], "new" in module) == (2, [3], False)
    outer = 5

    class Body:
        a = outer
        console("a = [a + outer for _ in (1,)]")

    assert Body.a == [10]
    assert evaluate(None, "__name__", {}) == "__main__"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 +", "SyntaxError: invalid syntax"),
        ("return [n for n in 'a']", "SyntaxError: 'return' outside function"),
        ("await x", "SyntaxError: 'await' outside function"),
        ("  ", "there is nothing to evaluate"),
        ("nowhere", "NameError: name 'nowhere' is not defined"),
        ("[nowhere for _ in 'a']", "NameError: name 'nowhere' is not defined"),
        ("factor", "UnboundLocalError: variable 'factor' has no value here"),
        ("del text", "text is a function's variable, and cannot be deleted"),
        ("sys.exit(3)", "SystemExit: 3"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("raise GeneratorExit", "GeneratorExit"),
    ],
)
def test_a_failure_says_what_went_wrong(console, text, message):
    assert console.failure(text) == message
    factor = None  # noqa: F841


@pytest.mark.parametrize("text", ["exit(3)", "quit(3)"])
def test_exit_leaves_standard_input_open(console, monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    assert (console.failure(text), sys.stdin.closed) == ("SystemExit: 3", False)


@pytest.mark.parametrize("text", ["\0", "'\udc80'", "(" * 500, "-" * 100_000 + "1"], ids=range(4))
def test_text_that_the_compiler_chokes_on_is_a_failure(console, text):
    assert "Error" in console.failure(text)


@pytest.mark.parametrize(
    "text", ["future.result()", "[future.result() for _ in 'a']", "raise error"]
)
def test_raising_the_programs_own_exception_leaves_it_as_it_was(console, text):
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        future = pool.submit(int, "x")
    error = future.exception()
    before = traceback.format_exception(error)
    last = getattr(sys, "last_value", None)
    try:
        raise KeyError("being handled")
    except KeyError as handled:
        assert console.failure(text).startswith("ValueError: invalid literal")
        assert console("sys.exception()") is handled is sys.exception()
    assert traceback.format_exception(error) == before
    assert getattr(sys, "last_value", None) is last


def test_nothing_is_kept_alive_or_warned_of(console):
    thing = Base()
    alive = weakref.ref(thing)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert console("[thing is 1 for _ in '\\d']") == [False, False]
    del thing
    assert alive() is None


def test_assign_sets_names_attributes_and_items(console):
    n, thing, items, table = 1, Base(), [0, 1, 2], {}
    assert console.set("n", "n + 1") == n == 2
    assert console.set("thing.x", "[n for _ in 'a']") == thing.x == [2]
    assert console.set("items[-1]", "7") == 7
    assert console.set("items[:2]", "'ab'") == ["a", "b"]
    assert console.set("table['a', 1]", "1, 2") == (1, 2)
    assert (items, table) == (["a", "b", 7], {("a", 1): (1, 2)})


def test_assign_evaluates_each_part_once_and_runs_no_getter(console):
    calls = []

    class Clamped(dict):
        def __setattr__(self, name, value):
            super().__setattr__(name, min(value, 10))

        def __getitem__(self, key):
            calls.append("getter")

        level = property(lambda self: calls.append("getter"), lambda self, value: None)

    def note(name, value):
        calls.append(name)
        return value

    thing = Clamped()
    assert console.set("note('owner', thing)[note('key', 1)]", "note('value', 2)") is None
    assert console.set("thing.hp", "99") == 10
    assert console.set("thing.level", "1") is None
    assert (calls, thing) == (["value", "owner", "key"], {1: 2})


@pytest.mark.parametrize(
    ("target", "expression", "message"),
    [
        ("f()", "1", "give a name, an attribute or an item"),
        ("n, n", "1, 2", "give a name, an attribute or an item"),
        ("typo", "1", "there is no variable typo"),
        ("n", "n = 2", "SyntaxError"),
        ("n", "1 / 0", "ZeroDivisionError"),
        ("n.real", "1", "AttributeError"),
    ],
)
def test_a_bad_assignment_changes_nothing(console, target, expression, message):
    n = 1
    with pytest.raises(ScriptFailed, match=message):
        console.set(target, expression)
    assert (n, console.scratch) == (1, {})
