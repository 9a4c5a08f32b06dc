"""A quick test of a breakpoint's conditions, so that a false one costs a hot loop little.

A gate only turns passes away. Any that it lets through are judged by the core, which evaluates the
condition again, on a leash. So only conditions that can be asked twice get a gate.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence
from types import CodeType, FrameType, FunctionType
from typing import Any

from scriptdbg.languages.python.compiling import compile_quietly, parse_quietly
from scriptdbg.languages.python.frame_locals import is_function, namespace, slot_names

Gate = Callable[[FrameType], object]

_PLAIN_NODES = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice),
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Tuple, ast.List, ast.Set),
    *(ast.Load, ast.boolop, ast.operator, ast.unaryop, ast.cmpop),
)
_PLAIN_FUNCTIONS = {"abs", "id", "isinstance", "len", "round", "type"}
_PLAIN_METHODS = {"endswith", "startswith"}
_TEMPLATE = "lambda __frame, __globals: __frame.f_globals is not __globals"
_WITH_LOCALS = " or (__locals := __frame.f_locals) is None"


class _ReadFromFrame(ast.NodeTransformer):
    def __init__(self, code: CodeType) -> None:
        self.is_used = False
        self._locals = slot_names(code)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._locals:
            return node
        self.is_used = True
        return ast.Subscript(ast.Name("__locals", ast.Load()), ast.Constant(node.id), ast.Load())


def make_gate(frame: FrameType, conditions: Sequence[str | None]) -> Gate | None:
    """For frames of the same code. The gate may raise whatever the conditions do."""
    code = frame.f_code
    if not conditions or not (is_function(code) or namespace(frame) is frame.f_globals):
        return None
    try:
        trees = [parse_quietly(condition or "", "eval") for condition in conditions]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if not all(_is_plain(node) for tree in trees for node in ast.walk(tree)):
        return None
    reader = _ReadFromFrame(code)
    tests = [reader.visit(tree).body for tree in trees]
    # A trace function that takes `f_locals` has it written back, over other threads' changes.
    if reader.is_used and sys.version_info < (3, 12) and (code.co_cellvars or code.co_freevars):
        return None
    template: Any = parse_quietly(_TEMPLATE + _WITH_LOCALS * reader.is_used, "eval")
    template.body.body = ast.BoolOp(ast.Or(), [template.body.body, *tests])
    constants = compile_quietly(ast.fix_missing_locations(template), __file__, "eval").co_consts
    gate = next(each for each in constants if isinstance(each, CodeType))
    return FunctionType(gate, frame.f_globals, argdefs=(frame.f_globals,))


def _is_plain(node: ast.AST) -> bool:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) if name.startswith("__"):
            return False  # It may need mangling, or be one of the gate's own.
        case ast.Call(ast.Name(name)):
            return name in _PLAIN_FUNCTIONS
        case ast.Call(ast.Attribute(attr=name)):
            return name in _PLAIN_METHODS
    return isinstance(node, _PLAIN_NODES)
