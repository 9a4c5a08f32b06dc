"""What the program calls its locks, queues and events. None of its code runs to find out."""

from __future__ import annotations

import sys
from collections import Counter, deque
from collections.abc import Iterator
from time import monotonic
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from scriptdbg.languages.python import files, snapshots
from scriptdbg.languages.python.feeds.locks import operands
from scriptdbg.languages.python.feeds.locks.operands import Attribute, Constant, Item, Name, Operand
from scriptdbg.languages.python.frame_locals import is_function, read_locals
from scriptdbg.languages.python.values import attributes, static
from scriptdbg.languages.python.values.items import items_of, of_dict

MAX_SEARCHED = 5000
"""Values, nearest to a variable first."""
MAX_ITEMS = 256
MAX_KEY_CHARACTERS = 40
SEARCH_LASTS_SECONDS = 2.0

_STANDARD = sys.stdlib_module_names
_ATOMS = frozenset(map(id, (type(None), bool, int, float, str, bytes, FunctionType, MethodType)))


class Found(NamedTuple):
    name: str
    is_home: bool
    """It was not found through a parameter, or the like."""


class _Way(NamedTuple):
    """To a value. A class says most about its only instance, and a path tells several apart."""

    path: str
    by_class: str
    class_id: int = 0

    def then(self, step: str) -> _Way:
        return _Way(self.path + step, self.by_class + step, self.class_id)


_last_search: tuple[float, dict[int, Found]] = 0.0, {}


def of(value: object, known_since: float) -> Found | None:
    """The variable, attribute or item that holds it. A tracked lock goes by its node. One search
    serves a while for all that are older than it, whose ids cannot have been others' then."""
    global _last_search
    began, found = _last_search
    if began < max(known_since, monotonic() - SEARCH_LASTS_SECONDS):
        _last_search = _, found = monotonic(), _search()
    return found.get(id(value))


def stored_as(code: CodeType, offset: int) -> str | None:
    """Where the call at this place puts its result."""
    target = operands.store_after(code, offset)
    if type(target) is Name and not is_function(code) and code.co_name != "<module>":
        return f"{code.co_name}.{target.name}"
    return _spell(target, code)


def used_as(code: CodeType, offset: int) -> str | None:
    """The object whose method is called at this place, as it is written there."""
    call = operands.call_at(code, offset)
    return _spell(call.callee.owner, code) if call and type(call.callee) is Attribute else None


def _spell(operand: Operand, code: CodeType) -> str | None:
    match operand:
        case Constant(value):
            return _key(value)
        case Name("self" | "cls" as name):
            outer = [each for each in code.co_qualname.split(".")[:-1] if each != "<locals>"]
            return outer[-1] if outer and name in code.co_varnames[:1] else name
        case Name(name):
            return name
        case Attribute(owner, name) if start := _spell(owner, code):
            return f"{start}.{name}"
        case Item(owner, key) if (start := _spell(owner, code)) and (end := _spell(key, code)):
            return f"{start}[{end}]"
    return None


def _key(key: object) -> str | None:
    if type(key) is str:
        return repr(key[:MAX_KEY_CHARACTERS])
    return repr(key) if type(key) is int and key.bit_length() <= 64 else None


def _search() -> dict[int, Found]:
    """By id. A parameter is the last resort, since each caller may pass another lock."""
    ways: dict[int, tuple[_Way, bool]] = {}
    instances: Counter[int] = Counter()
    variables, parameters = _roots()
    for roots, is_home in (variables, True), (parameters, False):
        queue = deque((_Way(name, name), value) for name, value in roots)
        budget = MAX_SEARCHED
        while queue:
            way, value = queue.popleft()
            if id(type(value)) in _ATOMS or id(value) in ways:
                continue
            instances[id(type(value))] += 1
            for each in value, *_parts(value):
                ways.setdefault(id(each), (way, is_home))
            if budget > 0:
                inner = list(_within(way, value))
                budget -= len(inner)
                queue += inner
    return {
        key: Found(way.path if is_home and instances[way.class_id] > 1 else way.by_class, is_home)
        for key, (way, is_home) in ways.items()
    }


def _roots() -> tuple[list[tuple[str, object]], list[tuple[str, object]]]:
    frames: list[FrameType] = [it for it in snapshots.running_frames() if _is_own(it)]
    modules = {id(frame.f_globals): frame.f_globals for frame in frames}
    variables = [each for names in modules.values() for each in _entries(names)]
    main = sys.modules.get("__main__")
    if type(main) is ModuleType and id(vars(main)) not in modules:  # Its code may have ended.
        variables += _entries_if_own(main)
    parameters: list[tuple[str, object]] = []
    for frame in frames[:MAX_ITEMS]:
        code = frame.f_code
        given = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        for name, value in read_locals(frame).items() if is_function(code) else ():
            is_home = name not in given and _is_made_in(code, name, value)
            shown = static.name(type(value)) if name == "self" else name
            (variables if is_home else parameters).append((shown, value))
    return variables, parameters


def _is_made_in(code: CodeType, name: str, value: object) -> bool:
    """What a function has only looked up has a better name where it came from."""
    for part in _parts(value):
        if origin := static.attribute(part, "made", None):
            return origin.place[0] is code
    return issubclass(type(value), dict | list | tuple) or operands.is_result(code, name)


def _is_own(frame: FrameType) -> bool:
    return files.of(frame.f_code).is_own


def _parts(value: object) -> list[object]:
    """What goes by the same name: a lock's node, and a condition's lock."""
    name = static.full_name(type(value))
    if name == "threading.Condition":
        value = static.attribute(value, "_lock", None)
    elif name not in ("_thread.lock", "_thread.RLock"):
        return []
    return [value, static.attribute(value, static.LOCK_NODE, value)]


def _within(way: _Way, value: Any) -> Iterator[tuple[_Way, object]]:
    cls = type(value)
    if issubclass(cls, dict | list | tuple | deque) and (items := items_of(value)):
        page = items.page(0, MAX_ITEMS)
        for key, held in page if items.is_keyed else enumerate(page):
            yield way.then(f"[{_key(key) or '...'}]"), held
        return
    entries: list[tuple[str, object]] = []
    if issubclass(cls, ModuleType):
        entries = _entries_if_own(value)
    elif issubclass(cls, type):
        if not _is_standard(value):
            entries = _entries(static.class_dict(value).copy())  # type: ignore[attr-defined]
    elif cls is SimpleNamespace:
        entries = _entries(vars(value))
    elif not _is_standard(cls):
        way = _Way(way.path, static.name(cls), id(cls))
        slots = attributes.stored_attributes(value, is_container=True)
        entries = [(it.name, it.value) for it in slots] + _entries(static.instance_dict(value))
    yield from ((way.then(f".{key}"), held) for key, held in entries)


def _is_standard(cls: type) -> bool:
    return static.is_builtin(cls) or static.module_name(cls).partition(".")[0] in _STANDARD


def _entries_if_own(module: ModuleType) -> list[tuple[str, object]]:
    names = static.instance_dict(module)
    is_own = type(path := dict.get(names, "__file__")) is str and files.named(path).is_own
    return _entries(names) if is_own else []


def _entries(names: dict[Any, Any]) -> list[tuple[str, object]]:
    pairs = of_dict(names).page(0, MAX_SEARCHED)
    return [(key, held) for key, held in pairs if type(key) is str and not static.is_dunder(key)]
