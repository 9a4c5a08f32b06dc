"""Stacks as a person sees them."""

import pytest

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.render import Page, render
from scriptdbg_editor.text import short

THREAD = reports.Thread(
    number=2,
    name="work",
    state="paused",
    frozen=False,
    where=None,
    waiting_on=None,
    waiting_for=(),
    reason=None,
    has_focus=False,
)


def rows(calls, *, selected=0, folded=True):
    """A call is a function's name, after `lib.` or `gd.` or `await.` if it is of that kind."""
    frames = tuple(
        reports.Frame(
            index=index,
            function=call.rpartition(".")[2],
            path="/a/f",
            line=index + 1,
            awaiting="await." in call,
            language="gdscript" if "gd." in call else "python",
            library="lib." in call,
        )
        for index, call in enumerate(calls.split())
    )
    stack = reports.Stack(thread=THREAD, frames=frames, omitted=0)
    report = reports.Stacks(selected=2, selected_frame=selected, stacks=(stack,), folded=folded)
    _, *lines = render(report, Page(100, {}, has_python=True))
    return [" ".join("".join(part.text for part in each).split()) for each in lines]


def test_a_run_of_library_frames_is_one_row_named_for_the_call_into_it():
    assert rows("lib.wait lib.get work lib.run", selected=2) == [
        "#0-1 get f:2 +1 in libraries",
        "→ #2 work f:3",
        "#3 run f:4",
    ]


def test_the_selected_frame_is_never_folded():
    assert rows("work lib.a lib.b lib.c lib.d", selected=2)[1:] == [
        "#1 a f:2",
        "→ #2 b f:3",
        "#3-4 d f:5 +1 in libraries",
    ]


def test_nothing_is_folded_when_raw_or_when_all_is_library_code():
    assert len(rows("work lib.a lib.b", folded=False)) == len(rows("lib.a lib.b lib.c")) == 3


def test_no_fold_spans_the_divider():
    assert rows("work lib.a await.lib.b await.main")[1:] == [
        "#1 a f:2",
        "-- awaited by --",
        "#2 b f:3",
        "#3 main f:4",
    ]


def test_only_a_mixed_stack_shows_languages():
    assert rows("spawn gd.tick") == ["→ #0 spawn f:1 python", "#1 tick f:2 gdscript"]
    assert rows("gd.spawn gd.tick") == ["→ #0 spawn f:1", "#1 tick f:2"]


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("/usr/lib/python3.14t/json/__init__.py", "json/__init__.py"),
        ("{here}/.venv/lib/python3.11/site-packages/trio/_sync.py", "trio/_sync.py"),
        (r"C:\Python\Lib\asyncio\tasks.py", r"asyncio\tasks.py"),
        ("{here}/lib/tool.py", "lib/tool.py"),
        ("/elsewhere/game/world.gd", "world.gd"),
    ],
)
def test_a_library_file_goes_by_its_place_on_the_import_path(path, shown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert short(path.format(here=tmp_path)) == shown
