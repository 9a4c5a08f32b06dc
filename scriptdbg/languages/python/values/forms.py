"""How the built-in and common library types are written, without their own unbounded `repr`.

A form gives pieces: text, and values to be written in their turn. It is read only as far as there
is room. If it raises, as for a half-built object, the plain form is used.
"""

from __future__ import annotations

import math
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from scriptdbg.languages.python.values import attributes, static
from scriptdbg.languages.python.values.items import items_of, of_dict

MAX_ITEMS = 100
"""More than fit in any preview."""
MAX_CHARACTERS = 4000
"""More of a string than any text shows."""
MAX_EXACT_BITS = 2000
"""Python may refuse to print an integer of over 640 digits."""


class Inner(NamedTuple):
    value: object


Pieces = Iterator[str | Inner]
Form = Callable[[Any], Pieces]

FORMS: dict[str, Form] = {}
"""By the full name of a class. Subclasses share the form until one has a `__repr__` of its own."""


def form(*class_names: str) -> Callable[[Form], Form]:
    def register(function: Form) -> Form:
        FORMS.update(dict.fromkeys(class_names, function))
        return function

    return register


def find(cls: type) -> Form | None:
    """None if the class has a `__repr__` that we do not know."""
    for base in static.lineage(cls):
        if known := FORMS.get(static.full_name(base)):
            return known
        if (method := static.class_dict(base).get("__repr__")) is not None:
            return _generated_form(method)
    return None


def _generated_form(method: object) -> Form | None:
    """For the `__repr__` that the standard library writes into a program's class."""
    if type(method) is not FunctionType:
        return None
    wrapped = method.__dict__.get("__wrapped__")
    if type(wrapped) is FunctionType and "__create_fn__" in wrapped.__code__.co_qualname:
        return _dataclass
    return {
        "namedtuple.<locals>.__repr__": _named_tuple,
        "Enum.__repr__": _enum,
        "Flag.__repr__": _enum,
    }.get(method.__code__.co_qualname)


def fallback(cls: type) -> Form:
    """The form of the nearest base that has one."""
    names = map(static.full_name, static.lineage(cls))
    return next((FORMS[name] for name in names if name in FORMS), plain)


def type_name(value: object) -> str:
    return static.name(type(value))


def listing(values: Iterable[object]) -> Pieces:
    for index, value in enumerate(values):
        yield ", " if index else ""
        yield Inner(value)


def keywords(pairs: Iterable[tuple[object, object]]) -> Pieces:
    for index, (name, value) in enumerate(pairs):
        yield ", " if index else ""
        yield name if type(name) is str else Inner(name)
        yield "="
        yield Inner(value)


def first_items(value: object) -> list[Any]:
    items = items_of(value)
    if items is None:
        raise TypeError("it is no container that we know")
    return items.page(0, MAX_ITEMS)


def field_names(value: object) -> tuple[str, ...]:
    """Those of a named tuple, or of a struct such as `os.stat_result`."""
    if not issubclass(type(value), tuple):
        return ()
    names = static.inherited(type(value), "_fields")
    if names is static.MISSING and static.inherited(type(value), "n_fields") is not static.MISSING:
        names = static.inherited(type(value), "__match_args__")
    is_sound = type(names) is tuple and all(type(name) is str for name in names)
    return names if is_sound and len(names) == tuple.__len__(value) else ()  # type: ignore[arg-type]


@form("object")
def plain(value: object) -> Pieces:
    stored = attributes.stored_attributes(value, is_container=False)
    state: list[tuple[object, object]] = [
        *((each.name, each.value) for each in stored),
        *of_dict(attributes.own_dict(value)).page(0, MAX_ITEMS),
    ]
    yield f"<{type_name(value)} "
    yield from keywords(state) if state else [f"at {id(value):#x}"]
    yield ">"


def _as_base_shows(base: Any) -> None:
    FORMS[static.full_name(base)] = lambda value: iter([base.__repr__(value)])


for _base in (type(None), type(...), type(NotImplemented), bool, float, complex, type(len)):
    _as_base_shows(_base)


@form("int")
def _int(value: int) -> Pieces:
    bits = int.bit_length(value)
    if bits <= MAX_EXACT_BITS:
        yield int.__repr__(value)
        return
    top = int.__rshift__(value, bits - 64)
    exponent, fraction = divmod(math.log10(abs(top)) + (bits - 64) * math.log10(2), 1)
    digits, _, carry = f"{math.copysign(10**fraction, top):.4e}".partition("e")
    yield f"<int of {bits} bits, about {digits}e+{int(exponent) + int(carry)}>"


@form("str", "bytes", "bytearray")
def _string(value: Any) -> Pieces:
    base: Any = next(each for each in (str, bytes, bytearray) if issubclass(type(value), each))
    yield repr(base.__getitem__(value, slice(MAX_CHARACTERS)))


def _bracketed(value: object, exact: type, opening: str, inside: Pieces, closing: str) -> Pieces:
    is_named = type(value) is not exact
    yield f"{type_name(value)}({opening}" if is_named else opening
    yield from inside
    yield f"{closing})" if is_named else closing


@form("list", "collections.deque", "array.array", "dict_keys", "dict_values", "dict_items")
def _list(value: object) -> Pieces:
    return _bracketed(value, list, "[", listing(first_items(value)), "]")


