from scriptdbg_vm.values.containers import Array
from scriptdbg_vm.values.geometry import Vector2
from scriptdbg_vm.values.inspection import children, preview, size_of
from tests.support.values import Thing, array, dictionary, samples


def test_children_are_a_page_of_an_array():
    numbers = Array(list(range(1000)))
    assert size_of(numbers) == 1000
    assert children(numbers, 998, 50) == [(998, 998), (999, 999)]
    assert children(numbers, 2**70, 2**70) == []


def test_children_of_a_dictionary_carry_its_real_keys():
    table = dictionary(("a", 1), (2.5, 2), (True, 3))
    assert size_of(table) == 3
    assert children(table, 1, 2) == [(2.5, 2), (True, 3)]


def test_a_vector_has_components_and_a_scalar_nothing():
    assert children(Vector2(1, 2), 0, 9) == [("x", 1.0), ("y", 2.0)]
    assert size_of("text") is None
    assert children("text", 0, 9) == []


def test_a_preview_reads_no_more_than_it_shows():
    unprintable = object()
    assert preview(array(*range(10), unprintable), 12) == "[0, 1, 2, 3,…"
    assert preview("x" * 1000, 4) == '"xxx…'
    assert preview("xx", 4) == '"xx"'


def test_a_preview_runs_no_script():
    assert preview(array(Thing(to_string=lambda: 1 / 0))) == "[<Thing#1>]"


def test_every_value_has_a_bounded_preview():
    assert all(0 < len(preview(value, 20)) <= 21 for value in samples())
