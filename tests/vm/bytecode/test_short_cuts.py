"""An instruction with a short cut must give what the general way gives, errors included."""

import itertools

import pytest

from scriptdbg_vm.bytecode.sequences import SHORT_CUTS
from scriptdbg_vm.compiler import assembler
from scriptdbg_vm.runtime.machine import Machine
from tests.support.gdscript import run_source

NUMBERS = ["0", "1", "-7", "70", "-0.0", "2.5", "NAN", "9223372036854775807", "(1 << 63)"]
VALUES = [*NUMBERS, "true", "null", '"x"', '&"x"', "Vector2(1, -2)", "Vector2i(3, 4)"]
CONTAINERS = [
    "[]",
    "[[1, 2], 5]",
    '{"x": 1, 1: [2], 2.5: 3}',
    "typed_array()",
    "typed_dictionary()",
    "LOCKED",
    "LOCKED_ARRAY",
    "PackedByteArray([1, 2])",
    "Point.new()",
]
KEYS = ["0", "1", "-7", "2.5", "true", "null", '"x"', '&"x"']
CONTAINERS_AND_KEYS = list(itertools.product([*CONTAINERS, "Vector2(1, -2)", "null"], KEYS))
PRELUDE = """
const LOCKED = {"x": 1}
const LOCKED_ARRAY = [1, 2]
class Point:
	var x := 1.0
	func scaled(factor: float): return x * factor
	func _to_string(): return "Point(%s)" % x
var loose
var whole := 0
var real := 0.0
func typed_array():
	var array: Array[float] = [1.0, 2.0]
	return array
func typed_dictionary():
	var dictionary: Dictionary[int, float] = {1: 2.0}
	return dictionary
func same(x): return x
func method(x, name): return Callable.create(x, name)
"""

# Each is two function bodies. The second hides from the compiler what the first one shows.
ON_VALUES = [
    ("return a + 1", "return a + same(1)"),
    ("return a - 1", "return a - same(1)"),
    ("return a - 0", "return a - same(0)"),
    *((f"return a {s} 3", f"return a {s} same(3)") for s in ("/", "%", ">>", "&")),
    ("return a >> 65", "return a >> same(65)"),
    ("var n: int = a; return [n + 1, n - 2]", "var n: int = a; return [n + same(1), n - same(2)]"),
    *(
        (f"return 1 if a {s} 1 else 2", f"return 1 if same(a {s} 1) else 2")
        for s in ("<", "<=", ">", ">=")
    ),
    ("return 1 if a == 1 else 2", "return 1 if same(a == 1) else 2"),
    ('return 1 if a != "x" else 2', 'return 1 if same(a != "x") else 2'),
    ("return abs(a)", "return same(abs).call(a)"),
    ("return str(a)", "return same(str).call(a)"),
    ("return sqrt(a)", "return same(sqrt).call(a)"),
    ("return min(a, b)", "return same(min).call(a, b)"),
    ("return max(a, b)", "return same(max).call(a, b)"),
    ('return "axbx".find(a)', 'return method("axbx", "find").call(a)'),
    ('return same("axbx").substr(a)', 'return method("axbx", "substr").call(a)'),
    ("return Point.new().scaled(a)", "return Point.new().scaled.call(a)"),
    ("loose = a; loose += b; return loose", "loose = a; loose = loose + b; return loose"),
    ("whole = 3; whole -= b; return whole", "whole = 3; whole = whole - b; return whole"),
    ("real = 3; real += b; return real", "real = 3; real = real + b; return real"),
]
ON_CONTAINERS = [
    ("return 1 if b in a else 2", "return 1 if same(b in a) else 2"),
    ("return a.get(b, 9)", 'return method(a, "get").call(b, 9)'),
    ("return a.has(b)", 'return method(a, "has").call(b)'),
    ("return [a.pop_back(), a]", 'return [method(a, "pop_back").call(), a]'),
    ("return a[0][b]", "return same(a[0])[b]"),
    ("return a.x", 'return a["x"]'),
    ("a.x = b; return a", 'a[&"x"] = b; return a'),
    ("var c = [a]; c[0].x = b; return c", "a.x = b; return [a]"),
    ("return {b: a}", "var c = {}; c[b] = a; return c"),
]

