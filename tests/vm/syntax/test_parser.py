import textwrap

import pytest

from scriptdbg_vm.syntax.source import CompileError
from tests.support.trees import script_tree, sketch, snippet_tree

EXPRESSIONS = {
    "2 ** 3 ** 2": "((2 ** 3) ** 2)",
    "-2 ** 2": "(-2 ** 2)",
    "-n ** 2": "(- (n ** 2))",
    "- 2 ** 2": "(- (2 ** 2))",
    "n -2 ** 2": "(n - (2 ** 2))",
    "a < b < c": "((a < b) < c)",
    "not a in b": "(not (a in b))",
    "a not in b and !c": "((not (a in b)) and (not c))",
    "a || b && c": "(a or (b and c))",
    "n as int + 1": "((Cast n int) + 1)",
    "a + b as Array[A.B]": "(Cast (a + b) Array[A.B])",
    "a is not B": "(not (TypeTest a B))",
    "a if b else c if d else e": "(Ternary b a (Ternary d c e))",
    "await a.b() is C": "(TypeTest (Await (Call (Attribute a b))) C)",
    "a.class.if(match, when, PI,)": "(Call (Attribute (Attribute a class) if) [match when PI])",
    "{a = 1}": "(DictionaryLiteral [[(StringNameLiteral a) 1]])",
    "{a: 1, 2: [],}": "(DictionaryLiteral [[a 1] [2 (ArrayLiteral)]])",
    "[0xFf, 0b1_0, 1_000, 007, 1., .5, 1e3, 2.5E-1]": (
        "(ArrayLiteral [255 2 1000 7 1.0 0.5 1000.0 0.25])"
    ),
    "-9223372036854775808": "-9223372036854775808",
    r"'\t\"\u00e9\U01F600\ud83d\ude00'": repr('\t"é😀😀'),
    r'r"\d\""': repr(r"\d\""),
    '"""a "b"\nc\\\nd"""': repr('a "b"\ncd'),
    '[&"a", ^"b/c"]': "(ArrayLiteral [(StringNameLiteral a) (NodePathLiteral b/c)])",
    "$A/%B/class.x": "(Attribute (GetNode A/%B/class) x)",
    '$"../A b"': "(GetNode ../A b)",
    "$/root/A": "(GetNode /root/A)",
    "%A % %B": "((GetNode %A) % (GetNode %B))",
    "super(1) + super.f()": "((SuperCall [1]) + (SuperCall f))",
    'preload("a.gd").new()': "(Call (Attribute (Preload 'a.gd') new))",
    "self.größe[0] **= 2": "(Assignment (Index (Attribute (Self) größe) 0) ** 2)",
    "  x = 1;": "(Assignment x 1)",
}

STATEMENTS = {
    "a; b;; c;": "[a b c]",
    "x = 1 + \\\n# why\n2": "[(Assignment x (1 + 2))]",
    "a\n-1": "[a -1]",
    "var a; var b := 1; var c: int = 2; const D: = 3": (
        "[(Variable a) (Variable b inferred 1) (Variable c int 2) (Constant D 3)]"
    ),
    "if a: b; c\nelif d:\n\te\nelse: f": "[(If [(Branch a [b c]) (Branch d [e])] [f])]",
    "if a:\n\tif b:\n\t\tc\nelse:\n\td": "[(If [(Branch a [(If [(Branch b [c])])])] [d])]",
    "for i: int in 3:\n\n# note\n\tcontinue": "[(For i int 3 [(Continue)])]",
    "while a:\n\tif b: break": "[(While a [(If [(Branch b [(Break)])])])]",
    "assert(a, 'b'); breakpoint; return": "[(Assert a 'b') (Breakpoint) (Return)]",
    '@warning_ignore("a")\n@warning_ignore("b") pass': "[(Pass)]",
    "match = 1; match.f()": "[(Assignment match 1) (Call (Attribute match f))]",
    "match a:\n\t1, B.C: x\n\tvar n when n > 0:\n\t\ty\n\t_: z": (
        "[(Match a [(MatchArm [(ValuePattern 1) (ValuePattern (Attribute B C))] [x])"
        " (MatchArm [(BindPattern n)] (n > 0) [y]) (MatchArm [(WildcardPattern)] [z])])]"
    ),
    "match a:\n\t[_, ..]: x\n\t{1: [], 2, ..}: y": (
        "[(Match a [(MatchArm [(ArrayPattern [(WildcardPattern)] open_ended)] [x])"
        " (MatchArm [(DictionaryPattern [[1 (ArrayPattern)] [2 None]] open_ended)] [y])])]"
    ),
    "match a:\n\tpass": "[(Match a)]",
    "x = func():\n\ta\n\tb\n[c]": "[(Assignment x (Lambda (Function [a b]))) (ArrayLiteral [c])]",
    "(func g(): return).call()": "[(Call (Attribute (Lambda (Function g [(Return)])) call))]",
    "f(func():\n\tg(func():\n\t\ta\n\t)\n\tb\n)\nc": (
        "[(Call f [(Lambda (Function [(Call g [(Lambda (Function [a]))]) b]))]) c]"
    ),
    "f(func():\n\tif a:\n\t\tb\n\telse:\n\t\tc)\nd": (
        "[(Call f [(Lambda (Function [(If [(Branch a [b])] [c])]))]) d]"
    ),
}

