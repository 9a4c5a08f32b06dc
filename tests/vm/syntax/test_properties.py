from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from scriptdbg_vm.syntax.lexer import KEYWORDS
from scriptdbg_vm.syntax.parser import parse_script, parse_snippet
from scriptdbg_vm.syntax.source import CompileError, Source
from tests.support.trees import script_tree, sketch, snippet_tree

untimed = settings(deadline=None, database=None)

SAMPLE = '''\
class_name Größe extends Node
signal done(count: int)
enum Mode {A, B = 2}
@onready var 名前: Array[int] = [1, -2]:
\tset(value):
\t\t名前 = value # Stored.
class Inner:
\tstatic func f(a := {b = $C/D}) -> void:
\t\tmatch a:
\t\t\t[var x, ..] when x: return

\t\tg(func(y):
\t\t\tif y: return """one
two""" + \\
\t\t\t\t&"three"
\t\t, 4)
'''
PIECES = [
    *sorted(KEYWORDS),
    *"()[]{},:;.$%-+=<>!&|@\\'\"#_\n\t ",
    *["match", "when", "get", "set", "x", "1", "1e", "0x", "..", "...", "->", "@tool", "\n\t"],
]


def assert_tree_or_error(source):
    for parse in (parse_script, parse_snippet):
        try:
            parse(source)
        except CompileError as error:
            assert 1 <= error.line <= len(source.lines)
            assert str(error).startswith(f"a.gd:{error.line}:{error.column}: error: ")


@untimed
@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_any_text_gives_a_tree_or_our_error(text):
    assert_tree_or_error(Source("a.gd", text))


@untimed
@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"]), st.binary())
def test_any_bytes_give_a_tree_or_our_error(mark, data):
    with suppress(CompileError):
        assert_tree_or_error(Source.decode("a.gd", mark + data))


@settings(untimed, max_examples=300)
@given(st.integers(0, len(SAMPLE)), st.integers(0, len(SAMPLE)), st.sampled_from(PIECES))
def test_a_damaged_script_gives_a_tree_or_our_error(start, length, piece):
    assert_tree_or_error(Source("a.gd", SAMPLE[:start] + piece + SAMPLE[start + length :]))


@untimed
@given(
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    indent=st.sampled_from(["\t", " ", "  ", "    "]),
    encoding=st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"]),
    marked=st.booleans(),
    ending=st.sampled_from(["", "\n", "\n\n\t", " # The end"]),
)
def test_every_saved_form_gives_the_same_tree(newline, indent, encoding, marked, ending):
    text = (SAMPLE.rstrip() + ending).replace("\t", indent).replace("\n", newline)
    mark = "\ufeff" if marked or encoding != "utf-8" else ""
    saved = Source.decode("a.gd", (mark + text).encode(encoding))
    assert repr(parse_script(saved)) == repr(script_tree(SAMPLE))


# Loosest first. Each level is a form and its operators.
LEVELS = [
    ("type", ["as"]),
    ("ternary", ["if"]),
    ("infix", ["or"]),
    ("infix", ["and"]),
    ("prefix", ["not"]),
    ("infix", ["in"]),
    ("infix", ["==", "!=", "<", "<=", ">", ">="]),
    ("infix", ["|"]),
    ("infix", ["^"]),
    ("infix", ["&"]),
    ("infix", ["<<", ">>"]),
    ("infix", ["+", "-"]),
    ("infix", ["*", "/", "%"]),
    ("prefix", ["-", "+"]),
    ("prefix", ["~"]),
    ("infix", ["**"]),
    ("type", ["is"]),
    ("prefix", ["await"]),
    ("attribute", ["."]),
]


@st.composite
def expressions(draw, loosest=0, depth=4):
    """The text with only the parentheses that the table calls for, and with all of them."""
    if depth == 0:
        name = draw(st.sampled_from("abc"))
        return name, name
    level = draw(st.sampled_from(range(len(LEVELS))))
    form, operators = LEVELS[level]
    operator = draw(st.sampled_from(operators))
    template, operand_levels = {
        "infix": (f"{{}} {operator} {{}}", [level, level + 1]),
        "prefix": (f"{operator} {{}}", [level]),
        "type": (f"{{}} {operator} T", [level]),
        "ternary": ("{} if {} else {}", [level + 1, level, level]),
        "attribute": ("{}.x", [level]),
    }[form]
    operands = [draw(expressions(least, depth - 1)) for least in operand_levels]
    lean, full = (template.format(*texts) for texts in zip(*operands, strict=True))
    return lean if level >= loosest else f"({lean})", f"({full})"


@untimed
@given(expressions())
def test_operators_group_as_the_table_says(texts):
    lean, full = texts
    assert sketch(snippet_tree(lean)) == sketch(snippet_tree(full))
