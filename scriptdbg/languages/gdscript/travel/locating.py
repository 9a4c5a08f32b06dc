"""From what a user typed, or from a container, to a route. The run must be at rest."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, cast

from scriptdbg.analysis.watching.targets import suggestion
from scriptdbg.core.errors import BadRequest, ScriptFailed
from scriptdbg.core.leash import Leash
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg.languages.gdscript.travel.routes import (
    NAME_CHARACTERS,
    LocalRoot,
    Route,
    Step,
    VariableRoot,
    frames_of,
)
from scriptdbg_vm.probes.accesses import ABSENT, Container, value_of
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property, Symbol
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.parser import parse_snippet
from scriptdbg_vm.syntax.source import CompileError, Source
from scriptdbg_vm.values.containers import Array, BaseArray, Dictionary
from scriptdbg_vm.values.conversion import ConversionError, admit_key
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.types import type_name

MAX_VISITS = 200_000
"""Values that a search for a container looks at."""

_Lead = tuple[Value, Callable[[], VariableRoot | LocalRoot], tuple[Hashable, ...]]


class Expression:
    """A variable, an element or a key as a user types it, split before its last part."""

    def __init__(
        self, context: ScriptContext, frame: ScriptFrame | None, text: str, leash: Leash
    ) -> None:
        self.text = text = text.strip().replace("\t", " ").replace("\n", " ")
        try:
            statement = parse_snippet(Source("<expression>", text))
        except CompileError as error:
            raise ScriptFailed(error.message) from None
        node = statement.expression if isinstance(statement, ast.ExpressionStatement) else None
        if not isinstance(node, ast.Name | ast.Attribute | ast.Index):
            raise ScriptFailed(f"{text[:60]} is no variable, such as hp, enemy.hp or items[2]")
        self.name = node.name if isinstance(node, ast.Name) else None
        self.base_text = text[: node.column - 1]
        self._context, self._frame, self._leash, self._node = context, frame, leash, node

    def base_and_key(self) -> tuple[Any, Any]:
        """Only these are evaluated, so the variable's own getter does not run."""
        context, frame, leash = self._context, self._frame, self._leash
        base = context.evaluate(frame, self.base_text, leash)
        if isinstance(self._node, ast.Attribute):
            return base, StringName(self._node.name)
        rest = self.text[len(self.base_text) :]
        (key,) = cast(Array, context.evaluate(frame, rest, leash)).items  # `[2]` is an array too.
        return base, key

    def key_in(self, container: Container, key: Value) -> Hashable:
        """As a probe is told it."""
        if isinstance(container, Dictionary):
            try:
                return admit_key(container, key)
            except (ConversionError, ScriptError) as error:
                raise BadRequest(str(error)) from None
        size = len(container.items)
        if type(key) is not int:
            raise BadRequest(f"{self.base_text} is an array, so its index must be an int")
        if not -size <= key < size:
            raise BadRequest(f"{self.base_text} has {size} elements, and none at {key}")
        return key % size

    def route(self) -> Route:
        """Raises `BadRequest` or `ScriptFailed`."""
        if self.name is not None:
            return Route(self._root_named(self.name))
        base, key = self.base_and_key()
        if isinstance(base, Object) and isinstance(key, str):
            if base.freed:
                raise BadRequest(f"{self.base_text} has been freed")
            return Route(_variable(base, base.find(str(key)), str(key), self.base_text))
        if isinstance(base, BaseArray | Dictionary):
            step = Step.to_element(self.key_in(base, key))
            if (route := self.route_to_base(base)) is None:
                raise BadRequest(f"no variable holds {self.base_text}, so it has no past to search")
            return route.then(step)
        step = Step.to_part(str(key)) if isinstance(key, str) else Step.to_element(key)
        if step.taken_from(base) is ABSENT:
            shown = f"{values.brief(base, NAME_CHARACTERS)}, a {type_name(base)}"
            raise BadRequest(f"{self.base_text} is {shown}, which has no such part")
        return self._base().route().then(step)

    def route_to_base(self, container: Container) -> Route | None:
        """A local is often a short-lived name for what a member has held all along."""
        typed = None
        with suppress(BadRequest, ScriptFailed):
            typed = self._base().route()
        if typed is not None and typed.value() is not container:  # It came from a getter.
            typed = None
        if typed is not None and isinstance(typed.root, VariableRoot):
            return typed
        return _search(self._context.vm.machine, container) or typed

    def _base(self) -> Expression:
        return Expression(self._context, self._frame, self.base_text, self._leash)

    def _root_named(self, name: str) -> VariableRoot | LocalRoot:
        frame = self._frame.vm if self._frame else self._context.idle_frame()
        if frame is None:
            raise BadRequest(f"there is no frame in which to find {name}")
        in_scope = frame.code.locals_at(frame.pc)
        if local := next((each for each in reversed(in_scope) if each.name == name), None):
            if local.constant is not None:
                raise BadRequest(f"{name} is a constant, so nothing writes it")
            if not hasattr(frame, "born"):
                raise BadRequest(f"the call that has {name} has yet to begin")
            return LocalRoot(self._context.vm.machine, frame, local)
        if (instance := frame.instance) is not None and name in instance.cls.visible:
            return _variable(instance, instance.find(name), name, "self")
        cls: ScriptClass | None = frame.code.owner
        names = [each.name for each in in_scope]
        while cls is not None:
            if (symbol := cls.find(name)) is not None and name in cls.visible:
                return _variable(cls, symbol, name, cls.name)
            names += (it for it, symbol in cls.visible.items() if isinstance(symbol, Field))
            cls = cls.outer
        raise BadRequest(f"there is no variable {name} here{suggestion(name, names)}")


