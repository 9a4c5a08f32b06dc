"""The locks that the program's own code is given: real ones, behind a layer that passes for them.

A library that asks `threading` for a lock gets the real thing.
"""

from __future__ import annotations

import _thread
import builtins
import copyreg
import functools
import sys
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from scriptdbg.core.uninterrupted import uninterrupted_entry
from scriptdbg.languages.python.feeds.locks import methods
from scriptdbg.languages.python.feeds.locks.lockers import BOOKS, BY_HAND
from scriptdbg.languages.python.feeds.locks.nodes import Node, Origin
from scriptdbg.languages.python.values.static import LOCK_NODE

_THREADING: Any = sys.modules["threading"]
"""The module itself, where an import would give us a view of it."""
_PASSED_ON = ("locked", "locked_lock", "_is_owned", "_recursion_count", "__reduce_ex__", "__dir__")

_replaced: dict[str, tuple[object, object]] = {}
"""The original and ours, by name."""


def put_in_place() -> None:
    """What stands there may be another's patch, such as gevent's, which is left alone."""
    lock, rlock = _THREADING.Lock, _THREADING.RLock
    if lock in (_thread.allocate_lock, _thread.LockType):
        _replaced["Lock"], _THREADING.Lock = (lock, _LOCK_MAKER), _LOCK_MAKER
    if getattr(rlock, "__globals__", None) is vars(_THREADING):
        _THREADING.RLock = ours = _rlock_maker(rlock)
        _replaced["RLock"] = rlock, ours


def take_away() -> None:
    while _replaced:
        name, (original, ours) = _replaced.popitem()
        if getattr(_THREADING, name) is ours:
            setattr(_THREADING, name, original)


def _track(cls: type, real: object, origin: Origin) -> Any:
    stand_in: Any = object.__new__(cls)
    stand_in.__scriptdbg_node__ = Node(stand_in, real, origin)
    return stand_in


def _rlock_maker(original: Callable[..., Any]) -> Callable[..., Any]:
    books, module, real_class = BOOKS, _THREADING, _thread.RLock

    @functools.wraps(original)
    @uninterrupted_entry
    def make(*arguments: Any, **options: Any) -> Any:
        try:
            if arguments or options or module._CRLock is not real_class:
                return original(*arguments, **options)
            if books.is_open and (origin := books.origin()):
                return _track(TrackedRLock, real_class(), origin)
            return real_class()
        except BaseException as error:
            methods.hide_callees(error)
            raise

    return make


class _Likeness(type):
    """Its classes pass for the real ones, and the real ones' instances for theirs."""

    def __new__(cls, name: str, bases: tuple[Any, ...], names: dict[str, Any]) -> Any:
        if not bases:
            return super().__new__(cls, name, bases, names)
        try:  # A subclass is the real class's, if that allows one.
            return type(name, tuple(getattr(it, "__real__", it) for it in bases), names)
        except TypeError as error:
            methods.hide_callees(error)
            raise

    def __instancecheck__(cls: Any, value: object) -> bool:
        return isinstance(value, cls.__real__) or type.__instancecheck__(cls, value)

    def __subclasscheck__(cls: Any, other: type) -> bool:
        return other is cls or issubclass(other, cls.__real__)

    @property
    def __name__(cls) -> str:  # type: ignore[override]
        """Its true name has the module's in front, as Python's error messages want."""
        return cls.__qualname__


def _likeness_of(real_class: type, make: Callable[..., Any], gives: type | None = None) -> Any:
    books = BOOKS

    @uninterrupted_entry
    def __new__(cls: type, /, *arguments: Any, **options: Any) -> Any:
        try:
            real = make(*arguments, **options)
            origin = books.is_open and books.origin()
            return _track(gives or cls, real, origin) if origin else real
        except BaseException as error:
            methods.hide_callees(error)
            raise

    def __repr__(self: Any) -> str:
        real = self.__scriptdbg_node__.real
        return repr(real).replace(f"{id(real):x}", f"{id(self):x}")

    def _at_fork_reinit(self: Any) -> None:
        node = self.__scriptdbg_node__
        node.hold, node.depth = None, 0
        node.real._at_fork_reinit()

    offered = {
        **dict.fromkeys(("acquire", "acquire_lock"), methods.taking(BY_HAND)),
        **dict.fromkeys(("release", "release_lock"), methods.releasing(is_exit=False)),
        **{name: property(attrgetter(f"{LOCK_NODE}.real.{name}")) for name in _PASSED_ON},
        **methods.for_conditions(),
        "__enter__": methods.taking(None),
        "__exit__": methods.releasing(is_exit=True),
        "__new__": __new__,
        "__repr__": __repr__,
        "_at_fork_reinit": _at_fork_reinit,
    }
    names = {
        **{name: method for name, method in offered.items() if hasattr(real_class, name)},
        **{name: getattr(real_class, name) for name in ("__module__", "__qualname__", "__doc__")},
        "__slots__": (LOCK_NODE, "__weakref__"),
        "__class__": real_class,
        "__real__": real_class,
    }
    return _Likeness(f"_thread.{real_class.__name__}", (), names)


class _PickledAsThreading:
    def __reduce__(self) -> tuple[Any, ...]:
        return builtins.__import__, ("threading",)


def _pickle_class(cls: type) -> Any:
    """As the factory of a `defaultdict`, it may be sent to another process."""
    return getattr, (_PickledAsThreading(), "RLock" if cls is TrackedRLock else "Lock")


TrackedLock = _LOCK_MAKER = _likeness_of(_thread.LockType, _thread.LockType)
if sys.version_info < (3, 13):  # There `threading.Lock` is not the type, which cannot be called.
    _LOCK_MAKER = _likeness_of(_thread.LockType, _thread.allocate_lock, gives=TrackedLock)
TrackedRLock = _likeness_of(_thread.RLock, _thread.RLock)
BLOCKING = (TrackedLock.acquire.__code__, TrackedRLock._acquire_restore.__code__)
"""Where a thread is while it waits for a tracked lock."""

copyreg.pickle(_Likeness, _pickle_class)
