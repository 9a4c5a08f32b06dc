import json
import typing
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.text import Text

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.highlight import Highlighted
from scriptdbg_editor.terminal.output import JsonOutput, TextOutput
from scriptdbg_editor.terminal.text import columns
from scriptdbg_editor.text import safe

HOSTILE = "[bold]x[/] \x1b[2J\x1b]0;title\x07\r\x9b1m\u202e{0}"


def shown(output, *batch, command=None):
    written = []
    output.write = written.append
    output.show(batch, command)
    return "".join(written)


def filled(hint, depth=0):
    """A value of that type, with every string hostile."""
    if typing.get_origin(hint) is tuple:
        return (filled(hint.__args__[0], depth + 1),) if depth < 3 else ()
    if typing.get_origin(hint) is typing.Literal:
        return hint.__args__[0]
    if typing.get_origin(hint) is not None:
        return filled(hint.__args__[0], depth)
    if hint in (str, typing.Any, int, float, bool):
        return {int: 1, float: 1.5, bool: True}.get(hint, HOSTILE)
    hints = typing.get_type_hints(hint)
    return hint(**{name: filled(hints[name], depth) for name in hint.__annotations__})


@pytest.fixture(autouse=True)
def no_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")


@pytest.mark.parametrize("kind", reports.Report.__subclasses__())
def test_no_report_lets_a_control_character_through(kind):
    text, line = (shown(output(), filled(kind)) for output in (TextOutput, JsonOutput))
    assert text.endswith("\n")
    assert text.replace("\n", "").isprintable()
    assert line.removesuffix("\n").isprintable()
    assert json.loads(line)["type"] == kind.TYPE


def test_markup_stays_text_and_each_line_names_its_thread():
    report = reports.Output(thread=2, kind="print", text="[red]a[/red]\x1b[0m\nb")
    assert shown(TextOutput(), report) == "[2] [red]a[/red]\\x1b[0m\n[2] b\n"


@given(st.text(st.characters()))
def test_safe_text_has_no_control_but_tab(text):
    assert all(unicodedata.category(c) not in ("Cc", "Cs") for c in safe(text) if c != "\t")


def test_json_is_strict_whatever_a_capture_holds():
    report = reports.Capture(name="a:b", data=[float("nan"), b"\x01", {1: None}])
    line = shown(JsonOutput(), report, command="send")
    assert json.loads(line, parse_constant=pytest.fail) == {
        "type": "capture",
        "command": "send",
        "name": "a:b",
        "data": ["nan", [1], {"1": None}],
    }


def test_columns_count_cells_and_not_characters():
    lines = columns([["名前", "", "a"], ["x", "", "b"], ["y", "", ""]])
    assert ["".join(part.text for part in each) for each in lines] == ["名前  a", "x     b", "y"]


def test_a_line_inside_a_long_string_is_highlighted_as_a_string():
    source = Highlighted("a.gd", '\r\nvar s = """\r\nif\r\n"""\r\nif s:\r\n\tawait s')
    styles = [{p.text: str(p.style) for p in source.line(n) if p.style} for n in (3, 5, 6)]
    assert [styles[0]["if"], styles[1]["if"], styles[2]["await"]] == ["green", "magenta", "magenta"]


def test_a_stop_outside_any_script_suggests_next():
    idle = reports.Stop(
        thread=1,
        thread_name="main",
        reason="pause",
        text="",
        breakpoints=(),
        can_continue=True,
        frame=None,
        source=(),
    )
    assert shown(TextOutput(), idle).splitlines() == [
        "Thread 1 (main) paused, outside any script",
        "`next` goes to the next statement that it runs.",
    ]


def test_a_value_that_does_not_fit_in_the_watch_log_gets_a_line_of_its_own(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("FORCE_COLOR", "1")  # A pipe has no width.
    monkeypatch.setenv("TERM", "xterm")
    where = replace(filled(reports.Frame), path="/bank.py", line=14, anchor=None)
    texts = {"target": "Account.balance", "object": "<Account at 0x7f4cbe1efed0>", "label": None}
    hit = replace(filled(reports.WatchHit), where=where, caller=None, old="9", new="100", **texts)
    log = reports.WatchLog(hits=(hit,), total=1, lost=0)
    assert Text.from_ansi(shown(TextOutput(), log)).plain.splitlines()[1:] == [
        "1      1       bank.py:14",
        "  Account.balance of <Account at 0x7f4cbe1efed0>: 9 → 100",
    ]


def test_a_file_that_is_saved_elsewhere_is_named_in_full(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path, named in [(tmp_path / "logs/a.jsonl", "logs/a.jsonl"), ("/b.jsonl", "/b.jsonl")]:
        report = reports.Exported(path=str(path), count=2, lost=0)
        assert shown(TextOutput(), report) == f"Saved 2 records to {named}\n"
