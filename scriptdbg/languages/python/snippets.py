"""Compiling what a user typed, so that it means what it would in the frame's own code."""

from __future__ import annotations

import ast
import functools
import textwrap
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple, TypeVar

from scriptdbg.core.errors import ScriptFailed
from scriptdbg.languages.python.compiling import compile_quietly, parse_quietly

FILENAME = "<console>"

FRAME_CALLS = {f"<{name}>": name for name in ("super", "locals", "vars", "dir")}
"""With no arguments these look at their caller, so each such call becomes a name to look up."""

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)

_Node = TypeVar("_Node", bound=ast.AST)


class Step:
    """One statement or expression. `code` looks up names in a mapping, which code in a nested scope
    cannot do. So a step that has such a scope runs as a closure instead."""

    def __init__(self, node: ast.stmt | ast.expr) -> None:
        self._node = node.value if isinstance(node, ast.Expr) else node
        if isinstance(self._node, ast.expr):
            self.code = compile_quietly(ast.Expression(self._node), FILENAME, "eval")
        else:
            self.code = compile_quietly(ast.Module([self._node], []), FILENAME, "exec")
        nodes = list(ast.walk(node))
        self.has_scopes = any(isinstance(each, _SCOPES) for each in nodes)
        self.deleted = [
            each.id
            for each in _in_own_scope(node)
            if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Del)
        ]
        self.bound: frozenset[str] = frozenset()
        self.names: tuple[str, ...] = ()
        """For a closure, all that it may take from the frame."""
        self._closures: dict[tuple[str, ...], CodeType] = {}
        if self.has_scopes:
            alone = self._as_function([], [])
            self.bound = frozenset(alone.co_varnames + alone.co_cellvars)
            used = {each.id for each in nodes if isinstance(each, ast.Name)}
            self.names = tuple(sorted(used | self.bound))

    def closure(self, captured: tuple[str, ...]) -> CodeType:
        """A function's code, in which these of `names` are free and the rest are global."""
        if captured not in self._closures:
            rest = [name for name in self.names if name not in captured]
            self._closures[captured] = self._as_function(list(captured), rest)
        return self._closures[captured]

    def _as_function(self, free: list[str], global_: list[str]) -> CodeType:
        module = parse_quietly("def outer():\n def inner(): pass", "exec")
        outer, inner = (each for each in ast.walk(module) if isinstance(each, ast.FunctionDef))
        inner.name = FILENAME
        inner.body = [ast.Return(self._node) if isinstance(self._node, ast.expr) else self._node]
        outer.body.insert(0, ast.Global([FILENAME]))  # Keeps `outer` out of qualified names.
        if global_:
            inner.body.insert(0, ast.Global(global_))
        if free:
            inner.body.insert(0, ast.Nonlocal(free))
            outer.args.args = [ast.arg(name) for name in free]
        code = compile_quietly(ast.fix_missing_locations(module), FILENAME, "exec")
        return _only_function(_only_function(code))


class Snippet(NamedTuple):
    steps: tuple[Step, ...]
    declared_global: frozenset[str]


class Target(NamedTuple):
    """A name, `owner.name` or `owner[key]`."""

    name: str = ""
    owner: Step | None = None
    key: Step | None = None


@functools.lru_cache(maxsize=256)
def compile_snippet(text: str, qualname: str, is_function: bool, mode: str) -> Snippet:
    """For the frame whose code has that qualified name. `mode` is `exec` or `eval`."""
    tree = _parse(text, mode)
    compile_quietly(tree, FILENAME, mode)  # Refuses `return`, `yield` and the like.
    declared: set[str] = set()
    tree = _rewrite(tree, enclosing_class(qualname, is_function), declared)
    assert isinstance(tree, ast.Expression | ast.Module)
    nodes = [tree.body] if isinstance(tree, ast.Expression) else tree.body
    return Snippet(tuple(Step(node) for node in nodes), frozenset(declared))


def compile_target(text: str, qualname: str, is_function: bool) -> Target:
    match _rewrite(_parse(text, "eval"), enclosing_class(qualname, is_function), set()):
        case ast.Expression(ast.Name(name)) if name not in FRAME_CALLS:
            return Target(name)
        case ast.Expression(ast.Attribute(owner, name)):
            return Target(name, Step(owner))
        case ast.Expression(ast.Subscript(owner, key)):
            return Target(owner=Step(owner), key=Step(key))
    raise ScriptFailed(f"{text[:60]} cannot be set: give a name, an attribute or an item")


def enclosing_class(qualname: str, is_function: bool) -> str:
    """The qualified name of the innermost class that the code is written in, or nothing."""
    parts = qualname.split(".")
    followers = [*parts[1:], "<locals>" if is_function else ""]
    for index in reversed(range(len(parts))):
        if followers[index] != "<locals>" and not parts[index].startswith("<"):
            return ".".join(parts[: index + 1])
    return ""


def _parse(text: str, mode: str) -> ast.AST:
    if not text.strip():
        raise ScriptFailed("there is nothing to evaluate")
    is_indented = text.lstrip("\r\n")[0] in " \t"  # Else dedenting could only spoil a string.
    return parse_quietly(textwrap.dedent(text).lstrip() if is_indented else text, mode)


def _rewrite(tree: _Node, class_qualname: str, declared: set[str]) -> _Node:
    _OwnScope(declared).visit(tree)
    if prefix := class_qualname.rpartition(".")[2].lstrip("_"):
        _Mangler(f"_{prefix}").visit(tree)
    return ast.fix_missing_locations(tree)


class _OwnScope(ast.NodeTransformer):
    """Rewrites what depends on the scope that it runs in. Definitions have their own."""

    def __init__(self, declared: set[str]) -> None:
        self._declared = declared

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, _DEFINITIONS):
            return node
        match self.generic_visit(node):
            case ast.Call(ast.Name(name), [], []) if f"<{name}>" in FRAME_CALLS:
                return ast.copy_location(ast.Name(f"<{name}>", ast.Load()), node)
            case ast.Global(names):
                self._declared.update(names)
                return ast.Pass()
            case ast.AnnAssign(target, _, value):  # It would write to `__annotations__`.
                return ast.copy_location(ast.Assign([target], value) if value else ast.Pass(), node)
        return node


class _Mangler(ast.NodeVisitor):
    """Spells private names as the compiler does inside the class."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def visit(self, node: ast.AST) -> None:
        match node:
            case ast.ClassDef():
                return
            case ast.Name():
                node.id = self._mangle(node.id)
            case ast.Attribute():
                node.attr = self._mangle(node.attr)
            case ast.arg():
                node.arg = self._mangle(node.arg)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                node.name = self._mangle(node.name)
        self.generic_visit(node)

    def _mangle(self, name: str) -> str:
        return self._prefix + name if name.startswith("__") and not name.endswith("__") else name


def _in_own_scope(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, _SCOPES):
            pending.extend(ast.iter_child_nodes(node))


def _only_function(code: CodeType) -> CodeType:
    return next(each for each in code.co_consts if isinstance(each, CodeType))
