"""Compiling is bounded: by limits, and below them by work in line with the source."""

import io
import json
import sys

import pytest

from scriptdbg_vm.compiler import allowance
from scriptdbg_vm.compiler.declarations import MAX_ANCESTORS
from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.project.tools import check
from scriptdbg_vm.syntax.source import MAX_SCRIPT_BYTES


def problems(folder, text, name="main.gd"):
    (path := folder / name).write_text(text)
    return [each.message for each in check(new_machine(path), path)]


def repeated(line, count):
    return "".join(line.format(n=n, next=n + 1) for n in range(count))


def test_the_size_of_a_file(tmp_path):
    assert problems(tmp_path, "#" * MAX_SCRIPT_BYTES) == []
    too_large = problems(tmp_path, "#" * (MAX_SCRIPT_BYTES + 1))
    assert too_large == ["A script's file can be at most 4 MB."]


def test_the_ancestors_of_a_class(tmp_path):
    def line_of(count):  # The first has RefCounted and Object.
        return "class C0: pass\n" + repeated("class C{next} extends C{n}: pass\n", count - 2)

    assert problems(tmp_path, line_of(MAX_ANCESTORS)) == []
    too_many = problems(tmp_path, line_of(MAX_ANCESTORS + 1))
    assert too_many == ["A class can have at most 100 ancestors."]


def test_the_size_of_constants(tmp_path):
    most = allowance.MAX_CONSTANT_SIZE
    assert problems(tmp_path, f"const A = 'a'.repeat({most})") == []
    [problem] = problems(tmp_path, f"const A = 'a'.repeat({most + 1})")
    assert problem.startswith("This script's constants come to more than 8,388,608")


def test_what_need_not_be_constant_is_computed_when_it_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(allowance, "MAX_CONSTANT_SIZE", 1000)
    (path := tmp_path / "main.gd").write_text(
        "func test():\n\tvar n = 'a'.repeat(2000).length() + 'bc'.length()\n"
        "\tconst SMALL = 'd' + 'e'\n\tprint(n, SMALL)\n"
    )
    Program(Options(path, call="test", stdout=(stdout := io.StringIO()))).run()
    assert stdout.getvalue() == "2002de\n"


SHAPES = {
    "members": lambda count: repeated("var v{n} = {n}\n", count),
    "an enum": lambda count: f"enum E {{{repeated('V{n} = {n},', count)}}}",
    "an enum with no name": lambda count: f"enum {{{repeated('V{n},', count)}}}",
    "parameters": lambda count: f"func f({repeated('p{n},', count)}): pass",
    "a graph's variables": lambda count: json.dumps(
        {"format": 1, "nodes": [], "variables": {f"v{n}": {"value": n} for n in range(count)}}
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.usefixtures("no_collection")
def test_four_times_the_source_is_four_times_the_work(shape, tmp_path):
    def lines_run(count):
        lines, name = 0, "main.graph.json" if "graph" in shape else "main.gd"

        def trace(frame, event, argument):
            nonlocal lines
            lines += 1
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            assert problems(tmp_path, SHAPES[shape](count), name) == []
        finally:
            sys.settrace(before)
        return lines

    problems(tmp_path, SHAPES[shape](1), "main.graph.json" if "graph" in shape else "main.gd")
    none, some, more = map(lines_run, (1, 101, 401))
    assert more - none < 4.2 * (some - none)
