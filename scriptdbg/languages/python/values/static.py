"""Looking into objects and classes without running any of the program's code.

Even `isinstance`, `cls.__name__`, and hashing or comparing a class can call a hook. So classes are
told apart with `is` and `issubclass`, and read through the descriptors of `type` itself.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import (
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    WrapperDescriptorType,
)
from typing import Any

MISSING: Any = object()
LOCK_NODE = "__scriptdbg_node__"
"""The slot in which a tracked lock has its node of the wait-for graph."""

_IMMUTABLE = 1 << 8
_HASHED_IN_C = (type(None), bool, int, float, str, bytes, slice)


class Overlay:
    """A descriptor that the debugger has put on a class, over what that had or `MISSING`."""

    __slots__ = ("under",)
    under: Any


overlaid: set[int] = set()
"""The ids of the classes that may have one."""


def attribute_of(base: type, value: object, name: str) -> Any:
    """An attribute as a built-in base class gives it, whatever a subclass has put over it."""
    return vars(base)[name].__get__(value)


def lineage(cls: type) -> tuple[type, ...]:
    return attribute_of(type, cls, "__mro__") or (cls,)


def class_dict(cls: type) -> Mapping[str, Any]:
    """As the program made it."""
    names = attribute_of(type, cls, "__dict__")
    if id(cls) not in overlaid:
        return names  # type: ignore[no-any-return]
    entries = names.copy().items()
    bare = ((key, it.under if issubclass(type(it), Overlay) else it) for key, it in entries)
    return {key: it for key, it in bare if it is not MISSING}


def name(cls: type) -> str:
    return str.__str__(attribute_of(type, cls, "__name__"))


def qualname(cls: type) -> str:
    return str.__str__(attribute_of(type, cls, "__qualname__"))


def module_name(cls: type) -> str:
    try:
        module = attribute_of(type, cls, "__module__")
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def full_name(cls: type) -> str:
    """Library classes are known by this, so that we need not import them."""
    module = module_name(cls)
    return qualname(cls) if module in ("builtins", "") else f"{module}.{qualname(cls)}"


def is_builtin(cls: type) -> bool:
    """Whether it is written in C, as far as its being immutable tells."""
    return bool(attribute_of(type, cls, "__flags__") & _IMMUTABLE)


def is_dunder(text: str) -> bool:
    return text.startswith("__") and text.endswith("__")


def inherited(cls: type, name: str) -> Any:
    """What the class or its nearest base defines under this name, or `MISSING`."""
    for base in lineage(cls):
        if (found := class_dict(base).get(name, MISSING)) is not MISSING:
            return found
    return MISSING


def instance_dict(value: object) -> dict[Any, Any]:
    """It may be of a subclass of dict, so use dict's own methods on it."""
    for base in lineage(type(value)):
        descriptor = class_dict(base).get("__dict__")
        if type(descriptor) is GetSetDescriptorType or type(descriptor) is MemberDescriptorType:
            found = stored(descriptor, value)
            return found if issubclass(type(found), dict) else {}
    return {}


def stored(descriptor: Any, value: object) -> Any:
    """What a descriptor that is written in C reads, or `MISSING`, as for an empty slot."""
    try:
        return descriptor.__get__(value)
    except (AttributeError, TypeError, ValueError):
        return MISSING


def is_descriptor(found: object) -> bool:
    return inherited(type(found), "__get__") is not MISSING


def is_data_descriptor(found: object) -> bool:
    """Whether it comes before the instance's dict."""
    hooks = (inherited(type(found), hook) for hook in ("__set__", "__delete__"))
    return is_descriptor(found) and any(hook is not MISSING for hook in hooks)


def attribute(value: object, name: str, default: object = MISSING) -> Any:
    """What `value.name` gives if it is merely stored. Else the default, or `AttributeError`."""
    found = inherited(type(value), name)
    if type(found) is MemberDescriptorType:
        found = stored(found, value)
    elif is_data_descriptor(found):
        found = MISSING
    elif issubclass(type(value), type):
        found = inherited(value, name)  # type: ignore[arg-type]
    else:
        found = dict.get(instance_dict(value), name, MISSING if is_descriptor(found) else found)
    if found is MISSING and default is MISSING:
        raise AttributeError(name)
    return default if found is MISSING else found


def real_lock(value: object) -> Any:
    """The one behind a tracked lock. Any other value is given back."""
    slot = class_dict(type(value)).get(LOCK_NODE)
    return slot.__get__(value).real if type(slot) is MemberDescriptorType else value


def item(value: Any, key: object, default: object) -> object:
    """What `value[key]` gives if only C code is needed to read it, and else the default."""
    getter = type(inherited(type(value), "__getitem__"))
    if (getter is WrapperDescriptorType or getter is MethodDescriptorType) and _is_plain(key):
        if not issubclass(type(value), dict):
            try:
                return value[key]
            except LookupError:
                return default
        return dict.get(value, key, default)
    return default


def _is_plain(key: Any) -> bool:
    if type(key) is tuple:
        return all(map(_is_plain, key))
    hashing = inherited(type(key), "__hash__")
    return hashing is object.__hash__ or any(type(key) is each for each in _HASHED_IN_C)
