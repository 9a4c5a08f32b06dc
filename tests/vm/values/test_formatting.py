"""Templates that are handed to Python's own `%` must come out as they otherwise would."""

import itertools
import math

import pytest

from scriptdbg_vm.values import formatting
from scriptdbg_vm.values.containers import Array
from scriptdbg_vm.values.errors import ScriptError
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN

FLAGS = ["", "-", "+", "0", "-0", "+0", "-+"]
VALUES = [0, -5, 255, INT_MAX, INT_MIN, -0.0, 2.55, 1e20, math.inf, math.nan, "", "text", True]


def filled(template, arguments):
    try:
        return formatting.percent(template, Array(arguments))
    except ScriptError as error:
        return error.text


@pytest.mark.parametrize("kind", "sdoxXfc")
def test_both_ways_agree(kind, monkeypatch):
    shapes = itertools.product(FLAGS, ["", "1", "7", "*"], ["", ".", ".2", ".40"])
    templates = [f"%% %{''.join(shape)}{kind}!" for shape in shapes]
    cases = list(itertools.product(templates, [[], [1, 2], *([value] for value in VALUES)]))
    quick = [filled(*case) for case in cases]
    monkeypatch.setattr(formatting, "_as_python", lambda *_: None)
    assert quick == [filled(*case) for case in cases]
