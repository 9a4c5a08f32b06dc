"""The syntax tree. It holds all of GDScript, including what later stages refuse.

Nodes hash by identity, and their fields can be matched by position. Parentheses leave no node.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def _node(cls: type[_T]) -> type[_T]:
    return dataclass(eq=False, slots=True)(cls)


@_node
class Node:
    """Lines and columns count from one.

    An operator, attribute or index is placed at its operator, a call at its callee's place, and
    everything else at its first token.
    """

    line: int = field(kw_only=True)
    column: int = field(kw_only=True, repr=False)


@_node
class TypeName(Node):
    """`int`, `void`, `Outer.Inner`, `Array[int]` or `Dictionary[String, int]`."""

    names: tuple[str, ...]
    arguments: tuple[TypeName, ...] = ()


@_node
class Annotation(Node):
    name: str
    """Without the `@`."""
    arguments: tuple[Expression, ...]


# Expressions


@_node
class Literal(Node):
    """An int is already in the signed 64-bit range. `PI`, `TAU`, `INF` and `NAN` are names."""

    value: bool | int | float | str | None


@_node
class StringNameLiteral(Node):
    """`&"text"`, or the key in `{text = 1}`."""

    text: str


@_node
class NodePathLiteral(Node):
    text: str


@_node
class GetNode(Node):
    """`$A/B` has the path "A/B", and `%A` has "%A"."""

    path: str


@_node
class Name(Node):
    name: str


@_node
class Self(Node):
    pass


@_node
class ArrayLiteral(Node):
    items: tuple[Expression, ...]


@_node
class DictionaryLiteral(Node):
    entries: tuple[tuple[Expression, Expression], ...]


@_node
class Unary(Node):
    operator: str
    """`-`, `+`, `~` or `not`, which also stands for `!`."""
    operand: Expression


@_node
class Binary(Node):
    """`a not in b` is a `not` around an `in`."""

    operator: str
    """One of `+ - * / % ** << >> & | ^ == != < <= > >= in`."""
    left: Expression
    right: Expression


@_node
class Logical(Node):
    operator: str
    """`and` or `or`, which also stand for `&&` and `||`."""
    left: Expression
    right: Expression


@_node
class Ternary(Node):
    condition: Expression
    if_true: Expression
    if_false: Expression


@_node
class Cast(Node):
    value: Expression
    type: TypeName


@_node
class TypeTest(Node):
    """`a is T`. `a is not T` is a `not` around it."""

    value: Expression
    type: TypeName


@_node
class Await(Node):
    value: Expression


@_node
class Attribute(Node):
    base: Expression
    name: str


@_node
class Index(Node):
    base: Expression
    index: Expression


@_node
class Call(Node):
    callee: Name | Attribute
    arguments: tuple[Expression, ...]


@_node
class SuperCall(Node):
    method: str | None
    """None in `super(...)`, which calls the base's version of the enclosing function."""
    arguments: tuple[Expression, ...]


@_node
class Preload(Node):
    path: Expression


@_node
class Lambda(Node):
    function: Function


Expression: TypeAlias = (
    Literal
    | StringNameLiteral
    | NodePathLiteral
    | GetNode
    | Name
    | Self
    | ArrayLiteral
    | DictionaryLiteral
    | Unary
    | Binary
    | Logical
    | Ternary
    | Cast
    | TypeTest
    | Await
    | Attribute
    | Index
    | Call
    | SuperCall
    | Preload
    | Lambda
)


# Match patterns


@_node
class ValuePattern(Node):
    value: Expression


@_node
class WildcardPattern(Node):
    pass


@_node
class BindPattern(Node):
    name: str


@_node
class ArrayPattern(Node):
    items: tuple[Pattern, ...]
    open_ended: bool
    """It ends in `..`."""


@_node
class DictionaryPattern(Node):
    entries: tuple[tuple[Expression, Pattern | None], ...]
    """A key with no pattern only has to be there."""
    open_ended: bool


Pattern: TypeAlias = ValuePattern | WildcardPattern | BindPattern | ArrayPattern | DictionaryPattern


# Statements


@_node
class Variable(Node):
    """A local or a member. Only a member can be static, or have accessors or annotations."""

    name: str
    type: TypeName | None
    inferred: bool
    """Declared with `:=`."""
    value: Expression | None
    static: bool = False
    getter: Function | Name | None = None
    """An inline `get:` is a function called `@NAME_getter`; `get = method` is a name."""
    setter: Function | Name | None = None
    annotations: tuple[Annotation, ...] = ()


@_node
class Constant(Node):
    name: str
    type: TypeName | None
    value: Expression


@_node
class Assignment(Node):
    target: Name | Attribute | Index
    operator: str | None
    """The binary operator of a compound assignment: `+` for `+=`."""
    value: Expression


@_node
class ExpressionStatement(Node):
    expression: Expression


@_node
class Branch(Node):
    """An `if` or an `elif`."""

    condition: Expression
    body: Block


@_node
class If(Node):
    branches: tuple[Branch, ...]
    otherwise: Block
    """Empty when there is no `else`."""


@_node
class While(Node):
    condition: Expression
    body: Block


@_node
class For(Node):
    name: str
    type: TypeName | None
    iterable: Expression
    body: Block


@_node
class MatchArm(Node):
    patterns: tuple[Pattern, ...]
    guard: Expression | None
    body: Block


@_node
class Match(Node):
    subject: Expression
    arms: tuple[MatchArm, ...]


@_node
class Return(Node):
    value: Expression | None


@_node
class Assert(Node):
    condition: Expression
    message: Expression | None


@_node
class Break(Node):
    pass


@_node
class Continue(Node):
    pass


@_node
class Pass(Node):
    pass


@_node
class Breakpoint(Node):
    pass


Statement: TypeAlias = (
    Variable
    | Constant
    | Assignment
    | ExpressionStatement
    | If
    | While
    | For
    | Match
    | Return
    | Assert
    | Break
    | Continue
    | Pass
    | Breakpoint
)
Block: TypeAlias = tuple[Statement, ...]


# Class members


@_node
class Parameter(Node):
    name: str
    type: TypeName | None
    inferred: bool
    default: Expression | None


@_node
class Function(Node):
    name: str | None
    """None only for an unnamed lambda."""
    parameters: tuple[Parameter, ...]
    rest: Parameter | None
    """`...name`, which collects the remaining arguments."""
    return_type: TypeName | None
    body: Block
    """Empty only for an `@abstract` function."""
    static: bool = False
    annotations: tuple[Annotation, ...] = ()


@_node
class Signal(Node):
    name: str
    parameters: tuple[Parameter, ...]


@_node
class Enumerator(Node):
    name: str
    value: Expression | None


@_node
class Enum(Node):
    name: str | None
    enumerators: tuple[Enumerator, ...]


@_node
class Extends(Node):
    """`extends A.B`, `extends "path.gd"` or `extends "path.gd".B`."""

    path: str | None
    names: tuple[str, ...]


@_node
class Class(Node):
    """A whole script or an inner class."""

    name: str | None
    """A script's `class_name`, if it has one."""
    extends: Extends | None
    members: tuple[Member, ...]
    annotations: tuple[Annotation, ...] = ()


Member: TypeAlias = Variable | Constant | Function | Signal | Enum | Class
