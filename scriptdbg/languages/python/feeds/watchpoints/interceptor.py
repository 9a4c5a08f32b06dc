"""The descriptor that stands on a class while one of its attributes is watched.

It does all that Python would have done without it, and keeps values where Python would. So an
instance is the same with it and without, and it can come and go while threads run.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from types import FrameType, FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any, Protocol

from scriptdbg.analysis.watching.model import Watchpoint
from scriptdbg.core.uninterrupted import uninterrupted_entry
from scriptdbg.languages.python.shelter import hide_our_frames
from scriptdbg.languages.python.values import static
from scriptdbg.languages.python.values.static import MISSING

UNKNOWN: Any = object()
"""Only the program's code could tell the value."""

raw_dict: Callable[[type], Mapping[str, Any]] = vars(type)["__dict__"].__get__
_lineage: Callable[[type], tuple[type, ...]] = vars(type)["__mro__"].__get__


class Audience(Protocol):
    """Those who watch an attribute of some name. Neither method raises a fault of its own."""

    @property
    def readers(self) -> Sequence[object]: ...

    def watching(self, instance: object, is_write: bool) -> list[Watchpoint]: ...

    def tell(
        self,
        watchpoints: list[Watchpoint],
        frame: FrameType | None,
        instance: object,
        *values: object,
    ) -> None:
        """`values` are the old and the new, or just the one that was read."""


class Interceptor(static.Overlay):
    __slots__ = ("_dict_of", "_home", "_name", "audience")

    def __init__(self, home: type, name: str, audience: Audience) -> None:
        self.under = MISSING
        self.audience = audience
        self._home = home
        self._name = name
        self._dict_of = _dict_getter(home)

    def install(self) -> None:
        """One chain of C calls, so that no thread with the GIL assigns to the class in between."""
        home, name = [self._home], [self._name]
        static.overlaid.add(id(self._home))
        saving = map(setattr, [self], ["under"], map(raw_dict(self._home).get, name, [MISSING]))
        _, _ = chain(saving, map(type.__setattr__, home, name, [self]))
        if type(self.under) is Interceptor:  # The program had saved it, and put it back.
            self.under = self.under.under

    def remove(self) -> None:
        if self.under is MISSING:
            type.__delattr__(self._home, self._name)
        else:
            type.__setattr__(self._home, self._name, self.under)

    @uninterrupted_entry
    def __get__(self, instance: object, owner: type | None = None) -> Any:
        try:
            if instance is None:
                return self._read_from_class(self._home if owner is None else owner)
            below, is_first = self._look_up(type(instance))
            if not is_first:  # It was reached through `super()`, which passes over the instance.
                return self._read_inherited(below, instance)
            value = self._read(below, instance)
            audience = self.audience
            if audience.readers and (watchpoints := audience.watching(instance, False)):
                audience.tell(watchpoints, _caller(1), instance, value)
            return value
        except BaseException as error:
            hide_our_frames(error)
            raise

    @uninterrupted_entry
    def __set__(self, instance: object, value: object) -> None:
        try:
            self._change(instance, value)
        except BaseException as error:
            hide_our_frames(error)
            raise

    @uninterrupted_entry
    def __delete__(self, instance: object) -> None:
        try:
            self._change(instance, MISSING)
        except BaseException as error:
            hide_our_frames(error)
            raise

    def _change(self, instance: object, value: object) -> None:
        below, _ = self._look_up(type(instance))
        watchpoints = self.audience.watching(instance, True)
        old = self._peek(below, instance) if watchpoints else None
        self._write(below, instance, value)
        if watchpoints:
            # A second look could find another thread's value, so it is for when ours may not stand.
            is_plain = type(below) is MemberDescriptorType or not takes_writes(below)
            is_as_given = old is UNKNOWN or (is_plain and value is not MISSING)
            new = value if is_as_given else self._peek(below, instance)
            self.audience.tell(watchpoints, _caller(2), instance, old, new)

    def _look_up(self, cls: type) -> tuple[Any, bool]:
        """What `cls` would find from our place on, and whether it finds nothing before that."""
        if cls is self._home and self.under is not MISSING:
            return self.under, True
        name, is_first, has_passed = self._name, True, False
        for base in _lineage(cls):
            found = raw_dict(base).get(name, MISSING)
            if base is self._home or found is self:
                found, has_passed = self.under, True
            elif type(found) is Interceptor:
                found = found.under if has_passed else found
            if found is not MISSING:
                if has_passed:
                    return found, is_first
                is_first = False
        return (MISSING, is_first) if has_passed else (self.under, True)

    def _read(self, below: Any, instance: object) -> Any:
        if below is MISSING or not static.is_data_descriptor(below):
            value = dict.get(self._own_dict(instance), self._name, MISSING)
            if value is not MISSING:
                return value
            if below is MISSING:
                raise self._absence(instance)
        return _bind(below, instance, type(instance))

    def _read_inherited(self, below: Any, instance: object) -> Any:
        if below is MISSING:
            raise AttributeError(f"'super' object has no attribute '{self._name}'")
        return _bind(below, instance, type(instance))

    def _read_from_class(self, cls: type) -> Any:
        if (below := self._look_up(cls)[0]) is not MISSING:
            return _bind(below, None, cls)
        if (of_metaclass := static.inherited(type(cls), self._name)) is not MISSING:
            return _bind(of_metaclass, cls, type(cls))
        raise AttributeError(f"type object '{static.name(cls)}' has no attribute '{self._name}'")

    def _write(self, below: Any, instance: object, value: object) -> None:
        if below is not MISSING and takes_writes(below):
            name, values = ("__delete__", ()) if value is MISSING else ("__set__", (value,))
            if (method := static.inherited(type(below), name)) is MISSING:
                raise AttributeError(name)
            _bind(method, below, type(below))(instance, *values)
        elif self._dict_of is None and _dict_getter(type(instance)) is None:
            raise self._absence(instance)
        elif value is not MISSING:
            names = self._own_dict(instance)
            is_new = not dict.__contains__(names, self._name)
            dict.__setitem__(names, self._name, value)
            if is_new and sys.version_info < (3, 13):
                _unshare(names, self._name)
        elif dict.pop(self._own_dict(instance), self._name, MISSING) is MISSING:
            raise self._absence(instance)

    def _peek(self, below: Any, instance: object) -> Any:
        """The value, if it can be had without running the program's code."""
        if type(below) is MemberDescriptorType:
            return static.stored(below, instance)
        if below is not MISSING and takes_writes(below):
            backing = backing_of(below)
            return UNKNOWN if backing is None else _stored(instance, backing)
        default = MISSING if below is MISSING or static.is_descriptor(below) else below
        return dict.get(self._own_dict(instance), self._name, default)

    def _own_dict(self, instance: object) -> dict[str, Any]:
        return self._dict_of(instance) if self._dict_of else static.instance_dict(instance)

    def _absence(self, instance: object) -> AttributeError:
        """Python adds the name and the object, as it does to its own."""
        name = static.name(type(instance))
        return AttributeError(f"'{name}' object has no attribute '{self._name}'")


