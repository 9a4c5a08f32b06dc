"""Reading names and operands from bytecode, which differs in each version of Python."""

import sys
import threading
from time import monotonic

from scriptdbg.languages.python.feeds.locks import names, operands
from scriptdbg.languages.python.values.static import MISSING


def here():
    frame = sys._getframe(1)
    return frame.f_code, frame.f_lasti


class Probe:
    def get(self, *arguments, **options):
        frame = sys._getframe(1)
        call = operands.call_at(frame.f_code, frame.f_lasti)
        values = [operands.value_of(each, frame) for each in call.arguments]
        return names.used_as(frame.f_code, frame.f_lasti), values, call.keywords

    @property
    def computed(self):
        return 1


def entered():
    frame = sys._getframe(1)
    withs = operands.open_withs(frame.f_code, frame.f_lasti)
    return [operands.value_of(each.callee.owner, frame) for each in withs]


def test_a_lock_is_named_by_where_it_is_stored():
    class Account:
        def __init__(self):
            self.lock = here()

        shared = here()

    listed = [here()]
    alone = here()
    places = Account().lock, Account.shared, alone, listed[0]
    assert [names.stored_as(*each) for each in places] == [
        *("Account.lock", "Account.shared", "alone", None)
    ]


def test_the_operands_of_a_call_are_read_and_no_code_runs():
    probes, index, flag = {"a": [Probe()]}, 0, True
    probe = probes["a"][0]
    seen = probes["a"][index].get(flag, timeout=None)
    assert seen == ("probes['a'][index]", [True, None], ("timeout",))
    seen = probe.get(probe.computed, index + 1, len(probes))
    assert seen == ("probe", [MISSING] * 3, ())
    seen = (probe if flag else None).get(timeout=index or None)
    assert seen[0] in (None, "probe")


def test_the_open_with_statements_are_found():
    locks = [threading.Lock() for _ in range(3)]
    with locks[0]:
        with locks[1]:
            pass
        try:
            with locks[2]:
                inner = entered()
                raise KeyError
        except KeyError:
            outer = entered()
    assert (inner, outer, entered()) == ([locks[2], locks[0]], [locks[0]], [])


def test_a_class_names_its_only_instance_and_a_path_tells_several_apart():
    class Bank:
        def __init__(self):
            self.lock = threading.Lock()

        def __getattribute__(self, name):
            raise AssertionError("the program's code ran")

    class Till:
        __slots__ = ("lock",)

    bank = Bank()
    tills = [Till(), Till()]
    tills[1].lock = threading.Lock()
    found = names.of(object.__getattribute__(bank, "lock"), monotonic())
    assert found.name == "Bank.lock"
    assert names.of(tills[1].lock, monotonic()).name == "tills[1].lock"


def test_objects_that_are_made_on_one_line_keep_their_own_names():
    class Shelf:
        def __init__(self, stock=()):
            self.lock = threading.Lock()

    a, b = Shelf({"tea": 1}), Shelf([1, 2, 3])
    c, d, e, f = Shelf(), Shelf({a, b}), Shelf((a, b)), Shelf()
    shelves = [a, b, c, d, e, f]
    found = [names.of(each.lock, monotonic()).name for each in shelves]
    assert found == [f"{name}.lock" for name in "abcdef"]
    w, x, y, z = here(), here(), here(), here()
    assert [names.stored_as(*each) for each in (w, x, y, z)] == list("wxyz")