MEMBERS = {
    "@tool\n@abstract class_name A extends B.C": (
        "(Class A (Extends [B C]) [(Annotation tool) (Annotation abstract)])"
    ),
    'extends "a.gd".B\n"""Notes."""': "(Class (Extends a.gd [B]))",
    "class A extends B: pass\nclass C:\n\textends D\n\tvar x": (
        "(Class [(Class A (Extends [B])) (Class C (Extends [D]) [(Variable x)])])"
    ),
    "signal a\nsignal b(x: int)": "(Class [(Signal a) (Signal b [(Parameter x int)])])",
    "enum {A, B = 2,}\nenum E\n{\n\tC\n}": (
        "(Class [(Enum [(Enumerator A) (Enumerator B 2)]) (Enum E [(Enumerator C)])])"
    ),
    "static func f(a, b := 1, ...c: Array) -> void: pass": (
        "(Class [(Function f [(Parameter a) (Parameter b inferred 1)] (Parameter c Array) void"
        " [(Pass)] static)])"
    ),
    "@abstract\nfunc f() -> int": "(Class [(Function f int [(Annotation abstract)])])",
    "@export_range(0, 1) var a: Dictionary[int, B]": (
        "(Class [(Variable a Dictionary[int B] [(Annotation export_range [0 1])])])"
    ),
    "var a := 1:\n\tset(v):\n\t\tb\n\tget: c": (
        "(Class [(Variable a inferred 1 (Function @a_getter [c])"
        " (Function @a_setter [(Parameter v)] [b]))])"
    ),
    "var a: set = s, get = g": "(Class [(Variable a g s)])",
    "var a: int:\n\tget = g,\n\tset = s": "(Class [(Variable a int g s)])",
    "var a:\n\tget(): b": "(Class [(Variable a (Function @a_getter [b]))])",
    "# Nothing but a comment": "(Class)",
}

# The ‸ marks where the error points.
ERRORS = {
    "func f():\n\tx = 1 +‸\n\ty": "Expected an expression, but found the end of the line.",
    "func f()‸\n\tpass": 'Expected ":" after the function\'s signature',
    "func f()‸:\nvar x": "Expected an indented block",
    "func f():\n\ta\n\t\t‸b": "indentation is unexpected",
    "func f():\n    a\n  ‸b": "matches no enclosing block",
    "func f():\n\ta\n    ‸b": "tabs and spaces",
    "var x = f(1,\n2 ‸3)": 'Expected ")" to close the "(" on line 1, but found a number.',
    "var x = ‸[1,\n2": 'This "[" is never closed.',
    "var x = 1 ‸y": 'Expected the end of the statement, but found "y".',
    'var x = ‸"a\nvar y = "b"': "not closed on its line",
    "var x = ‸'a": "no closing '",
    'var x = "a‸\\q"': r'"\q" is not a valid escape',
    'var x = "‸\\ud800"': "not a valid escape",
    "var x = ‸12ab": "not a valid number",
    "var x = ‸9223372036854775808": "64-bit",
    "var x = a ‸? b : c": "a if condition else b",
    "var x‸\u00a0= 1": "U+00A0 (no-break space)",
    "var x = {a = 1, b‸: 2}": 'Expected "="',
    "var x = a[0]‸()": ".call()",
    "var x: Array[‸Array[int]]": "cannot be an element type",
    "var ‸class": 'Expected a name for the variable, but found "class".',
    "const A‸": "the value of the constant",
    "var x\n‸extends Node": "before all members",
    "‸print(1)": "Expected a declaration",
    "‸onready var x": 'Godot 3. Use "@onready"',
    "‸@onredy var x": 'no annotation "@onredy"',
    "‸@onready func f(): pass": "must precede a variable",
    "func f(a, ‸a): pass": "two parameters",
    "func f(a = 1, ‸b): pass": "needs a default value",
    "func f(...‸a, b): pass": "must come last",
    "func f():\n\t‸f() = 1": "can be assigned",
    "func f():\n\t‸else: pass": 'lines up with no "if"',
    "func f():\n\t‸func g(): pass": "cannot be declared here",
    "func f():\n\twhile a: g(func(): ‸break)": "only allowed inside a loop",
    "func f():\n\tmatch a:\n\t\t1, ‸var b: pass": "cannot bind",
    "func f():\n\tmatch a:\n\t\t[.., ‸1]: pass": 'Nothing can follow ".."',
    "var a:\n\tget: b\n\t‸get: c": 'already has a "get"',
}


