"""Patterns, and the commands that are found, run and completed by them."""

import re
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptdbg.instruments.console.commands import Refused
from scriptdbg.instruments.console.patterns import Mismatch, Pattern, quoted, words_of
from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.python_callbacks import PythonCallback

SPAWN = "spawn [kind] [count=1] [tags*]"


def arguments(pattern, line):
    return Pattern(pattern).arguments([each.text for each in words_of(line)])


def callback(function, owner=None):
    made = PythonCallback(function, "here:1")
    made.owner = owner
    return made


@pytest.fixture
def kit():
    made = Instruments()
    made.told = []
    made.problems.tell = made.told.append
    return made


@pytest.fixture
def commands(kit):
    def add(pattern, handler=lambda *given: repr(given), completer=None, owner=None):
        found.set(pattern, callback(handler, owner), "", completer and callback(completer), owner)

    found = kit.console.commands
    found.add = add
    return found


@pytest.mark.parametrize(
    ("pattern", "line", "wanted"),
    [
        (SPAWN, "spawn orc", ["orc", 1, []]),
        (SPAWN, "  SPAWN   orc -3 ", ["orc", -3, []]),
        (SPAWN, "spawn 7 3 big 'very angry' \"it's\"", ["7", 3, ["big", "very angry", "it's"]]),
        (SPAWN, "spawn o'neil", ["o'neil", 1, []]),
        (SPAWN, 'spawn ""', ["", 1, []]),
        ("speed [factor=1.0]", "speed 2", [2.0]),
        ("speed [factor=1.0]", "speed 1e-1", [0.1]),
        ("god [on=true]", "god OFF", [False]),
        ("name [new=]", "name", [""]),
        ("name [new=no one]", "name 12", ["12"]),
        ("give [item] to [who]", "give axe TO Ann", ["axe", "Ann"]),
        ("sky [kind:rain|Sun=sun]", "sky", ["Sun"]),
        ("show [what:a|b*]", "show b A", [["b", "a"]]),
    ],
)
def test_a_line_gives_an_argument_for_each_bracket(pattern, line, wanted):
    got = arguments(pattern, line)
    assert (got, [*map(type, got)]) == (wanted, [*map(type, wanted)])


@pytest.mark.parametrize(
    ("pattern", "line", "why"),
    [
        (SPAWN, "spawn", "kind is missing"),
        (SPAWN, "spawn orc many", "count must be a whole number, not 'many'"),
        (SPAWN, "spawn orc 1.5", "count must be a whole number"),
        (SPAWN, f"spawn orc {2**63}", "count must be a whole number"),
        ("speed [factor=1.0]", "speed nan", "factor must be a number"),
        ("speed [factor=1.0]", "speed 1e999", "factor must be a number"),
        ("god [on=true]", "god 2", "on must be true or false"),
        ("god [on=true]", "god on now", "'now' is one word too many"),
        ("give [item] to [who]", "give axe Ann", "the next word must be to, not 'Ann'"),
        ("sky [kind:rain|sun]", "sky fog", "kind must be one of rain, sun, not 'fog'"),
    ],
)
def test_a_line_that_does_not_fit_says_why(pattern, line, why):
    with pytest.raises(Mismatch, match=why):
        arguments(pattern, line)


