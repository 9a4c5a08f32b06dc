"""Calling built-ins with no interpreter, and sample values of every type."""

import math
from types import GeneratorType

from scriptdbg_vm.library.catalog import FUNCTIONS, METHODS
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import Array, make_read_only
from scriptdbg_vm.values.conversion import convert, new_array, new_dictionary
from scriptdbg_vm.values.geometry import Rect2, Rect2i, Vector2, Vector2i, Vector3, Vector3i
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN
from scriptdbg_vm.values.objects import NULL_OBJECT, NULL_SIGNAL, Callable, Object
from scriptdbg_vm.values.random import Pcg32
from scriptdbg_vm.values.types import INT, PACKED_ARRAYS, STRING


class Function(Callable):
    """A Callable over a Python function."""

    def __init__(self, function):
        self.function = function

    def is_null(self):
        return False


class Thing(Object):
    def __init__(self, freed=False, to_string=None):
        self.freed = freed
        self._to_string = to_string

    def is_a(self, object_class):
        return object_class in ("Object", "Thing")

    def type_name(self):
        return "Thing"

    def describe(self):
        return "<Thing#1>"

    def to_string_method(self):
        return self._to_string and Function(self._to_string)


class Caller:
    def __init__(self):
        self.random = Pcg32(1)
        self.lines = []

    def entropy(self):
        return 2**64 - 1

    def print(self, text):
        self.lines.append(text)

    def log(self, kind, text):
        self.lines.append(f"{kind}: {text}")


def finish(result):
    """Run a built-in's calls back into "script", if it made any."""
    if type(result) is not GeneratorType:
        return result
    try:
        call = next(result)
        while True:
            call = result.send(call.callable.function(*call.args))
    except StopIteration as stop:
        return stop.value


def invoke(builtin, args, receiver=(), caller=None):
    context = [caller or Caller()] if builtin.needs_context else []
    receiver = () if builtin.static else receiver
    result = builtin.function(*context, *receiver, *builtin.prepare(list(args)))
    return finish(result) if builtin.calls_back else result


def call(name, *args, caller=None):
    return invoke(FUNCTIONS[name], args, caller=caller)


def method(receiver, name, *args, caller=None):
    return invoke(METHODS[type(receiver)][name], args, (receiver,), caller)


def array(*items):
    return Array(list(items))


def dictionary(*pairs):
    return new_dictionary(pairs)


def samples():
    """Make ordinary and awkward values of each type."""
    looped, looped_table, locked = array(1), dictionary((1.0, 2)), array(1, 2)
    looped.items += [looped, looped]
    looped_table.entries["self"] = looped_table
    make_read_only(locked)
    odd = [0.0, -1.5, 1e30, 1e308, math.inf, -math.inf, math.nan]
    return [
        *(None, True, False, 0, 1, -1, 3, INT_MAX, INT_MIN, *odd),
        *("", "a,b", "ß é", "%d %*.*f %c", "{0}", "res://a/../b.c", "9" * 5000),
        *(StringName("a"), NodePath("/a/b:c"), NodePath()),
        *(Vector2(x, 1) for x in odd),
        *(Vector3(x, x, 1) for x in odd),
        *(Color(x, 2, -x, x) for x in odd),
        *(Rect2((x, 0), (1, x)) for x in odd),
        *(Vector2(), Vector3(), Vector2i(), Vector3i(), Rect2i(), Rect2i((1, 2), (2**31 - 1, -4))),
        *(Vector2i(-(2**31), 7), Vector3i(1, -2, 2**31 - 1)),
        *(array(), array(2, "a", None, 1.5, array(1, 2)), new_array([3, 1], INT), looped, locked),
        *(dictionary(), new_dictionary([("a", 1)], STRING, INT), looped_table),
        *(convert(array(*items), packed) for packed in PACKED_ARRAYS for items in ((), (300, "x"))),
        *(Thing(), Thing(freed=True), Thing(to_string=lambda: "it"), NULL_OBJECT, NULL_SIGNAL),
        *(Function(lambda *args: True), Function(lambda *args: None)),
    ]
