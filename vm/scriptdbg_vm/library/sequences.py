"""The methods that Array and the packed arrays have in common.

Another thread may resize an array at any moment, so no bounds check here is trusted afterwards.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable as Function
from contextlib import suppress
from functools import cmp_to_key

from scriptdbg_vm.library.constants import ERRORS
from scriptdbg_vm.library.containers import admitted, require_writable
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.containers import BaseArray, checked_size
from scriptdbg_vm.values.conversion import admit
from scriptdbg_vm.values.equality import find, matches
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.operators import less

_SORT_KEY: Function[[Value], Value] = cmp_to_key(lambda a, b: -less(a, b))


def storable(array: BaseArray, value: Value, default: Value = None) -> Value:
    """Return what to store for a value, or log why the array cannot take it."""
    if array.accepts is None or array.accepts is type(value):
        return value
    require_writable(array, default)
    return admitted(admit, array, value, default)


def out_of_bounds(array: BaseArray, index: int, default: Value = None) -> LoggedError:
    return LoggedError(f"Index {index} is out of bounds (size = {len(array.items)}).", default)


def append(array: BaseArray, value: Value) -> None:
    array.items.append(storable(array, value))


def _append_array(array: BaseArray, other: BaseArray) -> None:
    require_writable(array)
    array.items.extend([storable(array, item) for item in other.items.copy()])


def _insert(array: BaseArray, index: int, value: Value) -> int:
    require_writable(array, ERRORS["ERR_LOCKED"])
    if abs(index) > len(array.items):
        raise out_of_bounds(array, index, ERRORS["ERR_INVALID_PARAMETER"])
    array.items.insert(index, storable(array, value, ERRORS["ERR_INVALID_PARAMETER"]))
    return 0


def _get(array: BaseArray, index: int) -> Value:
    with suppress(IndexError):
        if index >= 0:
            return array.items[index]
    raise out_of_bounds(array, index, array.element and array.element.default())


def _set(array: BaseArray, index: int, value: Value) -> None:
    with suppress(IndexError):
        if index >= 0:
            array.items[index] = storable(array, value)
            return
    raise out_of_bounds(array, index)


def pop_at(array: BaseArray, index: int) -> Value:
    require_writable(array)
    try:
        return array.items.pop(index)
    except IndexError:
        raise out_of_bounds(array, index) from None


def _remove_at(array: BaseArray, index: int) -> None:
    pop_at(array, index)


def erase(array: BaseArray, value: Value) -> bool:
    require_writable(array)
    index = find(array.items, admitted(admit, array, value))
    if index >= 0:
        del array.items[index : index + 1]
    return index >= 0


def _clear(array: BaseArray) -> None:
    require_writable(array)
    array.items.clear()


def _resize(array: BaseArray, size: int) -> int:
    require_writable(array, ERRORS["ERR_LOCKED"])
    if size < 0:
        raise LoggedError("Size of array cannot be negative.", ERRORS["ERR_INVALID_PARAMETER"])
    missing = checked_size(size) - len(array.items)
    del array.items[size:]
    if array.element is None:
        array.items.extend([None] * missing)
    else:
        array.items.extend([array.element.default() for _ in range(missing)])
    return 0


def _fill(array: BaseArray, value: Value) -> None:
    array.items[:] = [storable(array, value)] * len(array.items)


def _reverse(array: BaseArray) -> None:
    require_writable(array)
    array.items.reverse()


def _sort(array: BaseArray) -> None:
    require_writable(array)
    items = array.items.copy()  # Python empties a list while it sorts it, and others would see.
    classes = set(map(type, items))
    items.sort(key=None if classes <= {int, float} or classes == {str} else _SORT_KEY)
    array.items[:] = items


def _find(array: BaseArray, value: Value, start: int) -> int:
    if start < 0:
        start += len(array.items)
    return -1 if start < 0 else find(array.items, admitted(admit, array, value, -1), start)


def _has(array: BaseArray, value: Value) -> bool:
    return find(array.items, admitted(admit, array, value, False)) >= 0


def backwards_from(array: BaseArray, start: int) -> list[tuple[int, Value]]:
    """List indices and items from `start` down; from the end if there is no such index."""
    numbered = list(enumerate(array.items.copy()))
    return numbered[start if -len(numbered) <= start else -1 :: -1]


def _rfind(array: BaseArray, value: Value, start: int) -> int:
    value = admitted(admit, array, value, -1)
    return next((i for i, item in backwards_from(array, start) if matches(item, value)), -1)


def _count(array: BaseArray, value: Value) -> int:
    value = admitted(admit, array, value, 0)
    return sum(matches(item, value) for item in array.items)


def _bsearch(array: BaseArray, value: Value, before: bool) -> int:
    wanted = _SORT_KEY(admitted(admit, array, value, -1))
    try:
        return (bisect_left if before else bisect_right)(array.items, wanted, key=_SORT_KEY)
    except IndexError:
        raise LoggedError("The array shrank during the search.", -1) from None


def sequence_methods(name: str, element: str) -> Table:
    """Make the common methods for the array type `name`."""
    table = Table()
    table.add("size() -> int", lambda array: len(array.items))
    table.add("is_empty() -> bool", lambda array: not array.items)
    table.add("clear() -> void", _clear)
    table.add("resize(size: int) -> int", _resize)
    table.add("reverse() -> void", _reverse)
    table.add("sort() -> void", _sort)
    table.add("remove_at(index: int) -> void", _remove_at)
    table.add(f"append_array(array: {name}) -> void", _append_array)
    table.add(f"insert(index: int, value: {element}) -> int", _insert)
    table.add(f"get(index: int) -> {element}", _get)
    table.add(f"set(index: int, value: {element}) -> void", _set)
    table.add(f"fill(value: {element}) -> void", _fill)
    table.add(f"has(value: {element}) -> bool", _has)
    table.add(f"count(value: {element}) -> int", _count)
    table.add(f"find(value: {element}, from: int = 0) -> int", _find)
    table.add(f"rfind(value: {element}, from: int = -1) -> int", _rfind)
    table.add(f"bsearch(value: {element}, before: bool = true) -> int", _bsearch)
    return table
