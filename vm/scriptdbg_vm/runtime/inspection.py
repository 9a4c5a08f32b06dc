"""What a debugger can see of objects and classes. Nothing here runs script or changes anything."""

from __future__ import annotations

from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.frames import Variable
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Constant, Field, Property, Symbol


def members(instance: Object) -> list[Variable]:
    """List the storage of its script's variables, inherited ones first, bypassing getters."""
    fields = instance.cls.fields
    return [Variable(f.name, f.type, instance.members[f.slot], "member") for f in fields]


def native_properties(instance: Object) -> list[Variable]:
    return [
        Variable(name, symbol.type, symbol.get(instance), "property")
        for name, symbol in instance.cls.visible.items()
        if isinstance(symbol, Property)
    ]


def statics(cls: Class) -> list[Variable]:
    return [
        Variable(name, symbol.type, symbol.owner.statics[symbol.slot], "static")
        for name, symbol in _script_symbols(cls).items()
        if isinstance(symbol, Field) and symbol.static
    ]


def constants(cls: Class) -> list[Variable]:
    """List the constants, enums and inner classes of a script and of the scripts it extends."""
    return [
        Variable(name, symbol.type, symbol.value, "constant")
        for name, symbol in _script_symbols(cls).items()
        if isinstance(symbol, Constant)
    ]


def _script_symbols(cls: Class) -> dict[str, Symbol]:
    scripts = (each for each in reversed(cls.ancestry) if isinstance(each, ScriptClass))
    return {name: symbol for each in scripts for name, symbol in each.symbols.items()}