def takes_writes(found: object) -> bool:
    kind = type(found)
    return any(static.inherited(kind, each) is not MISSING for each in ("__set__", "__delete__"))


def can_hold(cls: type, name: str) -> bool:
    """Whether its instances can have such an attribute."""
    return _dict_getter(cls) is not None or takes_writes(static.inherited(cls, name))


def backing_of(descriptor: object) -> str | None:
    """`_hp`, for a property whose getter is just `return self._hp`."""
    if type(descriptor) is not property or type(getter := descriptor.fget) is not FunctionType:
        return None
    code = getter.__code__
    return code.co_names[0] if code.co_code == _plain_getter.__code__.co_code else None


def _plain_getter(self: Any) -> Any:
    return self.backing


class _Alike(str):
    __slots__ = ()


def _unshare(names: dict[str, Any], present: str) -> None:
    """Asking for an instance's dict nearly doubles the time of its other attributes, for as long
    as the dict shares its keys with the class. A look-up by a subclass of `str` ends the sharing.
    It is one chain of C calls, so the key cannot go meanwhile."""
    keys = filter(dict.__contains__.__get__(names), [_Alike(present)])
    [*map(dict.setdefault, [names], keys)]


def _caller(depth: int) -> FrameType | None:
    """None if C code began the thread with this very access."""
    try:
        return sys._getframe(depth + 1)
    except ValueError:
        return None


def _stored(instance: object, name: str) -> Any:
    found = static.inherited(type(instance), name)
    if type(found) is not MemberDescriptorType and static.is_descriptor(found):
        return UNKNOWN
    value = static.attribute(instance, name, UNKNOWN)
    return MISSING if value is UNKNOWN else value


def _bind(found: Any, instance: object, cls: type) -> Any:
    getter = static.inherited(type(found), "__get__")
    return found if getter is MISSING else getter(found, instance, cls)


def _dict_getter(cls: type) -> Callable[[object], dict[str, Any]] | None:
    for base in _lineage(cls):
        found = raw_dict(base).get("__dict__")
        if type(found) is GetSetDescriptorType or type(found) is MemberDescriptorType:
            return found.__get__
    return None
