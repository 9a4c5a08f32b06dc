"""What does not compile, and what must. `# ! TEXT` marks each line that is blamed."""

import pytest

from scriptdbg_vm.engine.catalog import CLASSES
from scriptdbg_vm.project.tools import check
from scriptdbg_vm.runtime.machine import Machine

OUTSIDE_THE_SUBSET = """
extends CharacterBody2D  # ! "CharacterBody2D"
const Icon = preload("icon.png")  # ! "icon.png"
const Lost = preload("lost.gd")  # ! lost.gd
var basis: Basis  # ! "Basis"
var sprite: Sprite2D  # ! "Sprite2D"
func run(node: Node, counted: RefCounted):
	add_child(node)
	move_and_slide()  # ! "move_and_slide"
	Input.get_joy_axis(0, 0)  # ! "get_joy_axis"
	AudioServer.lock()  # ! "AudioServer"
	OS.shell_open("x")  # ! "shell_open"
	node.get_viewport()  # ! _viewport
	counted.get_reference_count()  # ! "get_reference_count"
	"text".no_such_method()  # ! "no_such_method"
	Vector2.NOWHERE  # ! "NOWHERE"
	Transform3D()  # ! "Transform3D"
	load("res://level.tscn")  # ! level.tscn
	sprite.anything(Lost.whatever, Icon)
"""

BAD_DECLARATIONS = """
const A = B  # ! depends on itself
const B = A
var twice
var twice  # ! already declared
var now = 1
const LATE = now  # ! "now"
var nothing := null  # ! infer
@onready var early = 1  # ! "Node"
var watched: get = missing  # ! "missing"
class Base:
	var shared
	func area(scale) -> int: return 1
class Child extends Base:
	var shared  # ! parent class
	func area() -> int: return 1  # ! signature
class Loop extends Loop: pass  # ! itself
func maybe(x) -> int:  # ! all code paths
	if x: return 1
static func alone():
	maybe(1)  # ! "maybe"
"""

BAD_STATEMENTS = """
const C = [1]
enum E { A }
signal s
class Cat: pass
class Dog: pass
func two(a: int, b = 0) -> void: pass
func later(): await s
func run(n: int, cat: Cat, spare) -> String:
	undeclared = 1  # ! "undeclared"
	var spare = 1  # ! already a variable
	C = []  # ! constant
	C[0] = 2  # ! constant
	s = 1  # ! constant
	two()  # ! at least 1
	two(1, 2, 3)  # ! at most 2
	two("x")  # ! Argument 1
	var a = two(1)  # ! void
	var b = later()  # ! await
	var c: Dog = cat  # ! "Cat"
	var d: Array[int] = ["x"]  # ! "String"
	E.B  # ! "B"
	n + "x"  # ! operands
	n[0]  # ! index
	n()  # ! not a function
	for x in true: pass  # ! iterate
	$Child  # ! "Node"
	super.run()  # ! "run"
	const R = randi()  # ! constant expression
	return 1  # ! "String"
"""

VALID = """
extends Node
const SIZE = Inner.BASE * 2 if not false and true else 0
const TYPED: Array[int] = [1, SIZE]
const IS_TYPED = TYPED is Array[int]
const FIRST = TYPED[0] + {a = 1}.a + Vector3.Axis.AXIS_Z + Error.FAILED + Variant.Type.TYPE_INT
const Alias = Inner.Kind
const MAKE = make
var kind: Alias = Alias.B
var relay := Relay.new(func(): return relay)
class Inner:
	const BASE = 2
	enum Kind { A = BASE, B = A + 1 }
class Relay:
	func _init(f): pass
class Enemy extends Node:
	func hit(): pass
static func make(): return new()
func quiet() -> void: return print(1)
func forever() -> int:
	while true: pass
func run(node: Node, anything: Object):
	node.hit()
	node.position.x += 1
	if node.has_method("heal"): node.heal()
	anything.whatever()
	const Local = Inner
	var inner: Local = Local.new()
	print(1) if node else print(2)
	await quiet()
"""


def problems(tmp_path, source):
    path = tmp_path / "a.gd"
    path.write_text(source)
    return check(Machine(path, classes=CLASSES), path)


@pytest.mark.parametrize(
    "source",
    [OUTSIDE_THE_SUBSET, BAD_DECLARATIONS, BAD_STATEMENTS, VALID],
    ids=["subset", "declarations", "statements", "valid"],
)
def test_exactly_the_marked_lines_are_blamed(tmp_path, source):
    lines = enumerate(source.split("\n"), 1)
    marks = {number: line.partition("# ! ")[2] for number, line in lines if "# ! " in line}
    errors = problems(tmp_path, source)
    assert [error.line for error in errors] == list(marks), [str(error) for error in errors]
    for error in errors:
        assert marks[error.line] in error.message


def test_one_line_can_have_several_problems(tmp_path):
    errors = problems(tmp_path, "func f():\n\tone(two, three)")
    assert [(error.line, error.column) for error in errors] == [(2, 2), (2, 6), (2, 11)]


def test_declarations_too_deep_for_python_are_an_ordinary_problem(tmp_path):
    chain = "".join(f"const C{i} = C{i + 1}\n" for i in range(2000)) + "const C2000 = 1"
    assert ["too deeply" in error.message for error in problems(tmp_path, chain)] == [True]
