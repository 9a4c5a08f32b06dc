"""The typed and fused instructions must agree with the general operators."""

import io
import itertools

import pytest

from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.values.errors import ScriptError
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN
from scriptdbg_vm.values.operators import binary

SAMPLES = {
    "int": [0, 1, -1, 7, -2, INT_MAX, INT_MIN, 1 << 32],
    "float": [0.0, -0.0, 2.5, -7.0, 1e308, float("inf"), float("nan")],
    "String": ["", "a", "b"],
}


def expected(symbol, a, b):
    try:
        return binary(symbol, a, b)
    except ScriptError:
        return None


@pytest.mark.parametrize("symbol", ["+", "-", "*", "/", "%", "<", "<=", ">", ">=", "==", "!="])
def test_instructions_agree_with_the_operator_tables(symbol, tmp_path):
    pairs = [*itertools.product(["int", "float"], repeat=2), ("String", "String")]
    is_test = symbol[0] in "<>=!"
    body = f"true if a {symbol} b else false" if is_test else f"a {symbol} b"
    for left, right in pairs:
        if left == "String" and symbol == "%":
            continue
        is_valid = expected(symbol, SAMPLES[left][2], SAMPLES[right][2]) is not None
        for typed in {False, is_valid}:
            path = tmp_path / "a.gd"
            parameters = f"a: {left}, b: {right}" if typed else "a, b"
            path.write_text(f"static func f({parameters}): return {body}")
            machine = Machine(path, stderr=io.StringIO())
            function = machine.loader.compile(path).main_class.method("f")
            for a, b in itertools.product(SAMPLES[left], SAMPLES[right]):
                got = machine.main.call(function, (a, b))
                assert repr(got) == repr(expected(symbol, a, b)), (a, b, typed)
