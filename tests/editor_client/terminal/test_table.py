import re

import pytest

from scriptdbg_editor.terminal.commands import TABLE, arguments
from scriptdbg_editor.terminal.completion import find_blank, local_words
from scriptdbg_editor.terminal.table import FOREIGN_COMMANDS, CommandError, UsageError


@pytest.mark.parametrize(
    ("line", "name", "rest"),
    [
        ("n", "next", ""),
        ("  s  3 ", "step", "3"),
        ("cont", "continue", ""),
        ("c&", "continue", "&"),
        ("b a.gd:3 if x  > 1", "break", "a.gd:3 if x  > 1"),
        ("br 3", "break", "3"),
        ("tb 3", "tbreak", "3"),
        ("thr 2", "thread", "2"),
        ("i th", "threads", ""),
        ("i b", "breakpoints", ""),
        ("info locals", "locals", ""),
        ("where", "bt", ""),
        ("bt all 3", "bt all", "3"),
        ("thread apply all bt", "bt all", ""),
        ("set var x = 1", "set", "x = 1"),
        ("set v = 1", "set", "v = 1"),
        ("scene s", "scene", "s"),
        ("scene set A x = 1", "scene set", "A x = 1"),
        ("wo st 3", "world step", "3"),
        ("out", "finish", ""),
        ("adv 9", "until", "9"),
        ("i f", "frame", ""),
        ("whatis a + 1", "print", "a + 1"),
        ("!n = 1", "python", "n = 1"),
        ("li", "list", ""),
        ("thread apply 2 bt", "thread apply", "2 bt"),
        ("wat hp", "watch", "hp"),
        ("watch log", "watch", "log"),
        ("i wat", "watchpoints", ""),
        ("lock", "locks", ""),
        ("find 2", "findings", "2"),
        ("tr show 5", "trace show", "5"),
        ("/spawn orc &", "console run", "spawn orc &"),
        ("ev log off 3", "events log off", "3"),
        ("prof tree", "profile tree", ""),
    ],
)
def test_a_line_names_its_command(line, name, rest):
    command, given = TABLE.resolve(line)
    assert (command.name, given) == (name, rest)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("st", "'st' could be start or step"),
        ("nxet", "there is no command 'nxet'; did you mean `next`?"),
        ("zzz", "there is no command 'zzz'; `help` lists them"),
        ("info", "`info` is followed by args, breakpoints, "),
    ],
)
def test_a_line_that_names_none_says_why(line, why):
    with pytest.raises(CommandError) as raised:
        TABLE.resolve(line)
    assert str(raised.value).startswith(why)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("fi", "finish"),
        ("wa", "wait"),
        ("loc", "locals"),
        ("a", "until"),
        ("i l", "locals"),
        ("i loc", "locals"),
        ("r", "run"),
        ("back", "bt"),
        ("ste", "step"),
        ("i t", "threads"),
        ("pr", "print"),
        ("g", "globals"),
        ("do", "down"),
    ],
)
def test_a_group_that_yields_leaves_others_their_abbreviations(line, name):
    assert TABLE.resolve(line)[0].name == name


@pytest.mark.parametrize("word", FOREIGN_COMMANDS)
def test_a_command_of_another_debugger_gets_advice_that_names_only_ours(word):
    with pytest.raises(CommandError) as raised:
        TABLE.resolve(f"{word} x")
    assert str(raised.value).endswith(FOREIGN_COMMANDS[word])
    for advised in re.findall(r"`(.*?)`", FOREIGN_COMMANDS[word]):
        assert advised.startswith("-") or TABLE.resolve(advised)