@form("tuple")
def _tuple(value: object) -> Pieces:
    items = first_items(value)
    return _bracketed(value, tuple, "(", listing(items), ",)" if len(items) == 1 else ")")


@form("set", "frozenset")
def _set(value: object) -> Pieces:
    if items := first_items(value):
        return _bracketed(value, set, "{", listing(items), "}")
    return iter([f"{type_name(value)}()"])


@form(
    "dict",
    "mappingproxy",
    "collections.OrderedDict",
    "collections.defaultdict",
    "collections.Counter",
)
def _dict(value: object) -> Pieces:
    def entries() -> Pieces:
        for index, (key, item) in enumerate(first_items(value)):
            yield from (", " if index else "", Inner(key), ": ", Inner(item))

    return _bracketed(value, dict, "{", entries(), "}")


def _called(value: object, inside: Iterable[str | Inner]) -> Pieces:
    yield f"{type_name(value)}("
    yield from inside
    yield ")"


@form("collections.UserDict", "collections.UserList", "collections.UserString")
@form("_weakrefset.WeakSet", "weakref.WeakKeyDictionary", "weakref.WeakValueDictionary")
def _wrapper(value: object) -> Pieces:
    return _called(value, [Inner(static.attribute(value, "data"))])


@form("collections.ChainMap")
def _chain_map(value: object) -> Pieces:
    return _called(value, listing(first_items(static.attribute(value, "maps"))))


@form("types.SimpleNamespace")
def _namespace(value: object) -> Pieces:
    return _called(value, keywords(first_items(static.instance_dict(value))))


@form("range", "slice")
def _range(value: Any) -> Pieces:
    has_plain_step = type(value) is range and value.step == 1
    bounds = (value.start, value.stop) if has_plain_step else (value.start, value.stop, value.step)
    return _called(value, listing(bounds))


@form("functools.partial")
def _partial(value: object) -> Pieces:
    function, positional, named = (
        static.attribute(value, name) for name in ("func", "args", "keywords")
    )
    pairs = first_items(named)
    arguments = listing([function, *first_items(positional)])
    return _called(value, [*arguments, ", " if pairs else "", *keywords(pairs)])


def _named_tuple(value: object) -> Pieces:
    return _called(value, keywords(zip(field_names(value), first_items(value), strict=False)))


def _dataclass(value: object) -> Pieces:
    fields = first_items(static.inherited(type(value), "__dataclass_fields__"))
    shown = (
        (name, held)
        for name, field in fields
        if (held := static.attribute(value, name, field)) is not field
        and static.attribute(field, "repr") is True
        and static.attribute(static.attribute(field, "_field_type"), "name") == "_FIELD"
    )
    return _called(value, keywords(shown))


@form("enum.Enum", "enum.Flag")
def _enum(value: object) -> Pieces:
    name = static.attribute(value, "_name_")
    yield f"<{type_name(value)}.{name}: " if type(name) is str else f"<{type_name(value)}: "
    yield from (Inner(static.attribute(value, "_value_")), ">")


@form("BaseException")
def _exception(value: object) -> Pieces:
    return _called(value, listing(first_items(static.attribute_of(BaseException, value, "args"))))


@form("type")
def class_(value: type) -> Pieces:
    yield f"<class '{static.full_name(value)}'>"


@form("module")
def _module(value: object) -> Pieces:
    names = static.instance_dict(value)
    yield from ("<module ", Inner(dict.get(names, "__name__")))
    if (path := dict.get(names, "__file__")) is not None:
        yield from (" from ", Inner(path))
    yield ">"


def _place(code: CodeType, line: int | None) -> str:
    return f"{os.path.basename(str.__str__(code.co_filename))}:{line}"


@form("function")
def _function(value: FunctionType) -> Pieces:
    code = value.__code__
    yield from ("<function ", value.__qualname__, f" at {_place(code, code.co_firstlineno)}>")


@form("method")
def _method(value: Any) -> Pieces:
    function = value.__func__
    yield "<bound method "
    yield function.__qualname__ if type(function) is FunctionType else Inner(function)
    yield from (" of ", Inner(value.__self__), ">")


@form("generator", "coroutine", "async_generator")
def _resumable(value: Any) -> Pieces:
    prefix = attributes.RESUMABLE[id(type(value))]
    yield from (f"<{type_name(value)} ", value.__qualname__)
    if getattr(value, f"{prefix}_running"):
        yield ", running>"
    elif (frame := getattr(value, f"{prefix}_frame")) is None:
        yield ", finished>"
    else:
        yield f", suspended at {_place(frame.f_code, frame.f_lineno)}>"


@form("frame")
def _frame(value: Any) -> Pieces:
    yield from ("<frame ", value.f_code.co_qualname, f" at {_place(value.f_code, value.f_lineno)}>")


@form("traceback")
def _traceback(value: Any) -> Pieces:
    yield f"<traceback at {_place(value.tb_frame.f_code, value.tb_lineno)}>"


@form("weakref.ReferenceType")
def _weak_reference(value: Any) -> Pieces:
    target = weakref.ref.__call__(value)
    return iter(["<weakref, dead>"] if target is None else ["<weakref to ", Inner(target), ">"])


@form(static.full_name(attributes.NotRun))
def _not_run(value: attributes.NotRun) -> Pieces:
    yield "<not run>"
