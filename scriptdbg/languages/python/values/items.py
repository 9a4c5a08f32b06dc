"""The items of containers, a page at a time, through the methods of their built-in bases.

Running threads may be changing a container. A page is then one that it had at some moment, or is
short, but reading it does not fail.
"""

from __future__ import annotations

import gc
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple

from scriptdbg.languages.python.values import static

MAX_REORDERED = 10_000
"""Finding an `OrderedDict`'s own order takes a pass over all of it."""

_KEYS, _VALUES, _PAIRS = map(type, (vars().keys(), vars().values(), vars().items()))


class Items(NamedTuple):
    size: int
    page: Callable[[int, int], list[Any]]
    """From a start to a stop."""
    is_keyed: bool = False
    """The items are pairs of a key and a value."""


def items_of(value: Any) -> Items | None:
    cls = type(value)
    if issubclass(cls, OrderedDict) and dict.__len__(value) <= MAX_REORDERED:
        return _listed(_in_own_order(value), is_keyed=True)
    if issubclass(cls, dict):
        return of_dict(value)
    if issubclass(cls, list):
        return _sliced(list, value)
    if issubclass(cls, tuple):
        return _sliced(tuple, value)
    if issubclass(cls, deque):
        return _of_deque(value)
    if issubclass(cls, set | frozenset):
        return _of_set(set if issubclass(cls, set) else frozenset, value)
    if cls is MappingProxyType:
        return items_of(gc.get_referents(value)[0])
    if issubclass(cls, _KEYS | _VALUES | _PAIRS):
        return _of_view(value)
    for base in static.lineage(cls):
        match static.full_name(base):
            case "array.array" if static.is_builtin(base):
                return _sliced(base, value)
            case "numpy.ndarray" if static.is_builtin(base):
                return _of_ndarray(base, value)
    return None


def of_dict(value: dict[Any, Any]) -> Items:
    """In the order of insertion."""
    pairs = dict.items(value)

    def page(start: int, stop: int) -> list[Any]:
        try:
            return _from_nearer_end(iter(pairs), reversed(pairs), len(pairs), start, stop)
        except RuntimeError:  # It changed. Listing all of it is one step, even with no GIL.
            return list(pairs)[start:stop]

    return Items(len(pairs), page, is_keyed=True)


def _from_nearer_end(
    forward: Iterable[Any], backward: Iterable[Any], size: int, start: int, stop: int
) -> list[Any]:
    start, stop = min(start, size), min(stop, size)
    if start <= size - stop:
        return list(islice(forward, start, stop))
    return list(islice(backward, size - stop, size - start))[::-1]


def _listed(items: list[Any], *, is_keyed: bool) -> Items:
    return Items(len(items), lambda start, stop: items[start:stop], is_keyed)


def _sliced(base: Any, value: object) -> Items:
    return Items(
        base.__len__(value), lambda start, stop: list(base.__getitem__(value, slice(start, stop)))
    )


def _of_set(base: Any, value: object) -> Items:
    def page(start: int, stop: int) -> list[Any]:
        try:
            return list(islice(base.__iter__(value), start, stop))
        except RuntimeError:  # It changed. A copy is one step, and reuses the stored hashes.
            return list(islice(set(value), start, stop))  # type: ignore[call-overload]

    return Items(base.__len__(value), page)


def _of_deque(value: deque[Any]) -> Items:
    def page(start: int, stop: int) -> list[Any]:
        ends = deque.__iter__(value), deque.__reversed__(value)
        with suppress(RuntimeError):  # It changed.
            return _from_nearer_end(*ends, deque.__len__(value), start, stop)
        found = []
        with suppress(IndexError):
            for index in range(start, stop):
                found.append(deque.__getitem__(value, index))
        return found

    return Items(deque.__len__(value), page)


def _of_view(view: object) -> Items | None:
    whole = items_of(gc.get_referents(view)[-1])
    if whole is None:
        return None
    part = 0 if issubclass(type(view), _KEYS) else 1 if issubclass(type(view), _VALUES) else None

    def page(start: int, stop: int) -> list[Any]:
        return [pair if part is None else pair[part] for pair in whole.page(start, stop)]

    return Items(whole.size, page)


def _of_ndarray(base: Any, value: object) -> Items | None:
    """Along its first axis, through a plain view, so that no subclass is asked."""
    plain = base.view(value, base)
    return _sliced(base, plain) if plain.ndim else None


def _in_own_order(value: OrderedDict[Any, Any]) -> list[Any]:
    """Iterating would hash each key. The collector lists them in order, and then the plain dict's
    values, with or without their keys."""
    pairs = list(dict.items(value))
    by_identity = {id(pair[0]): pair for pair in pairs}
    referents, size = gc.get_referents(value), len(pairs)
    for after in (2 * size, size):
        keys = [id(key) for key in referents[-after - size : -after]]
        if len(keys) == size and by_identity.keys() == set(keys):
            return [by_identity[key] for key in keys]
    return pairs
