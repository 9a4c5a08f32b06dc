"""One activation of a script function, and where its result goes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import Type

if TYPE_CHECKING:
    from scriptdbg_vm.bytecode.code import Code
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.objects import Object

VariableKind = Literal["parameter", "capture", "local", "constant", "member", "static", "property"]


class Variable(NamedTuple):
    """A name as a debugger shows it."""

    name: str
    type: Type
    value: Value
    kind: VariableKind


class Place(NamedTuple):
    """Where a frame is."""

    function: str
    path: str
    """From the working directory, if it lies within."""
    line: int

    @property
    def node(self) -> str | None:
        """In a graph, the id of the node."""
        return None

    @property
    def where(self) -> str:
        return f"{self.path}#{self.node}" if self.node else f"{self.path}:{self.line}"


class _NodePlace(Place):
    """Hosts unpack a place into three, so the node is no field."""

    node: str | None = None


class Continuation:
    """Work in Python that waits for the result of a script call."""

    __slots__ = ("then",)
    then: Target
    """Where its own result goes."""

    def resume(self, context: Context, value: Value) -> Value:
        """Take the call's result. Return this one's own, or PENDING."""
        raise NotImplementedError

    def awaiter(self) -> Frame | None:
        """Return the suspended frame that goes on with the result, if one does."""
        return None

    def suspended_instance(self) -> Object | None:
        """Return the `self` that the frame gave up when it was suspended."""
        return None


Target: TypeAlias = int | Continuation | None
"""Where a result goes: a register of the frame below, a continuation, or nowhere."""


class FrameWatcher:
    """Hears when one frame, which is on top, leaves its stack other than by returning."""

    __slots__ = ()

    def suspending(self) -> None:
        pass

    def resumed(self, context: Context) -> None:
        pass

    def failing(self) -> None:
        """An error or an abort is about to end it."""

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """It is no part of the program, so a checkpoint has None in its place."""
        return type(None), ()


class Frame:
    """Has no `__init__`, which would double the cost of making one: callers set the fields."""

    __slots__ = ("at", "before", "born", "code", "followed", "pc", "registers", "target", "watcher")
    code: Code
    registers: list[Value]
    pc: int
    """The instruction that is running. When the frame is on top again, the next one runs."""
    target: Target
    followed: bool
    """Set by a debugger, to hear when this frame returns, suspends or resumes."""
    watcher: FrameWatcher | None
    """Hardly any frame has this field at all."""
    # A seeded run sets these from the first statement on. Each is the point at which one began.
    born: int
    at: int
    before: int

    @property
    def line(self) -> int:
        """In a graph this is a position, for `Script.locate`."""
        return self.code.lines[max(self.pc, 0)]

    @property
    def instance(self) -> Object | None:
        """`self`: None in a static function, and in a lambda that does not use it."""
        instance: Object | None = self.registers[0]
        if instance is None and isinstance(self.target, Continuation):
            return self.target.suspended_instance()
        return instance

    def place(self) -> Place:
        source = self.code.script.source
        line, node = source.locate(self.line)
        if node is None:
            return Place(self.code.qualified_name, source.name, line)
        place = _NodePlace(self.code.qualified_name, source.name, line)
        place.node = node
        return place

    def variables(self) -> list[Variable]:
        """List the locals that are in scope, in the order of their declarations."""
        return [
            Variable(local.name, local.type, self.registers[local.register], local.kind)
            for local in self.code.locals_at(self.pc)
        ]

    def awaiters(self) -> list[Frame]:
        """List the suspended frames that wait for this one's result, nearest first."""
        chain: list[Frame] = []
        frame = self
        while isinstance(frame.target, Continuation) and (awaiter := frame.target.awaiter()):
            chain.append(awaiter)
            frame = awaiter
        return chain

    def __repr__(self) -> str:
        return f"<frame {self.code.qualified_name}:{self.line}>"
