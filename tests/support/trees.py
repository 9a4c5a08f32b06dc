"""Writes syntax trees as short text, so that tests can state the shape that they expect."""

from dataclasses import fields

from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.parser import parse_script, parse_snippet
from scriptdbg_vm.syntax.source import Source

_PLACE_FIELDS = {"line", "column"}


def sketch(node):
    """`(Kind field...)` without the empty fields; names, literals and operators are bare."""
    match node:
        case ast.Name(name):
            return name
        case ast.Literal(value):
            return repr(value)
        case ast.TypeName(names, arguments):
            return ".".join(names) + (sketch(arguments) if arguments else "")
        case ast.ExpressionStatement(expression):
            return sketch(expression)
        case ast.Unary(operator, operand):
            return f"({operator} {sketch(operand)})"
        case ast.Binary(operator, left, right) | ast.Logical(operator, left, right):
            return f"({sketch(left)} {operator} {sketch(right)})"
        case ast.Node():
            values = [(f.name, getattr(node, f.name)) for f in fields(node)]
            parts = [
                name if value is True else sketch(value)
                for name, value in values
                if value and name not in _PLACE_FIELDS
            ]
            return f"({' '.join([type(node).__name__, *parts])})"
        case tuple():
            return f"[{' '.join(map(sketch, node))}]"
    return str(node)


def script_tree(text):
    return parse_script(Source("test.gd", text))


def snippet_tree(text):
    return parse_snippet(Source("test.gd", text))
