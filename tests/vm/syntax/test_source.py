import pytest

from scriptdbg_vm.syntax.parser import parse_script
from scriptdbg_vm.syntax.source import CompileError, Source


def rendered_error(data):
    with pytest.raises(CompileError) as caught:
        parse_script(Source.decode("a.gd", data))
    return str(caught.value).split("\n")


def test_an_error_shows_the_line_with_a_caret_past_tabs_and_wide_characters():
    assert rendered_error("func f():\r\n\t名前 = )\r\n".encode()) == [
        'a.gd:2:7: error: Expected an expression, but found ")".',
        "        名前 = )",
        "               ^",
    ]


def test_undecodable_bytes_are_located():
    assert rendered_error("var a\nvar café".encode("latin-1")) == [
        "a.gd:2:8: error: The file is not valid UTF-8 (byte 0xE9). Save it as UTF-8.",
        "    var caf\ufffd",
        "           ^",
    ]


def test_utf_16_without_a_mark_gets_a_hint():
    assert "save it as UTF-8" in rendered_error("var a".encode("utf-16-le"))[0]


def test_an_excerpt_is_bounded_and_has_no_control_characters():
    _, excerpt, caret = rendered_error(b"var a = '" + b"x" * 5000 + b"\x1b[2J' oops")
    assert len(excerpt) < 250
    assert "\x1b" not in excerpt
    assert excerpt[caret.index("^") :] == "oops"
