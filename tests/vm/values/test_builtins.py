import pytest

from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.errors import ScriptError
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.objects import NULL_OBJECT
from scriptdbg_vm.values.types import FLOAT, INT, VARIANT, array_of, object_type
from tests.support.values import Thing


def test_arguments_are_converted_and_defaults_added():
    builtin = Builtin('f(a: int, b: float = 1, c: StringName = "x, y") -> void', print)
    prepared = builtin.prepare([2.9])
    assert prepared == [2, 1.0, "x, y"]
    assert [type(value) for value in prepared] == [int, float, StringName]


def test_a_container_default_is_fresh_for_each_call():
    builtin = Builtin("f(items: Array[int] = []) -> Array[int]", print)
    [first], [second] = builtin.prepare([]), builtin.prepare([])
    assert first is not second
    assert first.element == INT
    assert builtin.returns == array_of(INT)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], r"Expected 1 argument\(s\), got 0"),
        ([1, None, 3], r"Expected 2 argument\(s\), got 3"),
        (["1"], "Cannot convert argument 1 from String to int"),
        ([1, Thing()], "Cannot convert argument 2 from Thing to Node"),
        ([1, Thing(freed=True)], "from previously freed to Node"),
    ],
)
def test_a_bad_call_names_its_fault(args, message):
    with pytest.raises(ScriptError, match=message):
        Builtin("f(a: int, b: Node = null) -> void", print).prepare(args)


def test_only_exact_static_types_may_skip_preparation():
    builtin = Builtin("f(a: float, b = 0, ...) -> void", print)
    assert builtin.is_exact([FLOAT, VARIANT, INT])
    assert not builtin.is_exact([INT, VARIANT])
    assert not builtin.is_exact([FLOAT])
    assert not Builtin("f(a: Node) -> void", print).is_exact([object_type("Node")])


def test_the_typed_null_stays_on_the_script_side():
    builtin = Builtin("f(node: Node) -> Node", lambda node: node)
    assert builtin.prepare([NULL_OBJECT]) == [None]
    assert builtin.function(None) is NULL_OBJECT