# Between them, these take every short cut through a sequence.
SEQUENCES_ON_VALUES = [
    "return a * b + b",
    "return a * b + a",
    "return a + a * b",
    "return a * b - a",
    "return a - a * b",
    "a = a * b; return [a + a, a]",
    "var x: float = a; var y: float = b; return [x * y + x, y - x * y]",
    "return 1 if a % 2 == 1 else 2",
    "return 1 if a % 3 != 1 else 2",
    "var n: int = a; return 1 if n % 2 != 0 else 2",
    "var n := 5; n += a; return n",
    "var x := 0.5; x += a; return x",
    'var s := "s"; s += a; return s',
    "var c = [a]; c[0] += b; return c",
    "var c = [a]; c[0] -= b; return c",
    "var c = [a]; return 1 if c[0] < b else 2",
    "var c = [a]; return 1 if c[0] > b else 2",
]
SEQUENCES_ON_CONTAINERS = [
    "return a[b - 1]",
    "var i: int = b; return a[i + 1]",
    "return 1 if b < a.size() else 2",
    "return 1 if a.has(b) else 2",
    "return 1 if a[b] > 1 else 2",
    "a[b] += 1; return a",
    "a[b] -= 1; return a",
]


def pairs_for(body):
    return list(itertools.product(VALUES, VALUES if " b" in body else ["0"]))


def outcomes(body, pairs):
    """Return what is printed for each pair of arguments, with the kind of each diagnostic."""
    calls = "".join(f"\tprint([f({a}, {b})])\n" for a, b in pairs)
    outcome = run_source(f"{PRELUDE}func f(a, b): {body}\nfunc test():\n{calls}")
    assert len(outcome.output) == len(pairs), outcome.diagnostics
    return list(zip(pairs, outcome.output, strict=True)), [d.kind for d in outcome.diagnostics]


@pytest.mark.parametrize(("short", "general"), ON_VALUES)
def test_on_values(short, general):
    pairs = pairs_for(short)
    assert outcomes(short, pairs) == outcomes(general, pairs)


@pytest.mark.parametrize(("short", "general"), ON_CONTAINERS)
def test_on_containers(short, general):
    assert outcomes(short, CONTAINERS_AND_KEYS) == outcomes(general, CONTAINERS_AND_KEYS)


@pytest.mark.parametrize("body", SEQUENCES_ON_VALUES + SEQUENCES_ON_CONTAINERS)
def test_sequences(body, monkeypatch):
    pairs = CONTAINERS_AND_KEYS if body in SEQUENCES_ON_CONTAINERS else pairs_for(body)
    short = outcomes(body, pairs)
    monkeypatch.setattr(assembler, "SHORT_CUTS", {})
    assert short == outcomes(body, pairs)


def test_the_sequences_take_every_short_cut(tmp_path):
    bodies = enumerate(SEQUENCES_ON_VALUES + SEQUENCES_ON_CONTAINERS)
    path = tmp_path / "a.gd"
    path.write_text("".join(f"func f{i}(a, b): {body}\n" for i, body in bodies))
    codes = Machine(path).loader.compile(path).codes
    taken = {short_cut for code in codes for short_cut, _ in code.short_cuts.values()}
    assert taken == set(SHORT_CUTS.values())


def test_no_short_cut_passes_a_safepoint(tmp_path):
    path = tmp_path / "a.gd"
    path.write_text("func f(a, b):\n\tvar c = a * b\n\treturn c + a\n")
    assert [
        code.short_cuts for code in Machine(path).loader.compile(path).codes if code.short_cuts
    ] == []