@pytest.mark.parametrize(
    ("pattern", "why"),
    [
        ("spawn [kind", r"brackets or spaces in '\[kind'"),
        ("spawn[kind]", "brackets or spaces"),
        ("spawn []", r"\[\] is not \[name\]"),
        ("[kind] spawn", "must begin with the command's name"),
        ("spawn [n=1] [kind]", "kind is required, so it cannot follow an optional word"),
        ("spawn [tags*] [n=1]", r"nothing may follow \[tags\*\]"),
        ("spawn [a] [a]", "it has a twice"),
        ("sky [kind:rain|]", "an empty choice"),
        ("sky [kind:rain=sun]", "kind must be one of rain"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_fault(pattern, why):
    with pytest.raises(Misuse, match=why):
        Pattern(pattern)


@given(st.text("ab1 []=*:|'\"", max_size=16), st.text("ab1 '\"", max_size=10))
def test_no_pattern_and_no_line_gets_past_the_refusals(pattern, line):
    commands = Instruments().console.commands
    try:
        commands.set(f"a {pattern}", callback(lambda *given: "ran"), "", None)
    except Misuse:
        assert not commands.all()
        return
    answer = commands.answer(f"a {line}")
    assert answer == "ran" or f"a {pattern}".strip() in answer
    assert all(each.startswith("a ") for each in commands.completed_lines(f"a {line}"))


@pytest.mark.parametrize("word", ["plain", "two words", "", "it's", '"quoted"', "'tis so"])
def test_a_completed_word_reads_back_as_itself(word):
    assert [each.text for each in words_of(quoted(word))] == [word]


def test_the_longest_name_that_fits_wins(commands):
    commands.add(SPAWN)
    commands.add("spawn boss [level=1]", lambda level: f"boss {level}")
    assert commands.run("spawn boss 3", None) == "boss 3"
    assert commands.run("spawn boss 3 red", None) == "('boss', 3, ['red'])"


def test_a_guest_cannot_take_a_line_that_names_a_command_of_the_hosts(commands):
    commands.add(SPAWN)
    for pattern in "spawn boss", "spawn", "spawn [a*]", "dance":
        commands.add(pattern, lambda *given: "the mod's", owner="mod")
    assert commands.answer("spawn boss") == "('boss', 1, [])"
    assert "kind is missing" in commands.answer("spawn")
    assert commands.answer("dance") == "the mod's"


def test_a_wrong_line_shows_the_nearest_patterns(commands):
    assert "has registered no pattern" in commands.answer("span orc")
    for pattern in SPAWN, "teleport [x=0.0] [y=0.0]", "net lag [ms=0]", "net drop", "quit":
        commands.add(pattern)
    assert commands.answer("span orc") == f"no command matches 'span orc'; the nearest:\n  {SPAWN}"
    assert commands.answer("net").splitlines()[1:] == ["  net lag [ms=0]", "  net drop"]
    assert len(commands.answer("zzz").splitlines()) == 4
    assert commands.answer("spawn").splitlines()[1:] == [f"  {SPAWN}: kind is missing"]
    assert "may have 4,000" in commands.answer("spawn " + "x" * 5000)


def test_the_default_handler_gets_lines_that_name_no_command(commands):
    commands.add(SPAWN)
    commands.set_default(callback(lambda line: line.startswith("=") and f"got {line}"))
    assert commands.answer("= 1 + 1") == "got = 1 + 1"
    assert SPAWN in commands.answer("spwan orc")
    assert "kind is missing" in commands.answer("spawn")
    commands.check("anything")
    with pytest.raises(Refused):
        commands.check("spawn")


def test_a_matcher_reads_its_own_owners_patterns_alone(commands):
    def matcher(pattern, line):
        return (found := re.fullmatch(pattern, line)) and found.groups()

    commands.add(SPAWN)
    commands.set_matcher(callback(matcher), owner="mod")
    commands.add(r"hp ([0-9]+)", lambda hp: f"hp is {hp}", owner="mod")
    assert commands.answer("hp 40") == "hp is 40"
    assert commands.answer("spawn orc") == "('orc', 1, [])"
    assert commands.completed_lines("h") == ["hp"]
    commands.set_matcher(callback(lambda pattern, line: True), owner="mod")
    assert "must give a list of arguments or nothing, not True" in commands.answer("hp 40")
    commands.drop("mod")
    assert [each.text for each in commands.all()] == [SPAWN]


def test_completion_offers_names_choices_and_what_the_program_supplies(commands):
    def kinds(parameter, prefix):
        return {"kind": ["orc", "ogre king", "bat"]}.get(parameter, ())

    commands.add(SPAWN, completer=kinds)
    commands.add("spawn boss [shielded=false]")
    commands.add("sky [kind:rain|sun]")
    lines = commands.completed_lines
    assert lines("s") == ["sky", "spawn"]
    assert lines("spawn b") == ["spawn boss", "spawn bat"]
    assert lines("spawn O") == ["spawn orc", 'spawn "ogre king"']
    assert lines('spawn "ogre k') == ['spawn "ogre king"']
    assert lines("spawn boss ") == ["spawn boss true", "spawn boss false"]
    assert lines("sky ") == ["sky rain", "sky sun"]
    assert lines("sky sun ") == lines("nothing ") == []
    assert commands.complete("spawn orc 2 red gr").patterns == [SPAWN]
    assert commands.complete("spawn orc two ").patterns == []


def test_a_handler_or_completer_that_fails_is_reported_once_with_its_line(kit, commands):
    def handler(divisor):
        return 1 / divisor

    commands.add("divide [by=0]", handler, completer=lambda *given: given[5])
    for _ in range(2):
        assert commands.answer("divide").startswith("the command failed: ZeroDivisionError")
        assert commands.completed_lines("divide ") == []
    assert commands.answer("divide 4") == "0.25"
    command, completer = kit.told
    assert command.endswith(f"(at {__file__}:{handler.__code__.co_firstlineno + 1})")
    assert completer.startswith("a completer failed: IndexError")


def test_an_answer_that_cannot_be_written_is_the_commands_failure(kit, commands):
    commands.add("huge [word]", lambda word: 10**5000, lambda *_: [10**5000])
    assert commands.answer("huge one").startswith("the command failed: ValueError")
    assert commands.completed_lines("huge ") == []
    assert "ValueError" in kit.told[0]


def test_only_main_runs_a_command(commands):
    ran, refusals = [], []
    commands.add("go", lambda: ran.append(True))

    def attempt():
        with pytest.raises(Misuse, match="only for the main thread") as refusal:
            commands.answer("go")
        refusals.append(refusal)

    (thread := threading.Thread(target=attempt)).start()
    thread.join()
    assert (ran, len(refusals)) == ([], 1)
