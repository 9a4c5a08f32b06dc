"""How the console reads what is printed, and how often it is painted."""

from types import SimpleNamespace

import pytest
import trio

from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.panels.console import Console
from scriptdbg_editor.web.printed import find_place, find_syntax_error, plain


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("\x1b[1;32mok\x1b[0m", "ok"),
        ("\r 10%\x1b[K\r100%\r", "100%"),
        ("from Windows\r", "from Windows"),
        ("\x07 \x1b]0;title \x1b[", "\x07 \x1b]0;title \x1b["),
    ],
)
def test_colours_and_overwritten_text_go(printed, shown):
    assert plain(printed) == shown


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ('  File "/my app/a.py", line 7, in f', ("/my app/a.py", "7")),
        ("/my game/a.gd:4:13: error: no", ("/my game/a.gd", "4")),
        ("    at f (a.gd:12)", ("a.gd", "12")),
        ('  File "<string>", line 1', None),
    ],
)
def test_places_are_found(line, place):
    found = find_place(line)
    assert (found and found.group("path", "line")) == place


def test_a_syntax_error_is_where_the_text_is_wrong_and_not_where_it_was_imported():
    importing = '  File "main.py", line 1, in <module>\n    import a\n'
    wrong = '  File "a.py", line 3\n    def f(:\n          ^\nSyntaxError: invalid syntax'
    assert find_syntax_error(importing + wrong) == ("a.py", 3, "SyntaxError: invalid syntax")
    assert find_syntax_error(importing + "KeyError: 1") is None


@pytest.mark.parametrize(("lines", "gap"), [(1, 0.1), (100, 0.25)])
async def test_a_flood_is_painted_less_often(autojump_clock, lines, gap):
    paints = []
    console = Console(SimpleNamespace(changed=lambda _: paints.append(trio.current_time())))
    async with in_background(console.run):
        while len(paints) < 3:
            console.remark("\n".join(["line"] * lines))
            await trio.sleep(0.03)
    assert paints[2] - paints[1] == pytest.approx(gap)
