"""What a host offered its mod, as the plain data of `Setup.host`. It names no Python code."""

from __future__ import annotations

from collections.abc import Callable as Function
from typing import Any, NamedTuple

from scriptdbg_vm.embedding.api import Api
from scriptdbg_vm.embedding.machine import ModMachine
from scriptdbg_vm.embedding.taping.journal import Calendar
from scriptdbg_vm.embedding.taping.values import Plain, encode
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Property
from scriptdbg_vm.tapes.fields import Field, Invalid
from scriptdbg_vm.values.builtins import Builtin

_EPOCHS = range(1 << 35)
_UTC_OFFSETS = range(-86_400, 86_400)
_MAX_LINEAGE = 100


class Offer(NamedTuple):
    mod: str
    calendar: Calendar
    api: Api
    """Its functions and classes are empty stand-ins, and its constants are null."""
    constants: dict[str, Plain]


def describe(
    machine: ModMachine, calendar: Calendar, name: Function[[Object | Callable], Plain]
) -> dict[str, Any]:
    classes = []
    for native in machine.bridge.classes.values():
        found = [each for each in native.symbols.values() if isinstance(each, Property)]
        attributes = [each for each in found if each.name not in native.methods]
        assert native.base is not None
        classes.append(
            {
                "name": native.name,
                "base": native.base.name,
                "read": [each.name for each in attributes],
                "write": [each.name for each in attributes if each.set is not None],
                "call": [*native.methods],
            }
        )
    names = machine.host_names.items()
    return {
        "mod": machine.mod.name,
        **calendar._asdict(),
        "classes": classes,
        "functions": [key for key, value in names if isinstance(value, Builtin)],
        "constants": {
            key: encode((value,), name)[0] for key, value in names if not isinstance(value, Builtin)
        },
    }


def read(plain: Plain) -> Offer:
    """Raises `Invalid`."""
    host = Field(plain, "program.host")
    calendar = Calendar(host["epoch"].number(_EPOCHS), host["utc_offset"].number(_UTC_OFFSETS))
    constants = host["constants"].mapping()
    stand_ins: dict[str, type] = {"RefCounted": object}
    try:
        api = Api(dict.fromkeys(host["functions"].texts(), _absent) | dict.fromkeys(constants))
        for each in host["classes"].items():
            name, base = each["name"].text(), stand_ins.get(each["base"].text())
            if base is None or len(base.__mro__) > _MAX_LINEAGE:
                each["base"].refuse("a class that comes before it")
            stand_ins[name] = type("Absent", (base,), {})
            read, write, call = (each[key].texts() for key in ("read", "write", "call"))
            api.expose(stand_ins[name], name, read, write, call)
    except ValueError as error:
        raise Invalid(f"in {host.name}, {error}") from None
    return Offer(host["mod"].text(), calendar, api, constants)


def _absent() -> None:
    """The journal answers in its place."""
