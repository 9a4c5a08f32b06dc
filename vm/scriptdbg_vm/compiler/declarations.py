"""A class while it is being compiled: its declarations, resolved on demand."""

from __future__ import annotations

from collections.abc import Callable as Function
from functools import partial
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.code import Code, Signature
from scriptdbg_vm.compiler.assembler import constant
from scriptdbg_vm.compiler.functions import FunctionCompiler
from scriptdbg_vm.compiler.scope import BROKEN, ClassScope
from scriptdbg_vm.runtime.classes import ScriptClass, class_behind
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.native import Class, NativeClass, enum_constant
from scriptdbg_vm.runtime.symbols import Constant, Field, Property, SignalName, Symbol
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values.numbers import wrap
from scriptdbg_vm.values.types import BUILTIN_TYPES, INT, NIL

if TYPE_CHECKING:
    from scriptdbg_vm.compiler.compilation import Compilation

MAX_ANCESTORS = 100
"""A class has all the members of each, so a long line costs its square."""

_NO_PARAMETERS = Signature((), 0, False, NIL)
_CONSTRUCTORS = ("_init", "_static_init")
_NOT_EXPORTS = ("export_category", "export_group", "export_subgroup", "export_tool_button")


def _is_annotated(node: ast.Class | ast.Function | ast.Variable, name: str) -> bool:
    return any(annotation.name == name for annotation in node.annotations)


def _is_exported(node: ast.Variable) -> bool:
    return any(a.name.startswith("export") and a.name not in _NOT_EXPORTS for a in node.annotations)


def _integer(evaluator: FunctionCompiler, node: ast.Expression) -> int:
    value = evaluator.evaluate(node, INT).value
    return value if type(value) is int else 0


