"""What must hold for every built-in, whatever it is given."""

import random
import sys
import threading
from contextlib import suppress

import pytest

from scriptdbg_vm.library.catalog import CONSTRUCTORS, FUNCTIONS, METHODS, find_constructor
from scriptdbg_vm.values.access import get_index, iterate, set_index
from scriptdbg_vm.values.conversion import is_instance
from scriptdbg_vm.values.errors import LoggedError, ScriptError
from scriptdbg_vm.values.geometry import Vector2
from scriptdbg_vm.values.inspection import children, preview
from scriptdbg_vm.values.numbers import wrap
from scriptdbg_vm.values.objects import NULL_OBJECT
from scriptdbg_vm.values.operators import binary
from scriptdbg_vm.values.text import to_text
from scriptdbg_vm.values.types import FLOAT, INT, STRING, VARIANT
from tests.support.values import Function, array, dictionary, invoke, method, samples

TABLES = {
    None: [*FUNCTIONS.values(), *CONSTRUCTORS.values()],
    **{cls: list(table.values()) for cls, table in METHODS.items()},
}


def fitting(values, declared):
    if declared.name == "Callable":
        return [value for value in values if type(value) is Function]
    return [value for value in values if declared.cls in (None, type(value))]


@pytest.mark.parametrize("cls", TABLES, ids=lambda cls: cls.__name__ if cls else "global")
def test_a_builtin_gives_its_declared_type_or_an_error_for_scripts(cls):
    chance = random.Random(1)
    arguments = samples()
    for builtin in TABLES[cls]:
        receivers = [value for value in samples() if type(value) is cls]
        choices = [fitting(arguments, parameter.type) for parameter in builtin.parameters]
        for _ in range(40):
            args = [chance.choice(each) for each in choices]
            args += chance.sample(arguments, chance.randrange(3) * builtin.variadic)
            receiver = [chance.choice(receivers)] if cls else []
            try:
                result = invoke(builtin, args, receiver)
            except LoggedError as error:
                result = error.default
            except ScriptError:
                continue
            assert result is NULL_OBJECT or is_instance(result, builtin.returns), (builtin, args)
            assert type(result) is not int or result == wrap(result), (builtin, args)


def test_signatures_name_only_known_types():
    builtins = [builtin for table in TABLES.values() for builtin in table]
    types = [each.returns for each in builtins] + [p.type for b in builtins for p in b.parameters]
    assert {each.object_class for each in types} == {None, "Object"}


def test_a_constructor_is_found_only_for_exact_static_types():
    assert find_constructor(Vector2, [INT, FLOAT]).function(1, 0.5) == Vector2(1.0, 0.5)
    assert find_constructor(Vector2, [INT, VARIANT]) is None
    assert find_constructor(Vector2, [STRING]) is None


@pytest.fixture
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("frequent_switches")
@pytest.mark.parametrize("shared", [array(), dictionary()], ids=["Array", "Dictionary"])
def test_threads_that_race_on_a_container_get_script_errors_at_worst(shared):
    values = [0, 1, 5, 30, -1, 2.5, "a", True, array(3, 1.5), Function(lambda *args: True)]
    values += [dictionary(*[(n / 2, n) for n in range(9)])]
    builtins = [b for name, b in METHODS[type(shared)].items() if name != "make_read_only"]
    failures = []

    def act(chance):
        builtin = chance.choice(builtins)
        invoke(
            builtin, [chance.choice(fitting(values, p.type)) for p in builtin.parameters], [shared]
        )
        set_index(shared, chance.choice([0, 3, 1.5]), chance.choice(values))
        get_index(shared, 0)
        binary("==", shared, method(shared, "duplicate"))
        return list(iterate(shared)), to_text(shared), preview(shared), children(shared, 1, 5)

    def race(seed):
        chance = random.Random(seed)
        try:
            for _ in range(500):
                with suppress(ScriptError, LoggedError):
                    act(chance)
        except Exception as error:
            failures.append(error)

    threads = [threading.Thread(target=race, args=(seed,)) for seed in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert failures == []
