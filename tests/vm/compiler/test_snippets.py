"""Evaluating in a frame, on an aside."""

import pytest

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.compiler.snippets import compile_snippet
from scriptdbg_vm.engine.catalog import CLASSES
from scriptdbg_vm.hooks import Aborted, ThreadHooks
from scriptdbg_vm.runtime.aside import Aside, AsideFailed
from scriptdbg_vm.values.text import to_text
from tests.support.stepping import at_breakpoint_statements

SOURCE = """
const LIMIT = 10
var doubled := 0:
	set(value): doubled = value * 2
var mutex := Mutex.new()
func broken() -> int: return [][0]
func lock_and_fail():
	mutex.lock()
	broken()
func spin():
	while true: pass
func inner(n: int):
	const STEP = 3
	var a = [1, 2, 3]
	var pos := Vector2(1, 2)
	breakpoint
	prints(n, a, pos, doubled)
func test():
	var outer := 1.5
	inner(4)
	print(outer)
"""
OTHER = {"other.gd": "class_name Other\nstatic var answer := 6 * int(Vector2(7, 0).x)"}


def evaluate(context, text, depth=-1, hooks=None, shares_locks=True):
    frame = None if depth is None else context.frames[depth]
    aside = Aside(context, hooks or ThreadHooks(), shares_locks=shares_locks)
    try:
        return to_text(compile_snippet(context.machine, text, frame).run(aside, frame))
    except CompileFailed as failure:
        return f"refused: {failure.errors[0].message}"
    except AsideFailed as failure:
        return f"{'aborted' if failure.aborted else 'failed'}: {failure.text}"


def stopped(look):
    outcome, [seen] = at_breakpoint_statements(SOURCE, look, classes=CLASSES, files=OTHER)
    assert outcome.diagnostics == []
    return outcome.output, seen


@pytest.mark.parametrize(
    ("text", "depth", "result"),
    [
        ("n * STEP + LIMIT", -1, "22"),
        ("a.map(func(x): return x + n + doubled)", -1, "[5, 6, 7]"),
        ("outer", 0, "1.5"),
        ("outer", -1, 'refused: The name "outer" is not declared'),
        ("max(PI, 1) > 3", None, "true"),
        ("Other.answer", None, "42"),
        ("LIMIT", None, 'refused: The name "LIMIT" is not declared'),
        ("self", None, 'refused: Cannot use "self" here'),
        ("await 1", -1, 'refused: An evaluated expression cannot use "await".'),
        ("n +", -1, "refused: "),
        ("LIMIT = 1", -1, "refused: Cannot assign to a constant"),
        ("n = 'text'", -1, 'refused: Cannot use a value of type "String" as "int".'),
        ("broken() + 1", -1, "failed: Out of bounds"),
    ],
)
def test_expressions(text, depth, result):
    output, seen = stopped(lambda context: evaluate(context, text, depth))
    assert seen.startswith(result)
    assert output == ["4 [1, 2, 3] (1.0, 2.0) 0", "1.5"]


def test_assignments_reach_the_frame_with_its_types():
    def assign(context):
        for text in "n = 7.9", "a[2] += 1", "pos.x = 3", "doubled = 4", "n = a":
            evaluate(context, text)
        evaluate(context, "outer = 2", 0)

    assert stopped(assign)[0] == ["7 [1, 2, 4] (3.0, 2.0) 8", "2.0"]


def test_a_snippet_is_compiled_once():
    def twice(context):
        first, second = (compile_snippet(context.machine, "n", context.frames[-1]) for _ in "12")
        return first is second

    assert stopped(twice)[1]


def test_a_failure_is_not_the_programs():
    def fail(context):
        evaluate(context, "broken()")
        return context.machine.failed

    assert stopped(fail)[1] is False


def test_a_hook_can_abort_an_aside():
    class Impatient(ThreadHooks):
        def safepoint(self, at_breakpoint):
            raise Aborted("Too slow.")

    def spin(context):
        frame, aside = context.frames[-1], Aside(context, Impatient(), shares_locks=True)
        aside.trap = True
        with pytest.raises(AsideFailed) as caught:
            compile_snippet(context.machine, "spin()", frame).run(aside, frame)
        return caught.value.text, caught.value.aborted, aside.frames

    assert stopped(spin)[1] == ("Too slow.", True, [])


@pytest.mark.parametrize(
    ("text", "shares_locks", "is_free"),
    [("lock_and_fail()", True, True), ("mutex.lock()", True, False), ("mutex.lock()", False, True)],
)
def test_which_locks_an_aside_gives_back(text, shares_locks, is_free):
    def lock(context):
        evaluate(context, text, shares_locks=shares_locks)
        return evaluate(context, "mutex.try_lock()", shares_locks=False)

    assert stopped(lock)[1] == to_text(is_free)


GLANCED = """
class Body:
	var speed := 2
	var counted: int:
		get:
			speed += 1
			return 0
	func size():
		speed += 1
		return 0
	func _to_string():
		speed += 1
		return ""
static var total := 3
var health := 5
func test():
	var n = 4
	var body = Body.new()
	var table = {"key": 0}
	var at = Vector2(3, 4)
	var items := [1]
	var form = "%s"
	breakpoint
	prints(n, health, body.speed, items)
"""
PLAINLY_FALSE = [
    "n < 0",
    "n % 3 == 0 or n % health == 1",
    "health <= 0 and total",
    "body.speed > 2 or body == null or not body is Body",
    "table.key or table['key'] or table.has(n) or n in items",
    "at.length() > 5 or at.x > abs(n) or items.size() > 1",
]
LEFT_TO_THE_FULL_WAY = [
    "n == 4",
    "items[7]",
    "body.counted",
    "body['counted']",
    "body.size()",
    "form % body",
    "items.pop_back() == 0",
    "randi() < 0",
    "n = 0",
    "health = 0",
    "Other.answer == 0",
]


def test_a_glance_settles_only_what_is_false_and_has_no_effect():
    def look(context):
        frame = context.frames[-1]
        return [
            text
            for text in PLAINLY_FALSE + LEFT_TO_THE_FULL_WAY
            if compile_snippet(context.machine, text, frame).is_plainly_false(frame)
        ]

    outcome, [settled] = at_breakpoint_statements(GLANCED, look, classes=CLASSES, files=OTHER)
    assert settled == PLAINLY_FALSE
    assert (outcome.output, outcome.diagnostics) == (["4 5 2 [1]"], [])
