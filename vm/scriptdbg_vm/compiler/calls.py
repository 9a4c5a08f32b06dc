"""Calls. The more is known of the callee and the arguments, the less is checked at run time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from scriptdbg_vm.bytecode import calling, frequent
from scriptdbg_vm.bytecode.code import Code, Signature
from scriptdbg_vm.bytecode.opcode import Opcode
from scriptdbg_vm.compiler.assembler import NULL, UNKNOWN, Operand, constant, likely_type
from scriptdbg_vm.compiler.expressions import Expressions
from scriptdbg_vm.compiler.problems import unknown, unknown_member
from scriptdbg_vm.library import catalog
from scriptdbg_vm.runtime.builtins import CONSTRUCTORS, FUNCTIONS, METHODS, method_of
from scriptdbg_vm.runtime.classes import ScriptClass, class_behind
from scriptdbg_vm.runtime.native import Class, NativeClass
from scriptdbg_vm.runtime.symbols import Constant
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.source import is_script
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import BUILTIN_TYPES, NIL, UNSUPPORTED_TYPES, VARIANT, Type

_AnyCall = ast.Call | ast.SuperCall
_NO_ARGUMENTS = Signature((), 0, False, NIL)
# By function and number of arguments. None of them can return an object.
_FUSED_FUNCTIONS = {
    (FUNCTIONS["str"], 1): frequent.call_str,
    (FUNCTIONS["abs"], 1): frequent.call_abs,
    (FUNCTIONS["min"], 2): frequent.call_extreme,
    (FUNCTIONS["max"], 2): frequent.call_extreme,
}


class Use(Enum):
    """What becomes of a call's result."""

    DROPPED = auto()
    AWAITED = auto()
    RETURNED = auto()
    NEEDED = auto()


