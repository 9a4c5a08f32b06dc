"""Names and types as one class sees them, outside any function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scriptdbg_vm.compiler.assembler import UNKNOWN, Operand, constant
from scriptdbg_vm.compiler.problems import unknown, unknown_member
from scriptdbg_vm.library import catalog
from scriptdbg_vm.runtime.classes import ScriptClass, class_behind
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.symbols import Constant, Symbol
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.source import is_script
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.conversion import can_convert
from scriptdbg_vm.values.errors import ScriptError
from scriptdbg_vm.values.types import (
    BUILTIN_TYPES,
    NIL,
    UNSUPPORTED_TYPES,
    VARIANT,
    Type,
    array_of,
    dictionary_of,
    enum_type,
)

if TYPE_CHECKING:
    from scriptdbg_vm.compiler.compilation import Compilation

BROKEN = Constant(None, VARIANT)
"""What a name means when its declaration is at fault, and has been reported."""


class ClassScope:
    def __init__(self, compilation: Compilation, cls: ScriptClass, script: Script) -> None:
        """`script` holds the text that is being compiled."""
        self.compilation = compilation
        self.machine = compilation.machine
        self.cls = cls
        self.script = script

    def problem(self, node: ast.Node, message: str) -> Operand:
        self.compilation.problem(self.script.source, node, message)
        return UNKNOWN

    def find(self, name: str) -> tuple[ScriptClass, Symbol] | None:
        """Search the class with its bases, then likewise each class that encloses one of them."""
        for cls in self._searched_classes():
            if (symbol := self.compilation.find(cls, name)) is not None:
                return cls, symbol
        return None

    def _searched_classes(self) -> Iterator[ScriptClass]:
        queue = [self.cls]
        for cls in queue:
            yield cls
            for ancestor in self.compilation.ancestry(cls):
                outer = ancestor.outer if isinstance(ancestor, ScriptClass) else None
                if outer is not None and outer not in queue:
                    queue.append(outer)

    def global_class(self, node: ast.Node, name: str) -> Constant | None:
        """Find a native class, or a script by its `class_name`."""
        if self.compilation.native_class(name):
            return constant(self.machine.class_values[name])
        path = self.compilation.project.names.find(name)
        return None if path is None else self._open(node, path)

    def script_at(self, node: ast.Node, path: str) -> Constant:
        """Find a script by a path that this one gives."""
        try:
            return self._open(node, self.compilation.project.resolve(path, self.script.path))
        except ScriptError as error:
            self.problem(node, error.text)
            return BROKEN

    def _open(self, node: ast.Node, path: Path) -> Constant:
        try:
            script = self.compilation.open(path)
        except ScriptError as error:
            self.problem(node, error.text)
            return BROKEN
        if script is None:
            return BROKEN
        if script not in self.script.needs:
            self.script.needs.append(script)
        return constant(script.main_class)

    def autoload_class(self, node: ast.Node, name: str) -> Constant | None:
        autoload = self.compilation.project.global_autoloads.get(name)
        if autoload is None:
            return None
        if not is_script(autoload.path):
            self.problem(node, f'The autoload "{name}" is not a script: {autoload.path}.')
            return BROKEN
        return self.script_at(node, autoload.path)

    # Types

    def resolve_type(self, node: ast.TypeName | None, first: Constant | None = None) -> Type:
        """`first` is what its first name means, when that is a local constant."""
        if node is None:
            return VARIANT
        dotted = ".".join(node.names)
        if dotted == "void":
            return NIL
        if dotted in BUILTIN_TYPES:
            return BUILTIN_TYPES[dotted]
        if dotted in UNSUPPORTED_TYPES:
            self.problem(node, f'The type "{dotted}" is not supported.')
            return VARIANT
        first = first or self.constant_named(node.names[0])
        if first is None and (dotted in catalog.ENUMS or node.names[0] in BUILTIN_TYPES):
            return enum_type(dotted)
        found = self.follow(node, first, node.names, "type")
        if (cls := class_behind(found.value)) is not None:
            return cls.instance_type
        if found.enum is None and found is not BROKEN:
            self.problem(node, f'"{dotted}" is not a type.')
        return found.enum or VARIANT

    def with_arguments(self, node: ast.TypeName, base: Type, arguments: Sequence[Type]) -> Type:
        if any(each.element or each.key for each in arguments):
            self.problem(node, "Nested typed collections are not supported.")
        match base.name, arguments:
            case "Array", [element]:
                return array_of(element)
            case "Dictionary", [key, value]:
                return dictionary_of(key, value)
        self.problem(node, f'"{base}" does not take {len(arguments)} element type(s).')
        return base

    def constant_named(self, name: str) -> Constant | None:
        found = self.find(name)
        return found[1] if found and isinstance(found[1], Constant) else None

    def follow(
        self, node: ast.Node, first: Constant | None, names: Sequence[str], what: str
    ) -> Constant:
        """Resolve `A.B.C`. A is global unless `first` gives it."""
        found = first or self.autoload_class(node, names[0]) or self.global_class(node, names[0])
        if found is None:
            self.problem(node, unknown(what, names[0]))
            return BROKEN
        for name in names[1:]:
            cls = class_behind(found.value)
            symbol = self.compilation.find(cls, name)
            if not isinstance(symbol, Constant):
                if found is not BROKEN:
                    self.problem(node, unknown_member(what, name, cls or found.type))
                return BROKEN
            found = symbol
        return found

    def class_of(self, declared: Type) -> Class | None:
        """Return the class that the values of a type belong to, if they are objects."""
        if isinstance(declared.object_class, str):
            return self.machine.classes.get(declared.object_class)
        return declared.object_class if isinstance(declared.object_class, Class) else None

    def is_subtype(self, source: Type, target: Type) -> bool:
        """Tell whether every value of one type fits another as it is."""
        if target.cls is None or source == target:
            return True
        if target.cls is not objects.Object:
            return source.cls is not None and source.cls is target.exact
        cls = self.class_of(source)
        return source == NIL or (
            cls is not None and self.class_of(target) in self.compilation.ancestry(cls)
        )

    def may_fit(self, source: Type, target: Type) -> bool:
        """Tell whether any value of one type can be assigned to another."""
        if self.class_of(source) and self.class_of(target):
            return self.is_subtype(source, target) or self.is_subtype(target, source)
        return can_convert(source, target)
