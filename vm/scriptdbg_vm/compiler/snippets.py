"""An expression or an assignment that a debugger runs in the scope of a frame.

It is compiled as a function of its own, which starts with copies of the frame's locals. A local
that it assigns to is copied back once it has succeeded.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.code import Code, Local, Signature
from scriptdbg_vm.bytecode.glance import Glance, glance_at
from scriptdbg_vm.compiler.assembler import NULL, Operand
from scriptdbg_vm.compiler.calls import Use
from scriptdbg_vm.compiler.compilation import Compilation
from scriptdbg_vm.compiler.functions import FunctionCompiler
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.compiler.scope import ClassScope
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.context import Context, Frame
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.parser import parse_snippet
from scriptdbg_vm.syntax.source import CompileError, Source
from scriptdbg_vm.values.equality import truth
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import VARIANT

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.machine import Machine

_NAME = "<expression>"
_CACHE_SIZE = 512
_SIGNATURE = Signature((), 0, False, VARIANT)


@dataclass(frozen=True)
class Snippet:
    code: Code
    copies: tuple[tuple[int, int], ...]
    """For each local: its register here, and in the frame."""
    assigned: tuple[tuple[int, int], ...]
    """The same, for the local that is assigned to, if one is."""

    def run(self, aside: Context, frame: Frame | None) -> Value:
        """Return the value, or what was assigned. The frame is where it was compiled for."""
        for script in self.code.script.needs:
            aside.run(aside.machine.loader.prepare(aside, script))
        registers = self._registers_for(frame)
        result = aside.execute(partial(calls.push, aside, self.code, registers, ()))
        if frame is not None:
            for ours, theirs in self.assigned:
                frame.registers[theirs] = registers[ours]
        return result

    def is_plainly_false(self, frame: Frame) -> bool:
        """Whether reading alone shows that. If not, only `run` can tell, or word the error."""
        try:
            return self._glance is not None and not truth(self._glance(self._registers_for(frame)))
        except Exception:
            return False

    @cached_property
    def _glance(self) -> Glance | None:
        return None if self.assigned or self.code.script.needs else glance_at(self.code)

    def _registers_for(self, frame: Frame | None) -> list[Value]:
        registers = self.code.template.copy()
        if frame is not None:
            registers[0] = frame.instance
            for ours, theirs in self.copies:
                registers[ours] = frame.registers[theirs]
        return registers


def known_snippet(machine: Machine, text: str, frame: Frame | None) -> Snippet | None:
    """Find what `compile_snippet` would give, if that takes no compiling."""
    return machine.snippets.get(_key(text, frame))


def _key(text: str, frame: Frame | None) -> Hashable:
    return text, frame and (frame.code, frame.pc, frame.instance is None)


def compile_snippet(machine: Machine, text: str, frame: Frame | None) -> Snippet:
    """Compile for the place where a frame is, or else for globals only. Raises CompileFailed."""
    snippet = known_snippet(machine, text, frame)
    if snippet is None:
        with machine.loader.compiling() as compilation:
            snippet, lambdas = _compile(compilation, Source(_NAME, text), frame)
        for code in snippet.code, *lambdas:
            code.link()
        if len(machine.snippets) >= _CACHE_SIZE:
            machine.snippets.clear()
        machine.snippets[_key(text, frame)] = snippet
    return snippet


def frame_within(instance: Object) -> Frame | None:
    """A frame that never runs, for a snippet that is to see an object as `self`."""
    if instance.freed:
        return None
    cls, machine = instance.cls, instance.machine
    if not isinstance(cls, ScriptClass):  # It is seen through an empty script.
        script = Script(machine.loader.root / _NAME, _NAME, Source(_NAME, ""))
        cls = ScriptClass(machine, script, _NAME, None)
        cls.base = instance.cls
    frame = Frame()
    frame.code = Code(_NAME, cls, _SIGNATURE, 1, static=False)
    frame.pc, frame.registers, frame.target = 0, [instance], None
    return frame


def _compile(
    compilation: Compilation, source: Source, frame: Frame | None
) -> tuple[Snippet, list[Code]]:
    try:
        node = parse_snippet(source)
    except CompileError as error:
        raise CompileFailed([error]) from None
    scope = _scope(compilation, source, frame)
    static = frame is None or frame.instance is None
    code = Code(_NAME, scope.cls, _SIGNATURE, 1, static=static)
    code.script = scope.script
    compiler = _SnippetCompiler(scope, code)
    compiler.home = frame.code.name if frame else _NAME
    copies = compiler.adopt(frame.code.locals_at(frame.pc) if frame else [])
    with compilation.bounded(source, node):
        compiler.compile(node)
    target = _root_name(node.target) if isinstance(node, ast.Assignment) else None
    assigned = (copies[target],) if target in copies else ()
    return Snippet(code, tuple(copies.values()), assigned), compiler.lambdas


def _scope(compilation: Compilation, source: Source, frame: Frame | None) -> ClassScope:
    """The snippet gets a script of its own, beside the frame's, to hold its text and its needs."""
    path = frame.code.script.path if frame else compilation.project.root / _NAME
    script = Script(path, _NAME, source)
    if frame is not None:
        return ClassScope(compilation, frame.code.owner, script)
    cls = ScriptClass(compilation.machine, script, _NAME, None)
    cls.base = REF_COUNTED
    return ClassScope(compilation, cls, script)


def _has_call(node: object) -> bool:
    if isinstance(node, tuple):
        return any(map(_has_call, node))
    if isinstance(node, (ast.Call, ast.SuperCall)):
        return True
    return is_dataclass(node) and any(_has_call(getattr(node, each.name)) for each in fields(node))


def _root_name(node: ast.Expression) -> str | None:
    while isinstance(node, (ast.Attribute, ast.Index)):
        node = node.base
    return node.name if isinstance(node, ast.Name) else None


class _SnippetCompiler(FunctionCompiler):
    def adopt(self, locals_: list[Local]) -> dict[str, tuple[int, int]]:
        """Declare a frame's locals. Return where each variable is here, and in the frame."""
        copies = {}
        for local in locals_:
            if local.constant is not None:
                self.declare_constant(local.name, local.constant)
            else:
                register = self.out.fresh_register()
                self.blocks[0][local.name] = self.out.name(
                    local.name, local.type, local.kind, register
                )
                copies[local.name] = register, local.register
        return copies

    def compile(self, node: ast.ExpressionStatement | ast.Assignment) -> None:
        self.out.entry()
        self.begin(node)
        result: Operand = NULL
        if isinstance(node, ast.Assignment):
            self.assignment(node)
            if not _has_call(node.target):  # Reading it back must not make a call twice.
                result = self.expression(node.target)
        elif isinstance(node.expression, (ast.Call, ast.SuperCall)):
            result = self.call_for(Use.RETURNED, node.expression)
        else:
            result = self.expression(node.expression)
        if self.code.is_coroutine:
            self.problem(node, 'An evaluated expression cannot use "await".')
        self.finish(result)
