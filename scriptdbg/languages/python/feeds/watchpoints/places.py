"""An attribute of one object, and finding it from what a user typed."""

from __future__ import annotations

import sys
import weakref
from contextlib import suppress
from types import FrameType, ModuleType

from scriptdbg.analysis.watching.model import On, Place, Standing, Subject
from scriptdbg.analysis.watching.targets import ClassMember, suggestion
from scriptdbg.core import own_threads
from scriptdbg.core.errors import BadRequest, ScriptFailed
from scriptdbg.core.leash import Leash
from scriptdbg.languages.python import snippets
from scriptdbg.languages.python.feeds.watchpoints import classes
from scriptdbg.languages.python.frame_locals import is_function
from scriptdbg.languages.python.frame_names import FrameNames
from scriptdbg.languages.python.stack import PythonContext, PythonFrame
from scriptdbg.languages.python.values import static
from scriptdbg.languages.python.values.static import MISSING


class _Grip:
    """Stands for a weak reference to an object that allows none. It lets go on a thread of ours,
    since a finalizer must not run under the debugger's lock."""

    def __init__(self, instance: object) -> None:
        self._held = [instance]

    def __call__(self) -> object:
        return next(iter(self._held), None)

    def loosen(self) -> None:
        """Let go, if nothing else holds it."""
        if self._held and sys.getrefcount(self._held[0]) <= sys.getrefcount([object()][0]) + 1:
            self.__del__()

    def __del__(self) -> None:
        held, self._held = self._held, []
        if held and not sys.is_finalizing():
            with suppress(RuntimeError):  # The process can start no more threads.
                own_threads.start(held.clear)


class Attribute(Place):
    def __init__(self, instance: object, name: str) -> None:
        cls = type(instance)
        if issubclass(cls, ModuleType):
            raise BadRequest(classes.NO_GLOBALS)
        if why_not := classes.objection(cls, name):
            raise BadRequest(why_not)
        self.name = name
        self._notes = classes.limits(cls, name)
        self._is_read_only = (
            type(found := static.inherited(cls, name)) is property and not found.fset
        )
        self.instance: weakref.ref[object] | _Grip
        try:
            self.instance = weakref.ref(instance)
        except TypeError:
            self.instance = _Grip(instance)
            self._notes.append("its class has no __weakref__, so the object may be freed late")
        names = [each for each in [*dict.keys(static.instance_dict(instance))] if type(each) is str]
        if found is MISSING and name not in names:
            self._notes.insert(0, f"it had no attribute {name} as yet{suggestion(name, names)}")

    def standing(self) -> Standing:
        if isinstance(self.instance, _Grip):
            self.instance.loosen()
        if self.instance() is None:
            return Standing("gone", "its object has been freed")
        return Standing("enabled", "; ".join(self._notes))

    def check(self, on: On) -> None:
        if self._is_read_only and not on.reads:
            raise BadRequest(f"{self.name} is a property with no setter, so it is never written")


def of_object(owner: object, name: str) -> Subject:
    """A class stands for all its instances."""
    if issubclass(type(owner), type):
        cls: type = owner  # type: ignore[assignment]
        return ClassMember(classes.spelling_of(cls), name)
    return Attribute(owner, name)


def find_in(context: PythonContext, frame: PythonFrame | None, text: str, leash: Leash) -> Subject:
    real, text = frame.frame if frame else None, text.strip()
    setting = (real.f_code.co_qualname, is_function(real.f_code)) if real else ("<module>", False)
    try:
        target = snippets.compile_target(text, *setting)
    except Exception:  # It is no place, or no Python at all.
        raise ScriptFailed(f"{text[:60]} is no attribute, such as self.hp or Player.hp") from None
    if target.key is not None:
        raise BadRequest("an item of a Python container cannot be watched, only an attribute")
    if target.owner is None:
        raise BadRequest(_why_no_name(real, target.name))
    while text.endswith(")"):
        text = text[1:-1].strip()
    return of_object(context.evaluate(frame, text.rpartition(".")[0], leash), target.name)


def _why_no_name(frame: FrameType | None, name: str) -> str:
    names = FrameNames(frame, {})
    if names.is_slot(name):
        return f"{name} is a local variable; only an attribute can be watched, such as self.{name}"
    if names.is_defined(name):
        return f"{name} is a global, and {classes.NO_GLOBALS}"
    return f"there is no variable {name} here; an attribute needs its object, as in self.{name}"