def body_of(text):
    return script_tree("func f():\n" + textwrap.indent(text, "\t")).members[0].body


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_expression(text):
    assert sketch(snippet_tree(text)) == EXPRESSIONS[text]


@pytest.mark.parametrize("text", STATEMENTS)
def test_statements(text):
    assert sketch(body_of(text)) == STATEMENTS[text]


@pytest.mark.parametrize("text", MEMBERS)
def test_members(text):
    assert sketch(script_tree(text)) == MEMBERS[text]


@pytest.mark.parametrize(
    "text",
    [
        "f(func(): a; b, c)",
        "f(func():\n\ta\n\tb, c)",
        "f(func():\n\ta\n\tb\n, c)",
        "f(func():\n\ta\n\tb\n\t, c\n\t)",
        "f(\n\tfunc():\n\t\ta\n\t\tb,\n\tc,\n)",
        "f(\n\tfunc(\n\t):\n\ta\n\tb\n\t\t,c)",
    ],
)
def test_a_comma_ends_a_lambda_in_any_layout(text):
    assert sketch(body_of(text)) == "[(Call f [(Lambda (Function [a b])) c])]"


@pytest.mark.parametrize("marked", ERRORS)
def test_error_names_the_cause_and_its_place(marked):
    before = marked.partition("‸")[0].split("\n")
    with pytest.raises(CompileError) as caught:
        script_tree(marked.replace("‸", ""))
    assert ERRORS[marked] in caught.value.message
    assert (caught.value.line, caught.value.column) == (len(before), len(before[-1]) + 1)


@pytest.mark.parametrize("text", ["", "a b", "a; b", "var a = 1"])
def test_a_snippet_is_one_expression_or_assignment(text):
    with pytest.raises(CompileError, match="Expected"):
        snippet_tree(text)


def test_lines_are_counted_through_strings_and_continuations():
    function = script_tree('func f():\n\t"""a\nb"""\n\tc \\\n + d\n\te\n\n').members[0]
    assert [statement.line for statement in function.body] == [2, 4, 6]


NESTINGS = {
    "parentheses": lambda n: f"var x = {'(' * n}1{')' * n}",
    "dictionaries": lambda n: f"var x = {'{1: ' * n}1{'}' * n}",
    "calls": lambda n: f"var x = {'f(' * n}{')' * n}",
    "signs": lambda n: f"var x = {'-' * n}y",
    "sum": lambda n: f"var x = 1{' + 1' * n}",
    "sums in sums": lambda n: f"var x = {'(' * n}1{' + 1)' * n}",
    "lambdas": lambda n: f"var x = {'func(): return ' * n}1",
    "defaults": lambda n: f"var x = {'func(a = ' * n}1{'): pass' * n}",
    "blocks": lambda n: f"func f(): {'if a: ' * n}pass",
    "patterns": lambda n: f"func f(): match a: {'{1: ' * n}1{'}' * n}: pass",
    "classes": lambda n: f"{'class A: ' * n}pass",
}


@pytest.mark.parametrize("shape", NESTINGS)
def test_deep_nesting_parses_and_absurd_nesting_is_refused(shape):
    assert len(script_tree(NESTINGS[shape](40)).members) == 1
    with pytest.raises(CompileError, match="levels deep"):
        script_tree(NESTINGS[shape](2000))
