"""Compiling a script together with all the new scripts that it needs.

Declarations may refer to each other in any order and across files that preload each other, so
opening a file only lists what it declares, and each declaration is resolved when first asked for.
Bodies are compiled once all that is done. Problems are collected, and compiling goes on past them.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable as Function
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scriptdbg_vm.compiler.allowance import Allowance
from scriptdbg_vm.compiler.declarations import Outline
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.native import Class, NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.symbols import Symbol
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.parser import parse_script
from scriptdbg_vm.syntax.source import CompileError, Source, is_graph

if TYPE_CHECKING:
    from scriptdbg_vm.project.layout import Project
    from scriptdbg_vm.runtime.machine import Machine

_Outliner = Function[[ScriptClass], Outline]


class Compilation:
    """Changes no script that is `loaded`, so a failed one leaves no trace."""

    def __init__(self, machine: Machine, project: Project, loaded: dict[Path, Script]) -> None:
        self.machine = machine
        self.project = project
        self.errors: list[CompileError] = []
        self.opened: dict[Path, Script | None] = {}
        """The new scripts. None is one that does not parse."""
        self.outlines: dict[Class, Outline] = {}
        self.allowances: dict[tuple[Script, bool], Allowance] = defaultdict(Allowance)
        """What must be constant has one of its own, which the rest cannot use up."""
        self.last_checks: list[Function[[], None]] = []
        """What can be judged only when every body is compiled."""
        self._loaded = loaded
        self._unfinished: deque[Outline] = deque()

    def problem(self, source: Source, node: ast.Node, message: str) -> None:
        self.errors.append(source.error(message, node.line, node.column))

    def native_class(self, name: str) -> NativeClass[Object] | None:
        """The native class that a global name means, unless a script has taken its place."""
        native = self.machine.classes.get(name)
        return None if native and native.replaceable and self.project.names.find(name) else native

    @contextmanager
    def bounded(self, source: Source, node: ast.Node) -> Iterator[None]:
        """Blame a node if compiling it takes more of Python's stack than there is."""
        try:
            yield
        except RecursionError:
            self.problem(source, node, "Expressions or declarations are nested too deeply here.")

    def open(self, path: Path) -> Script | None:
        """Return None after a syntax error. Raises ScriptError if there is no such script."""
        if path in self._loaded:
            return self._loaded[path]
        if path not in self.opened:
            outline = self._outline_graph if is_graph(path) else self._outline_gdscript
            try:
                self.opened[path] = outline(path, self.project.read(path))
            except CompileError as error:
                self.errors.append(error)
                self.opened[path] = None
        return self.opened[path]

    def _outline_gdscript(self, path: Path, source: Source) -> Script:
        tree = parse_script(source)
        return self._outline_script(path, source, tree.name, partial(Outline, self, node=tree))

    def _outline_graph(self, path: Path, source: Source) -> Script:
        # Only a program that has graphs pays for loading their compiler.
        from scriptdbg_vm.graphs.outline import GraphOutline
        from scriptdbg_vm.graphs.reading import read_graph

        reading = read_graph(source)
        self.errors += reading.errors
        outliner = partial(GraphOutline, self, reading=reading)
        return self._outline_script(path, reading.source, reading.graph.name, outliner)

    def _outline_script(
        self, path: Path, source: Source, name: str | None, outliner: _Outliner
    ) -> Script:
        script = Script(path, self.project.resource_path(path), source)
        self.project.names.add_members_later(source.text)
        script.main_class = self._add_class(script, name, None, outliner)
        if name is not None:
            script.main_class.global_name = name
            self.project.names.add(name, path)
        return script

    def outline_class(self, script: Script, node: ast.Class, outer: ScriptClass) -> ScriptClass:
        return self._add_class(script, node.name, outer, partial(Outline, self, node=node))

    def _add_class(
        self, script: Script, name: str | None, outer: ScriptClass | None, outliner: _Outliner
    ) -> ScriptClass:
        cls = ScriptClass(self.machine, script, name or script.path.name, outer)
        script.classes.append(cls)
        self.outlines[cls] = outline = outliner(cls)
        self._unfinished.append(outline)
        return cls

    def base_of(self, cls: Class) -> Class | None:
        outline = self.outlines.get(cls)
        return cls.base if outline is None else outline.base()

    def ancestry(self, cls: Class) -> list[Class]:
        chain = [cls]
        while (base := self.base_of(chain[-1])) is not None:
            chain.append(base)
        return chain

    def find(self, cls: Class | None, name: str) -> Symbol | None:
        """Look a name up in a class and its bases."""
        while cls in self.outlines:
            outline = self.outlines[cls]
            if (symbol := outline.own(name)) is not None:
                return symbol
            cls = outline.base()
        return None if cls is None else cls.visible.get(name)

    def finish(self) -> list[Script]:
        """Return the new scripts, ready to run. Raises CompileFailed."""
        while self._unfinished:
            outline = self._unfinished.popleft()
            with self.bounded(outline.script.source, outline.node):
                outline.compile()
        for check in self.last_checks:
            check()
        if self.errors:
            raise CompileFailed(self.errors)
        scripts = [script for script in self.opened.values() if script is not None]
        for script in scripts:
            script.codes.sort(key=lambda code: code.first_line)
            for cls in script.classes:
                cls.seal()
            for code in script.codes:
                code.link()
        return scripts