def test_every_spelling_reaches_its_own_command():
    for command in TABLE.commands:
        for spelling in (command.name, *command.topic.aliases):
            assert TABLE.resolve(spelling) == (command, "")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("x=1", ("x", "1")),
        ("ok = a == b", ("ok", "a == b")),
        ('d["a=b"] = "="', ('d["a=b"]', '"="')),
        ("a[int(i >= 2)] = {k = 1}", ("a[int(i >= 2)]", "{k = 1}")),
    ],
)
def test_an_assignment_splits_at_its_own_equals_sign(text, parts):
    assert arguments.assignment(text) == parts


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("v *= 1 + 2", ("v", "v * (1 + 2)")),
        ("a[i<=2]<<=1", ("a[i<=2]", "a[i<=2] << (1)")),
        ("v //= 2", ("v", "v // (2)")),
        ("v **= 2", ("v", "v ** (2)")),
        ('v = "+="', ("v", '"+="')),
    ],
)
def test_a_compound_assignment_is_spelled_out(text, parts):
    assert arguments.assignment(text, compound=True) == parts


@pytest.mark.parametrize("text", ["", "x", "x =", "= 1", "x == 1", "x += 1"])
def test_what_is_no_assignment(text):
    with pytest.raises(UsageError):
        arguments.assignment(text)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("fi", ["findings ", "finish "]),
        ("thr", ["thread ", "threads "]),
        ("back", ["backtrace "]),
        ("info b", ["breakpoints "]),
        ("bt ", ["all "]),
        ("help cond", ["condition "]),
        ("thread ", ["1 ", "2 ", "apply "]),
        ("b wo", ["world.gd:"]),
        ("b lev", ["levels/"]),
        ("b levels/", ["levels/cave.gd:", "levels/tool.py:"]),
        ("b 3 thread ", ["1 ", "2 "]),
        ("b 3 node ", ["Boat "]),
        ("world ", ["freeze ", "step ", "thaw "]),
        ("screenshot ", ["levels/"]),
        ("screenshot levels/", ["levels/map.png "]),
        ("b 3 if he", ["health", "height"]),
        ("p 1+hea", ["health"]),
        ("set ", ["health", "height"]),
        ("next ", []),
        ("nonsense ", []),
        ("b levels/t", ["levels/tool.py:"]),
        ("catch e", ["escaping "]),
        ("catch always KeyE", ["KeyError "]),
        ("!hea", ["health"]),
        ("watch hea", ["health"]),
        ("watch hp ", ["change ", "if ", "log ", "node "]),
        ("watch hp log if hea", ["health"]),
        ("watch hp node ", ["Boat "]),
        ("watchlog ", ["export ", "frame ", "watch "]),
        ("trace levels/", ["levels/cave.gd ", "levels/tool.py "]),
        ("trace show thread ", ["1 ", "2 "]),
        ("trace export levels/", []),
        ("profile by t", ["total "]),
        ("profile on ", ["functions "]),
        ("graph load m", ["minute "]),
        ("events tie load color gr", ["gray ", "green "]),
        ("console on verbosity 2 m", ["mute "]),
    ],
)
def test_completion(typed, offered, tmp_path, monkeypatch):
    (tmp_path / "levels").mkdir()
    (tmp_path / "levels/cave.gd").touch()
    (tmp_path / "levels/tool.py").touch()
    (tmp_path / "levels/map.png").touch()
    monkeypatch.chdir(tmp_path)
    from_target = {
        "node": ["Boat"],
        "thread": ["1", "2"],
        "file": ["world.gd:"],
        "watchable": ["health"],
        "variable": ["health", "height", "he\x1b[2J"],
    }
    blank = find_blank(TABLE, typed)
    endings = blank.endings([*local_words(blank), *from_target.get(blank.kind, ())])
    assert [blank.start + each for each in endings.values()] == offered


@pytest.mark.parametrize(
    ("typed", "kind", "start"),
    [
        ("self.co", "variable", "self.co"),
        ("x = len(it", "variable", "it"),
        ("n = it", "variable", "it"),
        ("cont", "", "cont"),
        ("next ", "", ""),
    ],
)
def test_in_a_python_frame_what_is_no_command_completes_as_code(typed, kind, start):
    blank = find_blank(TABLE, typed, or_python=True)
    assert (blank.kind, blank.start) == (kind, start)
