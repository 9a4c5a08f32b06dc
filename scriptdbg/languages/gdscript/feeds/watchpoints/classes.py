"""What `Class.member` means among the loaded scripts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from scriptdbg.analysis.watching.model import Standing
from scriptdbg.analysis.watching.targets import suggestion
from scriptdbg_vm.bytecode import access
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.symbols import Constant, Field, Property, SignalName
from scriptdbg_vm.syntax.source import script_stem
from scriptdbg_vm.values.containers import BaseArray, Dictionary

_STORES = (access.set_member, access.set_static, access.add_to_member)


def classes_in(scripts: Iterable[Script]) -> Iterator[Class]:
    """With the engine's classes. A host's are left to the host's language."""
    natives: dict[Class, None] = {}
    for script in scripts:
        yield from script.classes
        natives |= dict.fromkeys(script.main_class.machine.classes.values())
    yield from (each for each in natives if not is_hosted(each))


def is_hosted(cls: Class) -> bool:
    """Without importing the embedding, which a plain program never loads."""
    return cls.native.factory.__module__ == "scriptdbg_vm.embedding.hosted"


def is_spelled(cls: Class, spelling: str) -> bool:
    if not isinstance(cls, ScriptClass):
        return cls.name == spelling
    inner = f".{cls.qualifier}".removesuffix(".")
    if inner.endswith(f".{spelling}"):
        return True
    script, path = cls.script, cls.script.path
    bare = f"{path.parent.as_posix()}/{script_stem(path)}"
    tops = script.main_class.global_name, script.resource_path, path.as_posix(), bare
    return any(f"/{top}{inner}".endswith(f"/{spelling}") for top in tops if top)


def spelling_of(cls: Class) -> str:
    if not isinstance(cls, ScriptClass):
        return cls.name
    top = cls.script.main_class.global_name or cls.script.path.name
    return f"{top}.{cls.qualifier}".removesuffix(".")


def variable_of(cls: Class, name: str) -> Field | Property | None:
    symbol = cls.visible.get(name)
    return symbol if isinstance(symbol, Field | Property) else None


def may_hold_container(symbol: Field | Property) -> bool:
    """A native property's container is a copy, made for each read."""
    kind = symbol.type.cls
    return isinstance(symbol, Field) and (kind is None or issubclass(kind, BaseArray | Dictionary))


def standing_of(cls: Class, name: str, shown: str) -> Standing:
    if (symbol := variable_of(cls, name)) is not None:
        return Standing("enabled", "; ".join(_limits(symbol)) or None)
    if (other := cls.visible.get(name)) is not None:
        kind = {Constant: "constant", SignalName: "signal"}.get(type(other), "function")
        return Standing("pending", f"{shown}.{name} is a {kind}, not a variable", is_hopeless=True)
    names = (each for each in cls.visible if variable_of(cls, each))
    why = f"{shown} has no member {name}{suggestion(name, names)}"
    return Standing("pending", why, is_hopeless=True)


def advice_on_part(whole: str, part: str) -> str:
    return f"watch {whole} itself, with a condition such as new.{part} != old.{part}"


def _limits(symbol: Field | Property) -> Iterator[str]:
    if isinstance(symbol, Property):
        if symbol.set is None:
            yield "it is read-only, and the engine's own changes to it are not seen"
        return
    if symbol.setter is not None and not _is_stored_by(symbol, symbol.setter):
        yield "its setter never stores it, so watch the variable that the setter writes"
    if symbol.type.cls is not None and may_hold_container(symbol):
        yield "it sees changes to the container, but not to one that is nested in it"


def _is_stored_by(field: Field, setter: str) -> bool:
    code = field.owner.visible.get(setter)
    return not isinstance(code, Code) or any(
        each.opcode in _STORES and each.operands[0] is field for each in code.instructions
    )