class Calls(Expressions):
    def call(self, node: _AnyCall, *, awaited: bool = False) -> Operand:
        return self.call_for(Use.AWAITED if awaited else Use.NEEDED, node)

    def call_for(self, use: Use, node: _AnyCall) -> Operand:
        if isinstance(node, ast.SuperCall):
            return self._call_super(use, node)
        if isinstance(node.callee, ast.Name):
            return self._call_name(use, node, node.callee)
        return self._call_attribute(use, node, node.callee)

    def _refuse(self, node: _AnyCall, place: ast.Node, message: str) -> Operand:
        self.operands(node.arguments)  # They may have problems of their own.
        return self.problem(place, message)

    # Finding the callee

    def _call_name(self, use: Use, node: ast.Call, callee: ast.Name) -> Operand:
        name = callee.name
        if (cls := BUILTIN_TYPES.get(name, VARIANT).cls) is not None:
            return self._construct(use, node, cls)
        if name in FUNCTIONS:
            self._check_load(node, name)
            return self._call_builtin(use, node, FUNCTIONS[name], None)
        owner, symbol = self.scope.find(name) or (self.scope.cls, None)
        if isinstance(symbol, Code):
            return self._call_own(use, node, symbol, self.holder(callee, owner, symbol))
        if isinstance(symbol, Builtin):
            return self._call_on(use, node, self.holder(callee, owner, symbol), name, symbol)
        if symbol is None and name == "new":
            return self._instantiate(use, node, constant(owner), owner)
        host_names = self.scope.machine.host_names
        if symbol is None and isinstance(host_names.get(name), Builtin):
            return self._call_builtin(use, node, host_names[name], None)
        if symbol is not None or self.find_local(name) or name in host_names:
            hint = f'If it is a Callable, write "{name}.call()".'
            return self._refuse(node, callee, f'"{name}" is not a function. {hint}')
        if name in UNSUPPORTED_TYPES:
            return self._refuse(node, callee, f'The type "{name}" is not supported.')
        return self._refuse(node, callee, unknown("function", name))

    def _check_load(self, node: ast.Call, name: str) -> None:
        match name, node.arguments:
            case "load", [ast.Literal(str(path))] if not is_script(path):
                self.problem(node, f'Only scripts can be loaded, and "{path}" is not one.')

    def _call_attribute(self, use: Use, node: ast.Call, callee: ast.Attribute) -> Operand:
        name = callee.name
        if (named := self.builtin_type(callee.base)) is not None:
            method = method_of(named.cls, name)
            if method is None or not method.static:
                return self._refuse(node, callee, unknown_member("static method", name, named))
            return self._call_builtin(use, node, method, None)
        receiver = self.expression(callee.base)
        cls = receiver.type.cls
        if cls is not None and cls is not objects.Object:
            method = method_of(cls, name)
            if method is None:
                return self._refuse(node, callee, unknown_member("method", name, receiver.type))
            return self._call_builtin(use, node, method, receiver)
        represented = class_behind(receiver.value) if isinstance(receiver, Constant) else None
        if represented is not None and name == "new":
            return self._instantiate(use, node, receiver, represented)
        symbol = self.find_member(callee, receiver, "method")
        if isinstance(symbol, Code) and represented is not None:
            return self._call_own(use, node, symbol, receiver)
        callable_symbol = symbol if isinstance(symbol, (Code, Builtin)) else None
        return self._call_on(use, node, receiver, name, callable_symbol)

    def _call_super(self, use: Use, node: ast.SuperCall) -> Operand:
        name = node.method or self.function_name
        compilation = self.scope.compilation
        symbol = compilation.find(compilation.base_of(self.scope.cls), name)
        if isinstance(symbol, Code):
            if symbol.abstract:
                return self._refuse(node, node, f'The parent\'s "{name}" is abstract.')
            if not symbol.static:
                self.this(node, '"super"')
            arguments = self._arguments(node, name, symbol.signature)
            return self._emit(use, node, symbol, calling.call_function, symbol, arguments)
        if isinstance(symbol, Builtin):
            this = NULL if symbol.static else self.this(node, '"super"')
            arguments = self._arguments(node, name, symbol)
            return self._emit(use, node, symbol, calling.call_builtin, symbol, this, arguments)
        if name == "_init":
            self._arguments(node, name, _NO_ARGUMENTS)
            return NULL
        return self._refuse(node, node, f'The parent class has no function "{name}" to call.')

    # Emitting the call

    def _call_own(self, use: Use, node: ast.Call, code: Code, holder: Operand) -> Operand:
        """Call a static function, or one of self's."""
        arguments = self._arguments(node, code.name, code.signature)
        fitted = self._fitted(code, arguments)
        if code.static and fitted is None:
            return self._emit(use, node, code, calling.call_function, code, arguments)
        this = NULL if code.static else holder
        return self._emit(use, node, code, calling.call_script, this, code.name, arguments, fitted)

    def _fitted(self, code: Code, arguments: Sequence[Operand]) -> Code | None:
        """Return the function if it can take these arguments just as they are."""
        pairs = zip(arguments, code.signature.parameters, strict=False)
        fits = all(self.scope.is_subtype(given.type, wanted.type) for given, wanted in pairs)
        return code if fits and len(arguments) == code.arity else None

    def _call_on(
        self, use: Use, node: ast.Call, receiver: Operand, name: str, known: Code | Builtin | None
    ) -> Operand:
        """Call a method by name. `known` is the one that the receiver's declared type has."""
        if known is None:
            return self._call_unknown(use, node, receiver, name)
        signature = known.signature if isinstance(known, Code) else known
        arguments = self._arguments(node, name, signature)
        if isinstance(known, Code) and not known.static:
            # An object of the right class may yet have been freed.
            is_checked = any(exact is None for _, exact in known.checks)
            operands = name, arguments, None if is_checked else self._fitted(known, arguments)
            return self._emit(use, node, known, calling.call_script, receiver, *operands)
        return self._emit(use, node, known, calling.call_method, receiver, name, arguments)

    def _call_unknown(self, use: Use, node: ast.Call, receiver: Operand, name: str) -> Operand:
        guessed = self.scope.compilation.find(self.scope.class_of(likely_type(receiver)), name)
        parameters = guessed.signature.parameters if isinstance(guessed, Code) else ()
        arguments = self.operands(node.arguments, [each.type for each in parameters])
        if fused := self._fused(use, receiver, name, arguments, VARIANT):
            return fused
        if not any(name in table for table in METHODS.values()):
            return self._emit(use, node, None, calling.call_script, receiver, name, arguments, None)
        likely = receiver.type == VARIANT and calling.plain_methods(name)
        opcode = calling.call_likely if likely else calling.call_method
        return self._emit(use, node, None, opcode, receiver, name, arguments)

    def _fused(
        self, use: Use, receiver: Operand, name: str, arguments: Sequence[Operand], result: Type
    ) -> Operand | None:
        match name, arguments:
            case "append" | "push_back", [item] if use is Use.DROPPED:
                self.out.emit(frequent.call_append, receiver, name, item)
                return NULL
            case "size", [] if use is not Use.DROPPED:
                value = self.out.compute_over(result, frequent.call_size, receiver)
            case "has", [item] if use is not Use.DROPPED:
                value = self.out.compute(result, frequent.call_has, receiver, item)
            case "pop_back", [] if use is not Use.DROPPED:
                return self.out.compute(result, frequent.call_pop_back, receiver)
            case "get", [key, default] if use is not Use.DROPPED:
                return self.out.compute(result, frequent.call_get, receiver, key, default)
            case _:
                return None
        self.out.holds_no_object(value)
        return value

    def _instantiate(self, use: Use, node: ast.Call, receiver: Operand, cls: Class) -> Operand:
        compilation = self.scope.compilation
        native = next(c for c in compilation.ancestry(cls) if isinstance(c, NativeClass))
        if not native.instantiable or (isinstance(cls, ScriptClass) and cls.abstract):
            return self._refuse(node, node, f'The class "{cls.name}" cannot be instantiated.')
        init = compilation.find(cls, "_init")
        signature = init.signature if isinstance(init, Code) else _NO_ARGUMENTS
        arguments = self._arguments(node, "new", signature)
        result = None if use is Use.DROPPED else self.out.temporary(cls.instance_type)
        if isinstance(cls, ScriptClass) and compilation.find(cls, "new") is None:
            self.out.emit(calling.instantiate, result, cls, arguments)
        else:
            self.out.emit(calling.call_method, result, receiver, "new", arguments)
        return result or NULL

    def _construct(self, use: Use, node: ast.Call, cls: type) -> Operand:
        arguments = self.operands(node.arguments)
        overload = catalog.find_constructor(cls, [argument.type for argument in arguments])
        return self._apply(use, node, overload or CONSTRUCTORS[cls], None, arguments)

    def _call_builtin(
        self, use: Use, node: ast.Call, builtin: Builtin, receiver: Operand | None
    ) -> Operand:
        """Call a global function, or a method of a value whose type is known."""
        arguments = self._arguments(node, builtin.name, builtin)
        return self._apply(use, node, builtin, None if builtin.static else receiver, arguments)

    def _apply(
        self,
        use: Use,
        node: ast.Call,
        builtin: Builtin,
        receiver: Operand | None,
        arguments: list[Operand],
    ) -> Operand:
        leading = [] if receiver is None else [receiver]

        def compute_now(*values: Value) -> Value:
            given = builtin.prepare(list(values[len(leading) :]))
            return builtin.function(*values[: len(leading)], *given)

        if builtin.constant and (folded := self.fold(node, compute_now, leading + arguments)):
            return folded
        result = builtin.returns
        if receiver and (fused := self._fused(use, receiver, builtin.name, arguments, result)):
            return fused
        if opcode := _FUSED_FUNCTIONS.get((builtin, len(arguments))):
            value = self.out.compute(result, opcode, builtin, *arguments)
            self.out.holds_no_object(value)
            return replace(value, is_scalar=True)
        if not (builtin.needs_context or builtin.calls_back):
            return self._call_plain(use, node, builtin, receiver, arguments)
        if receiver is None:
            return self._emit(use, node, builtin, calling.call_builtin, builtin, NULL, arguments)
        return self._emit(
            use, node, builtin, calling.call_method, receiver, builtin.name, arguments
        )

    def _call_plain(
        self,
        use: Use,
        node: ast.Call,
        builtin: Builtin,
        receiver: Operand | None,
        arguments: list[Operand],
    ) -> Operand:
        """Call a built-in that needs nothing of the VM."""
        complete = [*arguments, *map(constant, builtin.missing(len(arguments)) or ())]
        if builtin.is_exact([argument.type for argument in complete]):
            result = self._result_type_of(use, node, builtin.name, builtin.returns)
            operands = complete if receiver is None else [receiver, *complete]
            value = self.out.compute(result, calling.call_plain, builtin, operands)
            if builtin.returns == NIL:
                self.out.holds_no_object(value)
            return value
        if receiver is None:
            return self._emit(use, node, builtin, calling.call_checked, builtin, arguments)
        return self._emit(
            use, node, builtin, calling.call_likely, receiver, builtin.name, arguments
        )

    def _emit(
        self,
        use: Use,
        node: _AnyCall,
        callee: Code | Builtin | None,
        opcode: Opcode,
        *operands: object,
    ) -> Operand:
        if use is Use.DROPPED:
            self.out.emit(opcode, None, *operands)
            return NULL
        if callee is None:
            return self.out.compute(VARIANT, opcode, *operands)
        if isinstance(callee, Code) and use is not Use.AWAITED:
            self.scope.compilation.last_checks.append(lambda: self._check_awaited(node, callee))
        declared = callee.signature.returns if isinstance(callee, Code) else callee.returns
        result = self._result_type_of(use, node, callee.name, declared)
        return self.out.compute(result, opcode, *operands)

    def _result_type_of(self, use: Use, node: _AnyCall, name: str, declared: Type) -> Type:
        if declared == NIL and use is Use.NEEDED:
            self.problem(node, f'Cannot use the result of "{name}()", which returns "void".')
        return VARIANT if declared == NIL else declared

    def _check_awaited(self, node: _AnyCall, callee: Code) -> None:
        if callee.is_coroutine:
            self.problem(node, f'"{callee.name}()" is a coroutine, so it needs "await".')

    def _arguments(self, node: _AnyCall, name: str, callee: Signature | Builtin) -> list[Operand]:
        types = [parameter.type for parameter in callee.parameters]
        arguments = self.operands(node.arguments, types)
        if not callee.takes(len(arguments)):
            too_few = len(arguments) < callee.required
            bound = f"at least {callee.required}" if too_few else f"at most {len(types)}"
            self.problem(node, f'"{name}()" takes {bound} argument(s), but gets {len(arguments)}.')
            return [UNKNOWN] * len(arguments)
        for i, (argument, declared) in enumerate(zip(arguments, types, strict=False)):
            if not self.scope.may_fit(argument.type, declared):
                wanted = f'should be "{declared}", but is "{argument.type}"'
                self.problem(node.arguments[i], f'Argument {i + 1} of "{name}()" {wanted}.')
            elif isinstance(argument, Constant):
                arguments[i] = self.converted(argument, declared)
        return arguments
