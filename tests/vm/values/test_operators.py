from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptdbg_vm.values import access
from scriptdbg_vm.values.conversion import can_cast, can_convert, cast, convert, is_instance
from scriptdbg_vm.values.equality import matches, to_key
from scriptdbg_vm.values.errors import ScriptError
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN, wrap
from scriptdbg_vm.values.operators import BINARY, UNARY, binary, binary_type, unary, unary_type
from scriptdbg_vm.values.types import BUILTIN_TYPES, INT, array_of, object_type, type_of
from tests.support.values import finish, samples

ints = st.integers(INT_MIN, INT_MAX)


@given(ints, ints.filter(bool))
def test_integer_division_truncates_and_agrees_with_its_remainder(a, b):
    quotient = binary("/", a, b)
    assert quotient == wrap(int(Fraction(a, b)))
    assert wrap(quotient * b + binary("%", a, b)) == a


@pytest.mark.parametrize("symbol", BINARY)
def test_a_binary_operator_gives_the_type_that_the_compiler_expects(symbol):
    typed = [(value, type_of(value)) for value in samples()]
    for (a, left), (b, right) in product(typed, repeat=2):
        expected = binary_type(symbol, left, right)
        if expected is not None:
            with suppress(ScriptError):
                assert is_instance(finish(binary(symbol, a, b)), expected), (a, b)


@pytest.mark.parametrize("symbol", UNARY)
def test_a_unary_operator_gives_the_type_that_the_compiler_expects(symbol):
    for value in samples():
        expected = unary_type(symbol, type_of(value))
        if expected is None:
            with pytest.raises(ScriptError, match="Invalid operand"):
                unary(symbol, value)
        else:
            assert is_instance(unary(symbol, value), expected)


def test_two_values_are_one_key_just_when_they_match():
    values = [(value, to_key(value)) for value in samples()]
    copies = [(value, to_key(value)) for value in samples()]
    for (a, key), (b, other) in product(values, values + copies):
        assert (key == other) == matches(a, b), (a, b)
        assert key != other or hash(key) == hash(other)


@pytest.mark.parametrize(("change", "foresee"), [(convert, can_convert), (cast, can_cast)])
def test_the_compiler_refuses_no_conversion_that_works(change, foresee):
    types = [*BUILTIN_TYPES.values(), array_of(INT), object_type("Thing")]
    for value, declared in product(samples(), types):
        with suppress(ScriptError):
            change(value, declared)
            assert foresee(type_of(value), declared), (value, declared)


def test_indexing_gives_the_type_that_the_compiler_expects():
    indices = [0, -1, 9, 1.5, float("nan"), INT_MIN, "x", "a", "h", "r8", "end", None, True]
    for base, index in product(samples(), indices):
        with suppress(ScriptError):
            value = access.get_index(base, index)
            if isinstance(index, str):
                assert is_instance(value, access.attribute_type(type_of(base), index))
            else:
                assert is_instance(value, access.index_type(type_of(base)))
            assert type(access.set_index(base, index, value)) is type(base)


def test_iteration_gives_the_type_that_the_compiler_expects():
    for value in samples():
        with suppress(ScriptError):
            for item, _ in zip(access.iterate(value), range(3), strict=False):
                assert is_instance(item, access.iteration_type(type_of(value)))
