"""A member of one object, an element or a key, and finding one from what a user typed."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable
from typing import Any, cast

from scriptdbg.analysis.watching.model import On, Place, Standing, Subject
from scriptdbg.analysis.watching.targets import ClassMember, suggestion
from scriptdbg.core.errors import BadRequest, ScriptFailed
from scriptdbg.core.leash import Leash
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.feeds.watchpoints import classes
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg_vm.probes.accesses import Container
from scriptdbg_vm.runtime.classes import ScriptClass, class_behind
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.parser import parse_snippet
from scriptdbg_vm.syntax.source import CompileError, Source
from scriptdbg_vm.values.containers import Array, BaseArray, Dictionary
from scriptdbg_vm.values.conversion import ConversionError, admit_key
from scriptdbg_vm.values.errors import ScriptError
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.types import type_name


class Member(Place):
    def __init__(self, holder: Object, symbol: Field | Property, standing: Standing) -> None:
        self.holder = weakref.ref(holder)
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


class Element(Place):
    """It stays with its container, whichever variable holds that."""

    def __init__(self, container: Container, key: Hashable) -> None:
        self.container = weakref.ref(container)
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
    return Member(instance, symbol, standing)


def find_in(context: ScriptContext, frame: ScriptFrame | None, text: str, leash: Leash) -> Subject:
    """Only the base is evaluated, so the variable's own getter does not run."""
    text = text.strip().replace("\t", " ").replace("\n", " ")
    try:
        statement = parse_snippet(Source("<expression>", text))
    except CompileError as error:
        raise ScriptFailed(error.message) from None
    node = statement.expression if isinstance(statement, ast.ExpressionStatement) else None
    if isinstance(node, ast.Name):
        return _named(frame.vm if frame else context.idle_frame(), node.name)
    if not isinstance(node, ast.Attribute | ast.Index):
        raise ScriptFailed(f"{text[:60]} is no variable, such as hp, enemy.hp or items[2]")
    base_text, rest = text[: node.column - 1], text[node.column - 1 :]
    base = context.evaluate(frame, base_text, leash)
    if isinstance(node, ast.Attribute):
        return _part_of(base, base_text, StringName(node.name))
    (key,) = cast(Array, context.evaluate(frame, rest, leash)).items  # `[2]` is an array too.
    return _part_of(base, base_text, key)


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


def _part_of(base: object, base_text: str, key: Any) -> Subject:
    if isinstance(base, Object) and isinstance(key, str):
        return of_object(base, str(key))
    if isinstance(base, Dictionary):
        try:
            return Element(base, admit_key(base, key))
        except (ConversionError, ScriptError) as error:
            raise BadRequest(str(error)) from None
    if isinstance(base, BaseArray):
        if type(key) is not int:
            raise BadRequest(f"{base_text} is an array, so its index must be an int")
        if not -len(base.items) <= key < len(base.items):
            raise BadRequest(f"{base_text} has {len(base.items)} elements, and none at {key}")
        return Element(base, key % len(base.items))
    why = f"{base_text} is {values.brief(base, 40)}, a {type_name(base)}"
    if isinstance(base, tuple) and isinstance(key, str):
        raise BadRequest(f"{why}, which is written whole; {classes.advice_on_part(base_text, key)}")
    raise BadRequest(f"{why}, which has no such part to watch")


def _is_object(key: object) -> bool:
    return isinstance(key, Object)
