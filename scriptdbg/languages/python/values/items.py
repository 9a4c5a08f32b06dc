"""The items of containers, a page at a time, through the methods of their built-in bases.

Running threads may be changing a container. A page may then be short, but reading it does not fail.
"""

from __future__ import annotations

import gc
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple

from scriptdbg.languages.python.values import static

MAX_COPIED = 100_000
_ATTEMPTS = 3
MAX_REORDERED = 10_000
"""Finding an `OrderedDict`'s own order takes a pass over all of it."""

_KEYS, _VALUES, _PAIRS = map(type, (vars().keys(), vars().values(), vars().items()))


class Items(NamedTuple):
    size: int
    page: Callable[[int, int], list[Any]]
    """From a start to a stop."""
    is_keyed: bool = False
    """The items are pairs of a key and a value."""
    is_indexed: bool = False
    """An item's position is its subscript."""


def items_of(value: Any) -> Items | None:
    cls = type(value)
    if issubclass(cls, OrderedDict) and dict.__len__(value) <= MAX_REORDERED:
        return of_dict(value)._replace(page=lambda start, stop: _in_own_order(value)[start:stop])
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
    return _iterated(len(pairs), pairs.__iter__, lambda: list(pairs))._replace(is_keyed=True)


def _iterated(size: int, begin: Callable[[], Iterator[Any]], copy: Callable[[], Any]) -> Items:
    """An iterator fails or ends early if the container changes. `copy` is one step, even with no
    GIL, but is too dear for a large one."""

    def page(start: int, stop: int) -> list[Any]:
        start, stop = min(start, size), min(stop, size)
        found: list[Any] = []
        for _ in range(_ATTEMPTS):
            found = []
            with suppress(RuntimeError):
                found.extend(islice(begin(), start, stop))
            if len(found) == stop - start:
                return found
        return list(islice(copy(), start, stop)) if size <= MAX_COPIED else found

    return Items(size, page)


def _sliced(base: Any, value: object) -> Items:
    def page(start: int, stop: int) -> list[Any]:
        return list(base.__getitem__(value, slice(start, stop)))

    return Items(base.__len__(value), page, is_indexed=True)


def _of_set(base: Any, value: Any) -> Items:
    return _iterated(base.__len__(value), lambda: base.__iter__(value), lambda: set(value))


def _of_deque(value: deque[Any]) -> Items:
    def copy() -> list[Any]:
        """Nothing copies a deque in one step, but indexing never fails for a change."""
        found = []
        with suppress(IndexError):
            for index in range(MAX_COPIED):
                found.append(deque.__getitem__(value, index))
        return found

    items = _iterated(deque.__len__(value), lambda: deque.__iter__(value), copy)
    return items._replace(is_indexed=True)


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
