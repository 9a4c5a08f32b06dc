"""Which lines a debugger stops on. Each case is a script and its whole trail of lines."""

import pytest

from tests.support.gdscript import run_source
from tests.support.stepping import Watcher

TRAILS = {
    "statements with no code": (
        "func test():\n\tpass\n\tvar a\n\tconst B = 1\n\t1\n\tpass",
        [2, 3, 4, 5, 6],
    ),
    "one line, one stop": ("func test():\n\tvar a = 1; a += 1; pass\n\tif a: a = 3", [2, 3]),
    "a function on one line": (
        "func one(): return 1\nfunc test():\n\tone()\n\tone()",
        [3, 1, 4, 1],
    ),
    "each elif is tested": (
        "func test():\n\tvar a = 2\n\tif a == 0:\n\t\tpass\n\telif a == 1:\n\t\tpass\n"
        "\telse:\n\t\tpass\n\tpass",
        [2, 3, 5, 8, 9],
    ),
    "a branch not taken": ("func test():\n\tif false:\n\t\tpass\n\tpass", [2, 4]),
    "for": ("func test():\n\tfor i in 2:\n\t\tpass\n\tpass", [2, 3, 2, 3, 2, 4]),
    "for over nothing": ("func test():\n\tfor i in []:\n\t\tpass", [2]),
    "for on one line": ("func test():\n\tfor i in range(2): pass", [2, 2, 2]),
    "while": ("func test():\n\tvar i = 0\n\twhile i < 2:\n\t\ti += 1", [2, 3, 4, 3, 4, 3]),
    "while comes first": ("func test(i = 0):\n\twhile i < 1:\n\t\ti += 1", [2, 3, 2]),
    "while on one line": ("func test():\n\tvar i = 0\n\twhile i < 2: i += 1", [2, 3, 3, 3]),
    "break and continue": (
        "func test():\n\tfor i in 5:\n\t\tif i == 0:\n\t\t\tcontinue\n\t\tbreak\n\tpass",
        [2, 3, 4, 2, 3, 5, 6],
    ),
    "while true": ("func test():\n\tpass\n\twhile true:\n\t\tbreak", [2, 3, 4]),
    "match": (
        "func test():\n\tmatch 2:\n\t\t1:\n\t\t\tpass\n\t\t_:\n\t\t\tpass\n\tpass",
        [2, 3, 5, 6, 7],
    ),
    "initialisers": (
        "static var s = 1\nvar a = 1\nvar b\nvar c := []\nfunc test():\n\tpass",
        [1, 2, 4, 6],
    ),
    "a lambda has its own": ("func test():\n\t[1, 2].map(func(x): return x)", [2, 2, 2]),
    "several lines, one stop": ("func test():\n\tstr(1,\n\t\t2) + \\\n\t\tstr(3)\n\tpass", [2, 5]),
    "an object as an iterator": (
        "func _iter_init(s): return true\nfunc _iter_next(s): return false\n"
        "func _iter_get(s): return 1\nfunc test():\n\tfor i in self:\n\t\tpass\n\tpass",
        [5, 1, 3, 6, 5, 2, 7],
    ),
}


def stops(source, **options):
    trail = []

    def on_stop(context, at_breakpoint):
        trail.append((context.frames[-1].line, at_breakpoint))
        return options.get("trapped", False)

    assert run_source(source, hooks=Watcher(on_stop, **options)).diagnostics == []
    return trail


@pytest.mark.parametrize(("source", "lines"), TRAILS.values(), ids=TRAILS)
def test_a_trap_and_a_patch_each_stop_once_a_statement(source, lines):
    assert stops(source, trapped=True) == [(line, False) for line in lines]
    assert stops(source, patched=range(99)) == [(line, True) for line in lines]
    assert stops(source, trapped=True, patched=range(99)) == [(line, True) for line in lines]
    assert stops(source) == []


def test_patches_are_counted():
    hits = []

    def on_stop(context, at_breakpoint):
        frame = context.frames[-1]
        hits.append(frame.variables()[0].value)
        if len(hits) == 1:
            frame.code.patch(frame.pc)
        frame.code.unpatch(frame.pc)

    run_source("func test():\n\tfor i in 9:\n\t\tpass", hooks=Watcher(on_stop, patched=[3]))
    assert hits == [0, 1]


def test_patching_the_statement_that_is_stopped_does_not_stop_it_twice():
    trail = []

    def on_stop(context, at_breakpoint):
        trail.append(at_breakpoint)
        context.frames[-1].code.patch(context.frames[-1].pc)

    run_source("func test():\n\tpass", hooks=Watcher(on_stop, trapped=True))
    assert trail == [False]


def test_the_entry_safepoint_is_passed_once_a_call():
    passes = []

    def on_stop(context, at_breakpoint):
        frame = context.frames[-1]
        passes.append(frame.pc == frame.code.entry_safepoint)
        return True

    source = "func test(i = 0):\n\twhile i < 3: i += 1"
    run_source(source, hooks=Watcher(on_stop, trapped=True))
    assert passes == [True, False, False, False]
