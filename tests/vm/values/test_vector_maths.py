"""The spelt-out operations must round where the plain ones do, or old tapes would not replay."""

import math
import random
from functools import reduce

import pytest

from scriptdbg_vm.values import vector_maths
from scriptdbg_vm.values.geometry import Vector2, Vector3
from scriptdbg_vm.values.numbers import divide_floats, float32

EDGES = [0.0, -0.0, 1, 0.1, 1e-45, 1e-30, 1.5e19, 3e38, -3e38, 1e300, 2**62 + 1, math.inf, math.nan]


def each(combine, a, b):
    return type(a)(*map(combine, a, b))


def dot(a, b):
    return reduce(lambda x, y: float32(x + y), each(float.__mul__, a, b))


def length(a):
    return float32(math.sqrt(dot(a, a)))


def divide(a, number):
    return each(divide_floats, a, [float32(number)] * 3)


@pytest.mark.parametrize(("cls", "size"), [(Vector2, 2), (Vector3, 3)])
def test_each_gives_what_its_plain_form_does(cls, size):
    chance = random.Random(size)

    def number():
        return chance.choice(EDGES) if chance.random() < 0.3 else chance.uniform(-99, 99)

    for _ in range(1500):
        parts = [number() for _ in range(size)]
        a, b, n = cls(*parts), cls(*(number() for _ in parts)), number()
        for name, arguments, expected in (
            ("new", parts, a),
            ("add", (a, b), each(float.__add__, a, b)),
            ("subtract", (a, b), each(float.__sub__, a, b)),
            ("scale", (a, n), each(float.__mul__, a, [float32(n)] * 3)),
            ("divide", (a, n), divide(a, n)),
            ("dot", (a, b), dot(a, b)),
            ("length", (a,), length(a)),
            ("distance", (a, b), length(each(float.__sub__, a, b))),
            ("normalized", (a,), divide(a, length(a)) if length(a) else a),
        ):
            found = getattr(vector_maths, f"{name}{size}")(*arguments)
            assert repr(found) == repr(expected), (name, arguments)
