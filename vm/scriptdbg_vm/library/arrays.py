"""The methods of Array."""

from collections.abc import Generator
from contextlib import suppress

from scriptdbg_vm.library import sequences
from scriptdbg_vm.library.containers import (
    add_common_methods,
    add_type_queries,
    deep_copy,
    require_writable,
)
from scriptdbg_vm.library.sequences import backwards_from, out_of_bounds, storable
from scriptdbg_vm.values.calls import Call, Caller, Steps
from scriptdbg_vm.values.containers import Array
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.objects import Callable
from scriptdbg_vm.values.operators import BINARY

METHODS = sequences.sequence_methods("Array", "Variant")
add_common_methods(METHODS)
add_type_queries(METHODS, "", lambda array: array.element)

METHODS.add("append(value) -> void", sequences.append)
METHODS.add("push_back(value) -> void", sequences.append)
METHODS.add("push_front(value) -> void", lambda a, value: a.items.insert(0, storable(a, value)))


@METHODS.define("erase(value) -> void")
def _erase(array: Array, value: Value) -> None:
    sequences.erase(array, value)


@METHODS.define("assign(array: Array) -> void")
def _assign(array: Array, source: Array) -> None:
    require_writable(array)
    array.items[:] = [storable(array, item) for item in source.items.copy()]


def _peek(array: Array, index: int) -> Value:
    try:
        return array.items[index]
    except IndexError:
        raise LoggedError("Can't take value from empty array.") from None


def _pop_end(array: Array, index: int) -> Value:
    require_writable(array)
    try:
        return array.items.pop(index)
    except IndexError:
        return None


METHODS.add("front() -> Variant", lambda array: _peek(array, 0))
METHODS.add("back() -> Variant", lambda array: _peek(array, -1))
METHODS.add("pop_front() -> Variant", lambda array: _pop_end(array, 0))
METHODS.add("pop_back() -> Variant", lambda array: _pop_end(array, -1))
METHODS.add("pop_at(index: int) -> Variant", lambda a, i: sequences.pop_at(a, i) if a else None)


@METHODS.define("duplicate(deep: bool = false) -> Array")
def _duplicate(array: Array, deep: bool) -> Value:
    return deep_copy(array) if deep else array.like(array.items.copy())


@METHODS.define(
    "slice(begin: int, end: int = 2147483647, step: int = 1, deep: bool = false) -> Array"
)
def _slice(array: Array, begin: int, end: int, step: int, deep: bool) -> Value:
    if step == 0:
        raise LoggedError("Slice step cannot be zero.", array.like([]))
    part = array.like(array.items[begin:end:step])
    return deep_copy(part) if deep else part


def _extreme(array: Array, symbol: str) -> Value:
    """Return the item that beats all others under an operator; null if some cannot be compared."""
    best, *others = array.items.copy() or [None]
    for item in others:
        operation = BINARY[symbol].get((type(item), type(best)))
        if operation is None:
            return None
        if operation.function(item, best):
            best = item
    return best


METHODS.add("min() -> Variant", lambda array: _extreme(array, "<"))
METHODS.add("max() -> Variant", lambda array: _extreme(array, ">"))


@METHODS.define("shuffle() -> void", context=True)
def _shuffle(caller: Caller, array: Array) -> None:
    require_writable(array)
    items = array.items.copy()
    for index in range(len(items) - 1, 0, -1):
        other = caller.random.randi() % (index + 1)
        items[index], items[other] = items[other], items[index]
    array.items[:] = items


@METHODS.define("pick_random() -> Variant", context=True)
def _pick_random(caller: Caller, array: Array) -> Value:
    size = len(array.items)
    return _peek(array, caller.random.randi() % size if size else 0)


@METHODS.define("map(method: Callable) -> Array")
def _map(array: Array, method: Callable) -> Steps:
    results = []
    for item in array.items:
        results.append((yield Call(method, (item,))))
    return Array(results)


@METHODS.define("filter(method: Callable) -> Array")
def _filter(array: Array, method: Callable) -> Steps:
    kept = []
    for item in array.items:
        if (yield Call(method, (item,))):
            kept.append(item)
    return array.like(kept)


@METHODS.define("reduce(method: Callable, accum = null) -> Variant")
def _reduce(array: Array, method: Callable, accumulated: Value) -> Steps:
    items = iter(array.items)
    if accumulated is None:
        accumulated = next(items, None)
    for item in items:
        accumulated = yield Call(method, (accumulated, item))
    return accumulated


@METHODS.define("all(method: Callable) -> bool")
def _all(array: Array, method: Callable) -> Steps:
    for item in array.items:
        if not (yield Call(method, (item,))):
            return False
    return True


@METHODS.define("any(method: Callable) -> bool")
def _any(array: Array, method: Callable) -> Steps:
    return (yield from _find_custom(array, method, 0)) >= 0


@METHODS.define("find_custom(method: Callable, from: int = 0) -> int")
def _find_custom(array: Array, method: Callable, start: int) -> Steps:
    for index, item in enumerate(array.items):
        if 0 <= start <= index and (yield Call(method, (item,))):
            return index
    return -1


@METHODS.define("rfind_custom(method: Callable, from: int = -1) -> int")
def _rfind_custom(array: Array, method: Callable, start: int) -> Steps:
    for index, item in backwards_from(array, start):
        if (yield Call(method, (item,))):
            return index
    return -1


@METHODS.define("sort_custom(func: Callable) -> void")
def _sort_custom(array: Array, comes_before: Callable) -> Steps:
    require_writable(array)
    array.items[:] = yield from _merge_sort(array.items.copy(), comes_before)


def _merge_sort(items: list[Value], comes_before: Callable) -> Generator[Call, Value, list[Value]]:
    """Sort stably. Python's own sort cannot pause to let the interpreter run a comparison."""
    if len(items) < 2:
        return items
    left = yield from _merge_sort(items[: len(items) // 2], comes_before)
    right = yield from _merge_sort(items[len(items) // 2 :], comes_before)
    merged, taken = [], 0
    for item in left:
        while taken < len(right) and (yield Call(comes_before, (right[taken], item))):
            merged.append(right[taken])
            taken += 1
        merged.append(item)
    return merged + right[taken:]


@METHODS.define("bsearch_custom(value, func: Callable, before: bool = true) -> int")
def _bsearch_custom(array: Array, value: Value, comes_before: Callable, before: bool) -> Steps:
    low, high = 0, len(array.items)
    with suppress(IndexError):
        while low < high:
            middle = (low + high) // 2
            pair = (array.items[middle], value) if before else (value, array.items[middle])
            if bool((yield Call(comes_before, pair))) == before:
                low = middle + 1
            else:
                high = middle
        return low
    raise out_of_bounds(array, middle, -1)