class Outline(ClassScope):
    def __init__(self, compilation: Compilation, cls: ScriptClass, node: ast.Class) -> None:
        super().__init__(compilation, cls, cls.script)
        cls.abstract = _is_annotated(node, "abstract")
        self.node = node
        self._variables = [each for each in node.members if isinstance(each, ast.Variable)]
        self._statics = [each for each in self._variables if each.static]
        self._members = [each for each in self._variables if not each.static]
        self._slots = {
            each: slot for kind in (self._statics, self._members) for slot, each in enumerate(kind)
        }
        self._declared: dict[str, tuple[ast.Node, Function[[], Symbol]]] = {}
        self._resolving: set[str] = set()
        self._anchors: dict[ast.Expression, int] = {}
        self._bodies: list[tuple[Code, ast.Function]] = []
        for member in node.members:
            self._list(member)

    def _list(self, member: ast.Member) -> None:
        match member:
            case ast.Variable(name):
                self._declare(name, member, partial(self._field, member))
                for accessor in member.getter, member.setter:
                    if isinstance(accessor, ast.Function) and accessor.name:
                        resolve = partial(self._accessor, accessor, member)
                        self._declare(accessor.name, accessor, resolve)
            case ast.Constant(name):
                self._declare(name, member, lambda: self._evaluator().constant_of(member))
            case ast.Function(str(name)):
                self._declare(name, member, partial(self._function, name, member))
            case ast.Signal(name):
                self._declare(name, member, partial(self._signal, member))
            case ast.Enum(str(name)):
                self._declare(name, member, partial(self._enum, name, member))
            case ast.Enum(None, enumerators):
                anchor, steps = None, -1
                for each in enumerators:
                    anchor, steps = (anchor, steps + 1) if each.value is None else (each.value, 0)
                    self._declare(each.name, each, partial(self._loose_enumerator, anchor, steps))
            case ast.Class(str(name)):
                inner = self.compilation.outline_class(self.cls.script, member, self.cls)
                self._declare(name, member, partial(constant, inner))

    def _declare(self, name: str, node: ast.Node, resolve: Function[[], Symbol]) -> None:
        if name in self._declared:
            self.problem(node, f'The name "{name}" is already declared in this class.')
        else:
            self._declared[name] = node, resolve

    def own(self, name: str) -> Symbol | None:
        """Return what the class itself declares under a name."""
        symbols = self.cls.symbols
        if name in symbols or name not in self._declared:
            return symbols.get(name)
        node, resolve = self._declared[name]
        if name in self._resolving:
            self.problem(node, f'The declaration of "{name}" depends on itself.')
            return BROKEN
        self._resolving.add(name)
        symbols[name] = resolve()
        return symbols[name]

    def _evaluator(self, *, static: bool = True) -> FunctionCompiler:
        """Make a compiler whose code is thrown away, to learn a value or a type."""
        code = Code("", self.cls, _NO_PARAMETERS, self.node.line, static=static)
        return FunctionCompiler(self, code)

    # The base class

    def base(self) -> Class:
        if self.cls.base is None:
            # Whoever asks meanwhile is told RefCounted, which also keeps the chain free of loops.
            self.cls.base = REF_COUNTED
            if self.node.extends is not None:
                self.cls.base = self._resolve_base(self.node.extends)
        return self.cls.base

    def _resolve_base(self, node: ast.Extends) -> Class:
        if node.path is not None:
            found = self.follow(node, self.script_at(node, node.path), ("", *node.names), "class")
        else:
            first = self._constant_for_base(node.names[0])
            found = self.follow(node, first, node.names, "class")
        base = class_behind(found.value)
        if base is None:
            if found is not BROKEN:
                self.problem(node, f'"{".".join(node.names)}" is not a class.')
            # Most missing classes are nodes, and this spares them complaints about what we do have.
            return self.machine.classes.get("Node2D", REF_COUNTED)
        if self.cls in (ancestors := self.compilation.ancestry(base)):
            self.problem(node, "A class cannot inherit from itself.")
            return REF_COUNTED
        if len(ancestors) > MAX_ANCESTORS:
            self.problem(node, f"A class can have at most {MAX_ANCESTORS} ancestors.")
            return REF_COUNTED
        if isinstance(base, NativeClass) and base.singleton:
            self.problem(node, f'Cannot extend the singleton "{base.name}".')
        return base

    def _constant_for_base(self, name: str) -> Constant | None:
        return None if self.compilation.native_class(name) else self.constant_named(name)

    def _size(self) -> int:
        """Count the members of an instance."""
        return self._inherited_size() + len(self._members)

    def _inherited_size(self) -> int:
        base = self.base()
        if base in self.compilation.outlines:
            return self.compilation.outlines[base]._size()
        return len(base.fields)

    # Members

    def _field(self, node: ast.Variable) -> Field:
        evaluator = self._evaluator(static=node.static)
        declared, likely = evaluator.declared_type(node, node.value), evaluator.guessed_type(node)
        getter, setter = (each.name if each else None for each in (node.getter, node.setter))
        slot = self._slots[node] + (0 if node.static else self._inherited_size())
        exported = _is_exported(node)
        return Field(
            node.name,
            declared,
            self.cls,
            node.static,
            slot,
            getter,
            setter,
            exported,
            likely,
            node.line,
        )

    def _signal(self, node: ast.Signal) -> SignalName:
        for parameter in node.parameters:
            self._evaluator().type_named(parameter.type)
        return SignalName(node.name)

    def _enum(self, name: str, node: ast.Enum) -> Constant:
        """An enumerator sees those before it."""
        evaluator, values, value = self._evaluator(), {}, -1
        for each in node.enumerators:
            value = wrap(value + 1) if each.value is None else _integer(evaluator, each.value)
            values[each.name] = value
            evaluator.declare_constant(each.name, Constant(value, INT))
        if len(values) < len(node.enumerators):
            self.problem(node, f'The enum "{name}" has the same name twice.')
        return enum_constant(name, values)

    def _loose_enumerator(self, anchor: ast.Expression | None, steps: int) -> Constant:
        """It counts on from the last value that was written in its enum."""
        if anchor is None:
            return Constant(steps, INT)
        if anchor not in self._anchors:
            self._anchors[anchor] = 0  # For a value that names a later enumerator.
            self._anchors[anchor] = _integer(self._evaluator(), anchor)
        return Constant(wrap(self._anchors[anchor] + steps), INT)

    def _function(self, name: str, node: ast.Function) -> Code:
        signature = self._evaluator(static=node.static).signature_of(node)
        inherited = self.compilation.find(self.base(), name)
        if isinstance(inherited, Code) and name not in _CONSTRUCTORS:
            if node.return_type is None and inherited.signature.returns != NIL:
                signature = signature._replace(returns=inherited.signature.returns)
            if node.static != inherited.static or not self._overrides(
                signature, inherited.signature
            ):
                self.problem(node, f'The signature of "{name}" does not match the parent\'s.')
        if name == "_static_init" and not node.static:
            self.problem(node, 'The function "_static_init" must be static.')
        return self._code(name, node, signature)

    def _overrides(self, signature: Signature, parent: Signature) -> bool:
        """Callers rely on the parent's return type, so that must hold exactly."""
        pairs = zip(parent.parameters, signature.parameters, strict=False)
        return (
            signature.takes(parent.required)
            and signature.takes(len(parent.parameters))
            and all(self.may_fit(theirs.type, ours.type) for theirs, ours in pairs)
            and (parent.returns == NIL or self.is_subtype(signature.returns, parent.returns))
        )

    def _accessor(self, node: ast.Function, variable: ast.Variable) -> Code:
        field = self.own(variable.name)
        signature = self._evaluator().signature_of(node)
        if isinstance(field, Field) and node is variable.getter:
            signature = signature._replace(returns=field.type)
        elif isinstance(field, Field):
            typed = tuple(each._replace(type=field.type) for each in signature.parameters)
            signature = signature._replace(parameters=typed)
        return self._code(node.name or "", node, signature)

    def _code(self, name: str, node: ast.Function, signature: Signature) -> Code:
        code = Code(name, self.cls, signature, node.line, static=node.static)
        code.abstract = _is_annotated(node, "abstract")
        self._bodies.append((code, node))
        return code

    # Bodies

    def compile(self) -> None:
        self.base()
        for name, (node, _) in self._declared.items():
            self._check_name(name, node, self.own(name))
        self.cls.symbols = {name: self.cls.symbols[name] for name in self._declared}
        self._check_class()
        self.compile_bodies()

    def compile_bodies(self) -> None:
        onready = [each for each in self._members if _is_annotated(each, "onready")]
        others = [each for each in self._members if not _is_annotated(each, "onready")]
        self._compile_initializer("@static_initializer", self._statics)
        self._compile_initializer("@implicit_new", others)
        self._compile_initializer("@implicit_ready", onready)
        if onready and "Node" not in (cls.name for cls in self.compilation.ancestry(self.cls)):
            self.problem(onready[0], '"@onready" needs a class that inherits "Node".')
        for variable in self._variables:
            self._check_accessors(variable)
        for code, function in self._bodies:
            compiler = FunctionCompiler(self, code)
            with self.compilation.bounded(self.script.source, function):
                compiler.compile_function(function)
            self.script.codes += [code, *compiler.lambdas]

    def _compile_initializer(self, name: str, variables: list[ast.Variable]) -> None:
        variables = [each for each in variables if each.value is not None]
        if variables:
            first = variables[0]
            code = Code(name, self.cls, _NO_PARAMETERS, first.line, static=first.static)
            compiler = FunctionCompiler(self, code)
            compiler.compile_initializer(variables)
            self.cls.symbols[name] = code
            self.script.codes += [code, *compiler.lambdas]

    def _check_name(self, name: str, node: ast.Node, symbol: Symbol | None) -> None:
        inherited = self.compilation.find(self.base(), name)
        natives = [c for c in self.compilation.ancestry(self.cls) if isinstance(c, NativeClass)]
        if isinstance(symbol, Code):
            for native in natives:
                if name in native.refused:
                    self._refuse_callback(name, node, native.refused[name])
        elif name in BUILTIN_TYPES:
            self.problem(node, f'The member "{name}" cannot have the name of a built-in type.')
        elif isinstance(inherited, (Field, Property, SignalName)) or (
            isinstance(inherited, Constant) and inherited.enum is None
        ):
            self.problem(node, f'The member "{name}" already exists in a parent class.')

    def _refuse_callback(self, name: str, node: ast.Node, stub: str | None) -> None:
        message = f'The callback "{name}" is not supported: nothing would call it.'
        if stub is None:
            self.problem(node, message)
        elif self.compilation.project.names.find(stub) is None:
            self.problem(node, f'{message} A stub of "{stub}" lets it compile.')

    def _check_class(self) -> None:
        node = self.node
        native = self.machine.classes.get(node.name or "")
        if (native and not native.replaceable) or node.name in BUILTIN_TYPES:
            self.problem(node, f'The class "{node.name}" hides a native class or a built-in type.')
        if not self.cls.abstract:
            self.compilation.last_checks.append(self._check_nothing_is_abstract)

    def _check_nothing_is_abstract(self) -> None:
        for name, symbol in self.cls.visible.items():
            if isinstance(symbol, Code) and symbol.abstract:
                self.problem(self.node, f'The class must be "@abstract", or implement "{name}".')

    def _check_accessors(self, variable: ast.Variable) -> None:
        for accessor, count in (variable.getter, 0), (variable.setter, 1):
            if isinstance(accessor, ast.Name):
                code = self.compilation.find(self.cls, accessor.name)
                if not (isinstance(code, Code) and code.signature.takes(count)):
                    wanted = f'function "{accessor.name}" that takes {count} argument(s)'
                    self.problem(accessor, f"There is no {wanted}.")
