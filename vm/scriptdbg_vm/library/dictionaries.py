"""The methods of Dictionary."""

from collections.abc import Hashable

from scriptdbg_vm.library.containers import (
    add_common_methods,
    add_type_queries,
    admitted,
    deep_copy,
    require_writable,
)
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.containers import Array, Dictionary, Key, from_key
from scriptdbg_vm.values.conversion import admit_key, admit_value
from scriptdbg_vm.values.equality import RAW_KEYS, matches, to_key
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.source_text import sorted_pairs

_MISSING = object()

METHODS = Table()
add_common_methods(METHODS)
add_type_queries(METHODS, "_key", lambda d: d.key_type)
add_type_queries(METHODS, "_value", lambda d: d.value_type)


def _key(dictionary: Dictionary, key: Value, default: Value = None) -> Hashable:
    if type(key) in RAW_KEYS and dictionary.accepts_key in (None, type(key)):
        raw: Hashable = key
        return raw
    stand_in: Hashable = admitted(admit_key, dictionary, key, default)
    return stand_in


def _fitted(dictionary: Dictionary, source: Dictionary) -> list[tuple[Hashable, Value]]:
    """Return the entries of `source` as `dictionary` would hold them."""
    return [(_key(dictionary, k), admitted(admit_value, dictionary, v)) for k, v in source.pairs()]


METHODS.add("size() -> int", lambda d: len(d.entries))
METHODS.add("is_empty() -> bool", lambda d: not d.entries)
METHODS.add("is_typed() -> bool", lambda d: d.key_type is not None or d.value_type is not None)
METHODS.add(
    "is_same_typed(dictionary: Dictionary) -> bool",
    lambda a, b: (a.key_type, a.value_type) == (b.key_type, b.value_type),
)
METHODS.add("has(key) -> bool", lambda d, key: _key(d, key, False) in d.entries)
METHODS.add(
    "has_all(keys: Array) -> bool",
    lambda d, keys: all(_key(d, key, False) in d.entries for key in keys.items),
)
METHODS.add(
    "get(key, default = null) -> Variant",
    lambda d, key, default: d.entries.get(_key(d, key, default), default),
)
METHODS.add(
    "values() -> Array",
    lambda d: Array(d.read(lambda entries: list(entries.values())), d.value_type),
)
METHODS.add(
    "find_key(value) -> Variant",
    lambda d, wanted: next((key for key, value in d.pairs() if matches(value, wanted)), None),
)


@METHODS.define("keys() -> Array")
def _keys(dictionary: Dictionary) -> Array:
    keys = dictionary.read(list)
    if Key in set(map(type, keys)):
        keys = list(map(from_key, keys))
    return Array(keys, dictionary.key_type)


@METHODS.define("set(key, value) -> bool")
def _set(dictionary: Dictionary, key: Value, value: Value) -> bool:
    require_writable(dictionary, False)
    value = admitted(admit_value, dictionary, value, False)
    dictionary.entries[_key(dictionary, key, False)] = value
    return True


@METHODS.define("get_or_add(key, default = null) -> Variant")
def _get_or_add(dictionary: Dictionary, key: Value, default: Value) -> Value:
    key = _key(dictionary, key, default)
    found = dictionary.entries.get(key, _MISSING)
    if found is not _MISSING:
        return found
    require_writable(dictionary, default)
    return dictionary.entries.setdefault(key, admitted(admit_value, dictionary, default, default))


@METHODS.define("erase(key) -> bool")
def _erase(dictionary: Dictionary, key: Value) -> bool:
    require_writable(dictionary, False)
    return dictionary.entries.pop(_key(dictionary, key, False), _MISSING) is not _MISSING


def _replace_entries(dictionary: Dictionary, entries: list[tuple[Hashable, Value]]) -> None:
    require_writable(dictionary)
    dictionary.entries.clear()
    dictionary.entries.update(entries)


METHODS.add("clear() -> void", lambda d: _replace_entries(d, []))
METHODS.add(
    "assign(dictionary: Dictionary) -> void",
    lambda d, source: _replace_entries(d, _fitted(d, source)),
)
METHODS.add(
    "sort() -> void", lambda d: _replace_entries(d, [(to_key(k), v) for k, v in sorted_pairs(d)])
)


@METHODS.define("duplicate(deep: bool = false) -> Dictionary")
def _duplicate(dictionary: Dictionary, deep: bool) -> Value:
    return deep_copy(dictionary) if deep else dictionary.like(dictionary.read(dict.copy))


@METHODS.define("merge(dictionary: Dictionary, overwrite: bool = false) -> void")
def _merge(dictionary: Dictionary, source: Dictionary, overwrite: bool) -> None:
    require_writable(dictionary)
    for key, value in _fitted(dictionary, source):
        if overwrite or key not in dictionary.entries:
            dictionary.entries[key] = value


@METHODS.define("merged(dictionary: Dictionary, overwrite: bool = false) -> Dictionary")
def _merged(dictionary: Dictionary, source: Dictionary, overwrite: bool) -> Value:
    merged = _duplicate(dictionary, deep=False)
    try:
        _merge(merged, source, overwrite)
    except LoggedError as error:
        raise LoggedError(error.text, merged) from None
    return merged
