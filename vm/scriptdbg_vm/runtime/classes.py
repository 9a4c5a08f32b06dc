"""Classes as scripts see them: as values that make instances and hold statics."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.callables import FunctionCallable
from scriptdbg_vm.runtime.calls import PENDING
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.frames import Continuation, Target
from scriptdbg_vm.runtime.native import Class, NativeClass
from scriptdbg_vm.runtime.objects import Object, RefCounted
from scriptdbg_vm.runtime.resources import RESOURCE, Resource
from scriptdbg_vm.runtime.symbols import Constant, Field, Symbol, is_static
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.containers import Dictionary
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.types import is_shared, object_type

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.machine import Machine
    from scriptdbg_vm.runtime.script import Script


class ScriptClass(Class, Resource):
    """A script or an inner class. The compiler fills it in, and then seals it."""

    def __init__(
        self, machine: Machine, script: Script, name: str, outer: ScriptClass | None
    ) -> None:
        Resource.__init__(self, machine)
        Class.__init__(self, name, None, object_type(name, self))
        self.cls = GDSCRIPT
        self.script = script
        self.outer = outer
        self.global_name = ""
        self.abstract = False
        self.statics: list[Value] = []

    @property
    def label(self) -> str:
        file = "" if self.outer else f"({self.script.path.name})"
        return f"{self.global_name or self.native.name}{file}"

    @property
    def qualifier(self) -> str:
        """What comes before a function's name to tell which inner class it is in."""
        return f"{self.outer.qualifier}{self.name}." if self.outer else ""

    def seal(self) -> None:
        """Derive the tables that running needs, once this class and its bases are complete."""
        fields = [symbol for symbol in self.visible.values() if isinstance(symbol, Field)]
        fields.sort(key=lambda field: field.slot)
        self.fields = [field for field in fields if not field.static]
        self._static_types = [f.type for f in fields if f.static and f.owner is self]
        self.reset_statics()
        self.functions = {n: code for n, code in self.visible.items() if isinstance(code, Code)}
        if "@implicit_ready" in self.functions:
            self.functions.pop("_ready", None)  # No short cut may skip what `invoke` does for it.
        self.readable = {f.name: f.slot for f in self.fields if f.getter is None}
        self.writable = {
            f.name: (f.slot, f.type.exact)
            for f in self.fields
            if f.setter is None and (f.type.exact or f.type.cls is None)
        }
        self._native = self.native
        self._defaults = [field.type.default() for field in self.fields]
        self._containers = [f for f in self.fields if is_shared(self._defaults[f.slot])]
        own = (cls.symbols.get("@implicit_new") for cls in reversed(self.ancestry))
        self.initializers = [code for code in own if isinstance(code, Code)]

    def reset_statics(self) -> None:
        self.statics[:] = [declared.default() for declared in self._static_types]

    def find(self, name: str) -> Symbol | None:
        symbol = self.visible.get(name)
        return symbol if symbol is not None and is_static(symbol) else super().find(name)

    def type_name(self) -> str:
        return f"GDScript ({self.name})"

    def allocate(self) -> Object:
        """Make an instance on which no script has run."""
        if self.abstract or not self._native.instantiable:
            raise ScriptError(f"Cannot construct the abstract class '{self.name}'.")
        instance = self._native.factory(self.machine)
        instance.members = members = self._defaults.copy()
        for field in self._containers:
            members[field.slot] = field.type.default()
        instance.cls = self
        return instance

    def construct(self, instance: Object, args: Sequence[Value] = ()) -> Steps:
        return (yield Call(Construction(self, instance), tuple(args)))

    def initialize(self) -> Steps:
        for name in ("@static_initializer", "_static_init"):
            if isinstance(code := self.symbols.get(name), Code):
                yield Call(FunctionCallable(code, None), ())


class Construction(Continuation, calls.Callable):
    """Runs the member initialisers, base first, and then the most derived `_init`. Call it once."""

    __slots__ = ("_args", "_cls", "_instance", "_step")

    def __init__(self, cls: ScriptClass, instance: Object) -> None:
        self._cls = cls
        self._instance = instance
        self._step = 0

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        self._args = args
        self.then = target
        return self.resume(context, None)

    def resume(self, context: Context, value: Value) -> Value:
        initializers = self._cls.initializers
        while value is not PENDING:
            step = self._step
            self._step += 1
            if step < len(initializers):
                value = calls.enter(context, initializers[step], self._instance, (), self)
            elif step > len(initializers):
                return self._instance
            elif init := self._cls.functions.get("_init"):
                value = calls.enter(context, init, self._instance, self._args, self)
            elif count := len(self._args):
                raise ScriptError(
                    f"Invalid call to function 'new'. Expected 0 argument(s), got {count}."
                )
        return PENDING


class NativeClassValue(RefCounted):
    """What the name of a native class evaluates to."""

    __slots__ = ("represented",)

    def __init__(self, machine: Machine, represented: NativeClass[Object]) -> None:
        super().__init__(machine)
        self.cls = _NATIVE_CLASS
        self.represented = represented

    def find(self, name: str) -> Symbol | None:
        symbol = self.represented.visible.get(name)
        return symbol if symbol is not None and is_static(symbol) else super().find(name)


def class_behind(value: Value) -> Class | None:
    """Return the class that a value stands for, if it is one."""
    if isinstance(value, NativeClassValue):
        return value.represented
    return value if isinstance(value, ScriptClass) else None


SCRIPT = NativeClass("Script", RESOURCE, RefCounted, instantiable=False)
GDSCRIPT = NativeClass("GDScript", SCRIPT, RefCounted, instantiable=False)
_NATIVE_CLASS = NativeClass("GDScriptNativeClass", REF_COUNTED, RefCounted, instantiable=False)

GDSCRIPT.methods.add(
    "new(...) -> Variant", lambda cls, *args: cls.construct(cls.allocate(), args), calls_back=True
)
SCRIPT.add_property(
    "resource_path: String", lambda cls: "" if cls.outer else cls.script.resource_path
)
SCRIPT.add_property("source_code: String", lambda cls: "" if cls.outer else cls.script.source.text)
SCRIPT.methods.add(
    "get_path() -> String", lambda cls: "" if cls.outer else cls.script.resource_path
)
SCRIPT.methods.add("can_instantiate() -> bool", lambda cls: not cls.abstract)
SCRIPT.methods.add("is_abstract() -> bool", lambda cls: cls.abstract)
SCRIPT.methods.add("get_global_name() -> StringName", lambda cls: StringName(cls.global_name))
SCRIPT.methods.add("get_instance_base_type() -> StringName", lambda c: StringName(c.native.name))
SCRIPT.methods.add(
    "get_base_script() -> Script",
    lambda cls: cls.base if isinstance(cls.base, ScriptClass) else None,
)


@SCRIPT.methods.define("get_script_constant_map() -> Dictionary")
def _get_script_constant_map(cls: ScriptClass) -> Dictionary:
    symbols = cls.symbols.items()
    return Dictionary({StringName(n): s.value for n, s in symbols if isinstance(s, Constant)})


@_NATIVE_CLASS.methods.define("new() -> Variant")
def _new_native(value: NativeClassValue) -> Object:
    native = value.represented
    if not native.instantiable:
        raise ScriptError(f"Cannot construct the abstract class '{native.name}'.")
    return native.create(value.machine)
