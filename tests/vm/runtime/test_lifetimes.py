"""A RefCounted dies when the script lets go of it, whatever register it passed through."""

import gc
import textwrap

import pytest

from tests.support.gdscript import run_source

PRELUDE = """
signal go
var member
class Mortal:
	signal never
	func _notification(what): print("died")
	func itself(): return self
	func hang(kept): await never
	func hang_deeper(kept): await hang(null)
func take(x): pass
func same(x): return x
func fail(x): [][0]
func keep_until_go(kept):
	await go
func test():
"""

CASES = {
    "a dropped result": "Mortal.new()",
    "a receiver": "Mortal.new().itself().itself()",
    "an argument": "take(Mortal.new())",
    "an argument of a failed call": "fail(Mortal.new())",
    "an element": "var n = [Mortal.new()].size()",
    "a true condition": "if Mortal.new(): pass",
    "a false condition": "if not Mortal.new(): pass",
    "a loop condition": "while Mortal.new() == null: pass",
    "a ternary": "var n = 1 if Mortal.new() else 2",
    "a block's local": "if true:\n\tvar m = Mortal.new()",
    "a break": "while true:\n\tvar m = Mortal.new()\n\tbreak",
    "a continue": "for i in 1:\n\tvar m = Mortal.new()\n\tcontinue",
    "a loop variable": "for m in [Mortal.new()]: pass",
    "a loop left early": "for m in [1, Mortal.new()]: break",
    "a match subject": "match Mortal.new():\n\t_: pass",
    "a bind that missed": "match [Mortal.new(), 1]:\n\t[var m, 2]: pass",
    "a member": "member = [Mortal.new()]\nmember.size()\nmember = null",
    "a local that began as a number": "if true:\n\tvar m = 1\n\tm = Mortal.new()",
    "a local that is a sum": "var a = [Mortal.new()]\nif true:\n\tvar m = a + a\na = null",
    "a copy of a changed local": (
        "var n = 1\nfor i in 2:\n\tvar m = n\n\tn = null if i else Mortal.new()"
    ),
    "a member's element": "member = [Mortal.new()]\ntake(member[0])\nmember = null",
    "an element's neighbour": "var a = [[1, Mortal.new()]]\nvar n = a[0][0]\na = null",
    "the last of two conditions": "if same(1) and Mortal.new(): pass",
    "a capture": "var m = Mortal.new()\nvar f = func(): return m\nm = null\nf.call()\nf = null",
    "a callable's object": "var f = Mortal.new().itself",
    "a connection's receiver": "go.connect(Mortal.new().itself)\ngo.emit()",
    "a finished coroutine's local": "keep_until_go(Mortal.new())\ngo.emit()",
    "a suspended self": "Mortal.new().hang(null)",
    "an abandoned coroutine's local": "Holder.new().hang(Mortal.new())",
    "an abandoned awaiter's local": "Holder.new().hang_deeper(Mortal.new())",
}
HOLDER = "\nclass Holder extends Mortal:\n\tpass\n"


@pytest.fixture(autouse=True)
def no_cycle_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("body", CASES.values(), ids=CASES)
def test_dies_before_the_next_statement(body):
    source = PRELUDE + textwrap.indent(body + '\nprint("after")', "\t") + HOLDER
    outcome = run_source(source)
    assert outcome.output == ["died"] * body.count(".new()") + ["after"]
    assert len(outcome.diagnostics) == body.count("fail(")


def test_a_long_chain_of_objects_dies_without_recursion():
    source = """
class Link:
	static var deaths := 0
	var next
	func _notification(what): deaths += 1
func test():
	var head
	for i in 5000:
		var link = Link.new()
		link.next = head
		head = link
	head = null
	print(Link.deaths)
"""
    outcome = run_source(source)
    assert (outcome.output, outcome.diagnostics) == (["5000"], [])
