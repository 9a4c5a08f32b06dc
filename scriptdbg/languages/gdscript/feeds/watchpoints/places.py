"""A member of one object, an element or a key, and finding one from what a user typed."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable

from scriptdbg.analysis.watching.model import On, Place, Standing, Subject
from scriptdbg.analysis.watching.targets import ClassMember, suggestion
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.leash import Leash
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.feeds.watchpoints import classes
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg.languages.gdscript.travel.locating import Expression
from scriptdbg.languages.gdscript.travel.routes import Double, Route, lasting
from scriptdbg_vm.probes.accesses import Container
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.runtime.classes import ScriptClass, class_behind
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values.containers import BaseArray, Dictionary
from scriptdbg_vm.values.types import type_name


class Member(Place):
    def __init__(self, holder: Object, symbol: Field | Property, standing: Standing) -> None:
        self.holder: Callable[[], Object | None] = weakref.ref(holder)
        self.name = symbol.name
        self._is_read_only = isinstance(symbol, Property) and symbol.set is None
        self._standing = standing

    def standing(self) -> Standing:
        holder = self.holder()
        is_gone = holder is None or holder.freed
        return Standing("gone", "its object has been freed") if is_gone else self._standing

    def check(self, on: On) -> None:
        if self._is_read_only and not on.reads:
            raise BadRequest(f"{self.name} is read-only, so no script writes it")

    def variable(self) -> Field | Property | None:
        holder = self.holder()
        return None if holder is None else classes.variable_of(holder.cls, self.name)


class LastingMember(Member):
    """In a run that can go back, no object is gone for good."""

    def __init__(self, holder: Object, symbol: Field | Property, standing: Standing) -> None:
        super().__init__(holder, symbol, standing)
        self.holder, self._symbol = Double(holder), symbol

    def standing(self) -> Standing:
        if self.holder() is None:
            return Standing("pending", "its object does not exist at this moment")
        return self._standing

    def variable(self) -> Field | Property:
        return self._symbol


class Element(Place):
    """It stays with its container, whichever variable holds that."""

    roams = False
    """Its container may be another from one access to the next."""

    def __init__(self, container: Container, key: Hashable) -> None:
        self.container: Callable[[], Container | None] = weakref.ref(container)
        self.key: Callable[[], Hashable] = weakref.ref(key) if _is_object(key) else lambda: key
        self._has_weak_key = _is_object(key)
        self._is_read_only = container.read_only

    def standing(self) -> Standing:
        if self.container() is None:
            return Standing("gone", "its container has been freed")
        if self._has_weak_key and self.key() is None:
            return Standing("gone", "its key has been freed")
        return Standing("enabled")

    def check(self, on: On) -> None:
        if self._is_read_only and not on.reads:
            raise BadRequest("that container is read-only, so no script writes to it")


class LastingElement(Element):
    """Once the run has gone back, its container is the one that is where this one was found."""

    def __init__(self, container: Container, key: Hashable, route: Route | None) -> None:
        super().__init__(container, key)
        self.key, self._route = lasting(key), route
        self._last_seen: Callable[[], Container | None] = lambda: None

    def rewound(self) -> None:
        self.roams, self.container, self._last_seen = True, self._at_its_route, lambda: None

    def standing(self) -> Standing:
        if super().standing().state == "gone":
            return Standing("pending", "its container or its key does not exist at this moment")
        return Standing("enabled")

    def _at_its_route(self) -> Container | None:
        found = self._route.value() if self._route else None
        if type(found) in CONTAINERS:
            self._last_seen = weakref.ref(found)
        return self._last_seen()


def of_object(instance: Object, name: str) -> Subject:
    """A class stands for its static, or for all its instances."""
    if instance.freed:
        raise BadRequest("that object has been freed")
    if (cls := class_behind(instance)) is not None:
        return ClassMember(classes.spelling_of(cls), name)
    if classes.is_hosted(instance.cls):
        raise BadRequest(f"that is an object of the host's; watch it from Python, as Class.{name}")
    standing = classes.standing_of(instance.cls, name, classes.spelling_of(instance.cls))
    if (symbol := classes.variable_of(instance.cls, name)) is None:
        raise BadRequest(standing.message)
    if isinstance(symbol, Field) and symbol.static:
        return ClassMember(classes.spelling_of(symbol.owner), name)
    kind = Member if instance.machine.scheduler is None else LastingMember
    return kind(instance, symbol, standing)


def find_in(context: ScriptContext, frame: ScriptFrame | None, text: str, leash: Leash) -> Subject:
    expression = Expression(context, frame, text, leash)
    if expression.name is not None:
        return _named(frame.vm if frame else context.idle_frame(), expression.name)
    base, key = expression.base_and_key()
    if isinstance(base, Object) and isinstance(key, str):
        return of_object(base, str(key))
    if isinstance(base, Dictionary | BaseArray):
        key = expression.key_in(base, key)
        if context.vm.machine.scheduler is None:
            return Element(base, key)
        return LastingElement(base, key, expression.route_to_base(base))
    base_text = expression.base_text
    why = f"{base_text} is {values.brief(base, 40)}, a {type_name(base)}"
    if isinstance(base, tuple) and isinstance(key, str):
        raise BadRequest(f"{why}, which is written whole; {classes.advice_on_part(base_text, key)}")
    raise BadRequest(f"{why}, which has no such part to watch")


def _named(frame: Frame | None, name: str) -> Subject:
    if frame is None:
        raise BadRequest(f"there is no frame in which to find {name}; give it as Class.{name}")
    if any(each.name == name for each in frame.variables()):
        raise BadRequest(f"{name} is a local; watch a member, a static, an element or a key")
    if (instance := frame.instance) is not None and name in instance.cls.visible:
        return of_object(instance, name)
    cls: ScriptClass | None = frame.code.owner
    names: list[str] = []
    while cls is not None:
        if name in cls.visible:
            return ClassMember(classes.spelling_of(cls), name)
        names += (each for each in cls.visible if classes.variable_of(cls, each))
        cls = cls.outer
    raise BadRequest(f"there is no member or static {name} here{suggestion(name, names)}")


def _is_object(key: object) -> bool:
    return isinstance(key, Object)
