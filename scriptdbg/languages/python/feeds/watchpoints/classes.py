"""Finding classes by name, and telling which can be watched. None of the program's code runs."""

from __future__ import annotations

import _thread
import builtins
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from types import FunctionType

from scriptdbg.languages.python import files
from scriptdbg.languages.python.feeds.watchpoints.interceptor import (
    backing_of,
    can_hold,
    takes_writes,
)
from scriptdbg.languages.python.values import static
from scriptdbg.languages.python.values.static import MISSING

ONLY_REBINDING = "it sees only rebinding (=, += and del), not a change inside the value"
NO_GLOBALS = "Python tells nobody of a write to a module's global; keep it in an object to watch it"

subclasses_of: Callable[[type], list[type]] = type.__subclasses__
name_of: Callable[[type], str] = vars(type)["__name__"].__get__


def descendants(classes: Iterable[type]) -> dict[int, type]:
    """These and all their subclasses, by id, with bases ahead of what derives from them."""
    found: dict[int, type] = {}
    level = [*classes]
    while level:
        found.update(zip(map(id, level), level, strict=True))
        below = [*chain.from_iterable(map(subclasses_of, level))]
        level = [*dict(zip(map(id, below), below, strict=True)).values()]
    return found


def is_spelled(cls: type, spelling: str) -> bool:
    """The program's own classes go by any ending of their full name. A library's needs its
    package, or `Node` and `Event` would mean a dozen classes."""
    module, qualname = static.module_name(cls), _qualname(cls)
    if _is_ours(module):
        return False
    if spelling in (f"{module}.{qualname}", f"{module.partition('.')[0]}.{qualname}"):
        return True
    if not is_own(cls):
        return False
    owners = module, *_file_names(module)
    return any(f".{owner}.{qualname}".endswith(f".{spelling}") for owner in owners)


def spelling_of(cls: type) -> str:
    return _qualname(cls) if is_own(cls) else f"{static.module_name(cls)}.{_qualname(cls)}"


def is_own(cls: type) -> bool:
    module = static.module_name(cls)
    if module == "__main__":
        return True
    if (path := _file_of(module)) is None:  # A plug-in may have no entry in `sys.modules`.
        path = next((each.__code__.co_filename for each in _functions(cls)), "")
    return files.named(path).is_own


def is_global(module: str, name: str) -> bool:
    found = sys.modules.get("__main__" if module in _file_names("__main__") else module)
    return dict.__contains__(static.instance_dict(found), name)


def built_in_named(spelling: str) -> type | None:
    found = vars(builtins).get(spelling)
    return found if type(found) is type and static.is_builtin(found) else None


def mangled(cls: type, name: str) -> str:
    """As the class's own code would spell it."""
    is_private = name.startswith("__") and not name.endswith("__")
    return f"_{static.name(cls).lstrip('_')}{name}" if is_private else name


def objection(cls: type, name: str) -> str | None:
    """Why this attribute of its instances cannot be watched."""
    shown = static.name(cls)
    if static.is_builtin(cls):
        return f"{shown} is a built-in type, whose attributes cannot be watched"
    if _is_ours(static.module_name(cls)):
        return f"{shown} is a class of scriptdbg's own"
    if static.is_dunder(name):
        return f"{name} is a special name, which Python itself looks up on the class"
    if issubclass(cls, type):
        return f"{shown} is a metaclass, and a write to a class cannot be watched"
    if issubclass(cls, _thread._local):
        return f"{shown} is a threading.local, which keeps its attributes out of our reach"
    if any(map(_guards_its_classes, static.lineage(type(cls)))):
        return f"{shown} has a metaclass that is written in C, and allows no watch"
    if not can_hold(cls, name):
        return f"{shown} has __slots__, and {name} is not among them"
    return None


def limits(cls: type, name: str) -> list[str]:
    """What a watch on it does not see."""
    found, notes = static.inherited(cls, name), [ONLY_REBINDING]
    is_slot = type(found) is type(vars(slice)["start"])
    if takes_writes(found) and not is_slot and backing_of(found) is None:
        notes.append("its getter is never run for this, so the old value is unknown")
    elif found is not MISSING and not static.is_descriptor(found):
        notes.append(f"a write to the class itself ({static.name(cls)}.{name} = …) is not seen")
    setter = static.inherited(cls, "__setattr__")
    if type(setter) is FunctionType and "__dict__" in setter.__code__.co_names:
        notes.append("its __setattr__ may write to __dict__ directly, which is not seen")
    return notes


def mentioned_names(classes: Iterable[type]) -> Iterator[str]:
    """All that these and their bases define or use, and so every likely attribute."""
    bases = {id(base): base for cls in classes for base in static.lineage(cls)}
    for cls in bases.values():
        if not static.is_builtin(cls):
            entries = {**static.class_dict(cls)}
            declared = map(entries.get, ("__annotations__", "__dataclass_fields__"))
            used = (each.__code__.co_names for each in _functions(cls))
            names = chain(entries, *([*each] for each in declared if type(each) is dict), *used)
            yield from (each for each in names if type(each) is str and not static.is_dunder(each))


def _guards_its_classes(metaclass: type) -> bool:
    setter = static.class_dict(metaclass).get("__setattr__")
    is_plain = metaclass is type or metaclass is object
    return not is_plain and type(setter) is type(object.__setattr__)


def _functions(cls: type) -> Iterator[FunctionType]:
    return (each for each in [*static.class_dict(cls).values()] if type(each) is FunctionType)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("scriptdbg", "scriptdbg_vm", "scriptdbg_protocol")


def _qualname(cls: type) -> str:
    return static.qualname(cls).replace("<locals>.", "")


def _file_of(module: str) -> str | None:
    """Python takes `__file__` from the main script once that has run."""
    names = static.instance_dict(sys.modules.get(module))
    loader = static.instance_dict(dict.get(names, "__loader__"))
    path = dict.get(names, "__file__", dict.get(loader, "path"))
    return path if type(path) is str else None


def _file_names(module: str) -> tuple[str, ...]:
    name = os.path.basename(_file_of(module) or "")
    return (name, name.removesuffix(".py")) if name else ()
