"""Every type of node, described once for the reader, the compiler, the drawing and the manual."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Final, NamedTuple

from scriptdbg_vm.values.types import BOOL, INT, NODE_PATH, VARIANT, Type

TARGET: Final = "target"
"""The input for the object that a node works on."""


class Role(Enum):
    EVENT = "event"
    EXECUTION = "execution"
    DATA = "data"


class Input(NamedTuple):
    name: str
    type: Type = VARIANT
    is_required: bool = True
    default: int | None = None


@dataclass(frozen=True, eq=False)
class NodeType:
    name: str
    role: Role
    meaning: str
    needs: tuple[str, ...] = ()
    """The settings that it must have."""
    allows: tuple[str, ...] = ()
    """Those that it may have. With `arguments`, it has an input for each of those."""
    inputs: tuple[Input, ...] = ()
    outputs: tuple[str, ...] = ()
    """An event also has one for each of its parameters."""
    flows: tuple[str, ...] = ()
    """Its execution outputs. A sequence has as many as it lists."""
    operator: str = field(default="", kw_only=True)

    @property
    def is_loop(self) -> bool:
        return self.flows == _LOOP


_EVENT, _EXECUTION, _DATA = Role
_NEXT, _LOOP = ("next",), ("body", "done")
_TARGET = Input(TARGET, is_required=False)
_CONDITION = Input("condition", BOOL)
_ARITHMETIC = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "remainder": "%",
    "power": "**",
}
COMPARISONS: Final = {
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}

_TYPES = (
    NodeType("ready", _EVENT, "Runs as `_ready`.", allows=("locals",), flows=_NEXT),
    NodeType(
        "process",
        _EVENT,
        "Runs each frame, as `_process`.",
        allows=("locals",),
        outputs=("delta",),
        flows=_NEXT,
    ),
    NodeType(
        "signal",
        _EVENT,
        "Runs when this object, or the scene node at the path `source`, emits a signal.",
        needs=("signal",),
        allows=("source", "parameters", "name", "locals"),
        flows=_NEXT,
    ),
    NodeType(
        "custom",
        _EVENT,
        "A method, called `name` or else by its id.",
        allows=("name", "parameters", "returns", "locals"),
        flows=_NEXT,
    ),
    NodeType(
        "branch", _EXECUTION, "Goes one of two ways.", inputs=(_CONDITION,), flows=("true", "false")
    ),
    NodeType("sequence", _EXECUTION, "Runs each chain that `next` lists, one after another."),
    NodeType(
        "for_range",
        _EXECUTION,
        "Runs `body` for each number of `range(start, end, step)`.",
        inputs=(Input("start", INT, False, 0), Input("end", INT), Input("step", INT, False, 1)),
        outputs=("index",),
        flows=_LOOP,
    ),
    NodeType(
        "for_each",
        _EXECUTION,
        "Runs `body` for each element of an array, or each key of a dictionary.",
        inputs=(Input("items"),),
        outputs=("item",),
        flows=_LOOP,
    ),
    NodeType(
        "while",
        _EXECUTION,
        "Runs `body` for as long as the condition holds.",
        inputs=(_CONDITION,),
        flows=_LOOP,
    ),
    NodeType("break", _EXECUTION, "Leaves the innermost loop by its `done`."),
    NodeType(
        "return",
        _EXECUTION,
        "Ends the event, with a result or none.",
        inputs=(Input("value", is_required=False),),
    ),
    NodeType(
        "set",
        _EXECUTION,
        "Sets a variable or a property.",
        needs=("name",),
        inputs=(_TARGET, Input("value")),
        flows=_NEXT,
    ),
    NodeType(
        "set_index",
        _EXECUTION,
        "`target[index] = value`",
        inputs=(Input(TARGET), Input("index"), Input("value")),
        flows=_NEXT,
    ),
    NodeType(
        "print", _EXECUTION, "Prints its arguments on one line.", allows=("arguments",), flows=_NEXT
    ),
    NodeType(
        "emit",
        _EXECUTION,
        "Emits a signal.",
        needs=("signal",),
        allows=("arguments",),
        inputs=(_TARGET,),
        flows=_NEXT,
    ),
    NodeType(
        "call",
        _EXECUTION,
        "Calls a custom event, a method or a built-in function.",
        needs=("name",),
        allows=("arguments", "await", "super"),
        inputs=(_TARGET,),
        outputs=("result",),
        flows=_NEXT,
    ),
    NodeType(
        "new",
        _EXECUTION,
        "Makes an instance of a class, a script or a graph.",
        needs=("class",),
        allows=("arguments",),
        outputs=("result",),
        flows=_NEXT,
    ),
    NodeType(
        "await",
        _EXECUTION,
        "Suspends the event until a signal is emitted.",
        inputs=(Input("value"),),
        outputs=("result",),
        flows=_NEXT,
    ),
    NodeType("constant", _DATA, "A value.", inputs=(Input("value"),), outputs=("result",)),
    NodeType(
        "get",
        _DATA,
        "A variable, property, signal, method or global.",
        needs=("name",),
        inputs=(_TARGET,),
        outputs=("result",),
    ),
    NodeType(
        "index",
        _DATA,
        "`target[index]`",
        inputs=(Input(TARGET), Input("index")),
        outputs=("result",),
    ),
    NodeType("self", _DATA, "The object that runs the graph.", outputs=("result",)),
    NodeType(
        "get_node",
        _DATA,
        "A node of the scene.",
        inputs=(Input("path", NODE_PATH),),
        outputs=("result",),
    ),
    NodeType(
        "function",
        _DATA,
        "As `call`, for what only gives a value.",
        needs=("name",),
        allows=("arguments",),
        inputs=(_TARGET,),
        outputs=("result",),
    ),
    NodeType(
        "select",
        _DATA,
        "One of two values. The other is not computed.",
        inputs=(_CONDITION, Input("if_true"), Input("if_false")),
        outputs=("result",),
    ),
    *(
        NodeType(
            name,
            _DATA,
            f"`a {symbol} b`",
            inputs=(Input("a"), Input("b")),
            outputs=("result",),
            operator=symbol,
        )
        for name, symbol in (_ARITHMETIC | COMPARISONS).items()
    ),
    NodeType("negate", _DATA, "`-a`", inputs=(Input("a"),), outputs=("result",), operator="-"),
    NodeType(
        "not", _DATA, "`not a`", inputs=(Input("a", BOOL),), outputs=("result",), operator="not"
    ),
    *(
        NodeType(
            name,
            _DATA,
            f"`a {name} b`, where `b` is computed only if it matters.",
            inputs=(Input("a", BOOL), Input("b", BOOL)),
            outputs=("result",),
        )
        for name in ("and", "or")
    ),
)

NODE_TYPES: Final[Mapping[str, NodeType]] = {each.name: each for each in _TYPES}
