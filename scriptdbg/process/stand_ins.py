"""What the debugger is given in place of a module that the program may patch."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # This file runs before isolation, and the program may have a `typing.py`.
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class View:
    """A module whose public functions and classes stay as they were. The rest is read live, and
    an assignment goes through, since hooks such as `threading.excepthook` are there to be set."""

    def __init__(self, module: ModuleType) -> None:
        # gevent patches before the program does anything else, and keeps what it replaced.
        saved = getattr(sys.modules.get("gevent.monkey"), "saved", {}).get(module.__name__, {})
        for name, value in (vars(module) | saved).items():
            if callable(value) and not name.startswith("_") and not name.endswith("hook"):
                vars(self)[name] = value
        if module.__name__ == "os":
            vars(self)["_exit"] = module._exit
        elif module.__name__ == "threading":  # Its own looks up what to make at each call.
            vars(self)["RLock"] = View(sys.modules["_thread"]).RLock
        vars(self)["__wrapped__"] = module

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.__wrapped__, name, value)


class Hollow:
    """A module that is imported and never put to use. Whatever is called in it gives None."""

    def __getattr__(self, name: str) -> Hollow:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object) -> None:
        return None


def detach_generics(module: Any) -> None:
    """For a private `typing`. From 3.12, subscripting a `Generic` class has C look for that name
    in `sys.modules`, so each class that we make is given this copy's own way to do it."""
    if init_subclass := vars(module).get("_generic_init_subclass"):

        def init_detached(cls: Any, *args: object, **options: object) -> None:
            init_subclass(cls, *args, **options)
            cls.__class_getitem__ = classmethod(module._generic_class_getitem)

        module._generic_init_subclass = init_detached