def _variable(holder: Object, symbol: Symbol | None, name: str, holder_text: str) -> VariableRoot:
    if symbol is None:
        names = (
            it for it, each in holder.cls.visible.items() if isinstance(each, Field | Property)
        )
        raise BadRequest(f"{holder_text} has no variable {name}{suggestion(name, names)}")
    if not isinstance(symbol, Field | Property):
        raise BadRequest(f"{name} is not a variable, so nothing writes it")
    if isinstance(symbol, Property) and symbol.set is None:
        raise BadRequest(f"{name} is read-only, so no script writes it")
    return VariableRoot(holder, symbol)


def _search(machine: Machine, wanted: Container) -> Route | None:
    """The shortest from a member or a static, or else from the oldest call's local."""
    frames = [each for each in frames_of(machine) if hasattr(each, "born")]
    frames.sort(key=lambda each: each.born)
    classes = [cls for script in machine.loader.scripts() for cls in script.classes]
    near = [it for frame in frames[::-1] for it in frame.registers if isinstance(it, Object)]
    of_objects: list[_Lead] = [(it, _no_root, ()) for it in near + classes]
    of_objects += [(it, _no_root, ()) for it in machine.objects.owned()]
    of_locals: list[_Lead] = [
        (frame.registers[local.register], partial(LocalRoot, machine, frame, local), ())
        for frame in frames
        for local in frame.code.locals_at(frame.pc)
        if local.constant is None
    ]
    for leads in of_objects, of_locals:
        for value, make_root, keys in islice(_spread(leads), MAX_VISITS):
            if value is wanted:
                return Route(make_root(), tuple(map(Step.to_element, keys)))
    return None


def _no_root() -> VariableRoot:
    raise AssertionError("an object is no container")


def _spread(leads: list[_Lead]) -> Iterator[_Lead]:
    """Breadth first."""
    queue, seen = deque([iter(leads)]), set[int]()
    while queue:
        for lead in queue.popleft():
            yield lead
            value = lead[0]
            if (isinstance(value, Object) or type(value) in CONTAINERS) and id(value) not in seen:
                seen.add(id(value))
                queue.append(_within(*lead))


def _within(
    value: Value, make_root: Callable[[], VariableRoot | LocalRoot], keys: tuple[Hashable, ...]
) -> Iterator[_Lead]:
    if isinstance(value, Dictionary):
        yield from ((it, make_root, (*keys, key)) for key, it in value.entries.items())
    elif isinstance(value, Array):
        yield from ((it, make_root, (*keys, index)) for index, it in enumerate(value.items))
    elif isinstance(value, Object):
        is_class = isinstance(value, ScriptClass)
        for symbol in (value if isinstance(value, ScriptClass) else value.cls).visible.values():
            if isinstance(symbol, Field) and symbol.static == is_class:
                yield value_of(value, symbol), partial(VariableRoot, value, symbol), ()
