"""Works out which accesses an operation on given values makes, and tells a probe of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Final, TypeAlias

from scriptdbg_vm.bytecode.probe import After, Site
from scriptdbg_vm.probes import effects
from scriptdbg_vm.probes.effects import CONTAINERS, Effect, Look
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.containers import Array, BaseArray, Dictionary
from scriptdbg_vm.values.conversion import ConversionError, admit_key
from scriptdbg_vm.values.equality import RAW_KEYS
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.numbers import truncate

if TYPE_CHECKING:
    from scriptdbg_vm.probes.accesses import AccessProbe

Container: TypeAlias = BaseArray | Dictionary

READ: Final = 0
MEASURE: Final = 1
"""It reads the size, or which keys there are, and no value."""
WRITE: Final = 2
"""This and those that follow change something."""
UPDATE: Final = 3
"""It reads and then writes, in one instruction."""
ADD: Final = 4
"""It writes a key that a dictionary did not have."""
REMOVE: Final = 5


def site_of(context: Context) -> Site | None:
    return Site(frame.code, frame.pc) if context.frames and (frame := context.frames[-1]) else None


def together(afters: Iterable[After]) -> After:
    waiting = [each for each in afters if each is not None]

    def call_each() -> None:
        for each in waiting:
            each()

    return call_each if waiting else None


def member(
    probe: AccessProbe, context: Context, instance: Object, name: str, writes: bool
) -> After:
    names, how = probe.names, WRITE if writes else READ
    if names is not None and effects.aliases(name).isdisjoint(names):
        return None
    symbol = instance.find(name)
    if type(symbol) is Field:
        if (symbol.setter if writes else symbol.getter) or not (names is None or name in names):
            return None
        holder = symbol.owner if symbol.static else instance
        return probe.variable(context, holder, symbol, how, site_of(context))
    if type(symbol) is not Property:
        return None
    site = site_of(context)
    return together(
        probe.variable(context, instance, found, how, site)
        for each in ((effects.storage_of(name),) if names is None else effects.aliases(name))
        if (names is None or each in names) and type(found := instance.find(each)) is Property
    )


def element(
    probe: AccessProbe, context: Context, x: Container, key: Value, how: int, site: Site | None
) -> After:
    """An access that is bound to fail has only looked at the size or the keys."""
    if isinstance(x, Dictionary):
        try:
            key = key if type(key) in RAW_KEYS and x.accepts_key is None else admit_key(x, key)
        except (ConversionError, ScriptError):
            return None
        is_there = key in x.entries
        if how == WRITE and not is_there:
            is_there, how = True, ADD
    elif type(key) is int or type(key) is float:
        key, size = truncate(key), len(x.items)
        key += size if key < 0 else 0
        is_there = 0 <= key < size
    else:
        return None
    if not is_there:
        return probe.whole(context, x, MEASURE, site) if probe.reads else None
    is_wanted = probe.reads if how == READ else probe.writes
    return probe.element(context, x, key, how, site) if is_wanted else None


def method(
    probe: AccessProbe,
    context: Context,
    x: Container,
    name: str,
    effect: Effect,
    args: Sequence[Value],
    site: Site | None,
) -> After:
    if effect is Effect.WRITE:
        return probe.whole(context, x, WRITE, site) if probe.writes else None
    if effect is Effect.READ or effect is Effect.MEASURE:
        how = READ if effect is Effect.READ else MEASURE
        return probe.whole(context, x, how, site) if probe.reads else None
    if effect is Effect.FIRST or effect is Effect.LAST:
        return element(probe, context, x, 0 if effect is Effect.FIRST else -1, READ, site)
    if not args:
        return None
    key = args[0]
    if effect is Effect.GET:
        return element(probe, context, x, key, READ, site)
    if effect is Effect.SLICE:
        return _slice(probe, context, x, args, site) if probe.reads else None
    if effect is Effect.SET:
        return element(probe, context, x, key, WRITE, site)
    if effect is Effect.REMOVE:
        return element(probe, context, x, key, REMOVE, site)
    if effect is Effect.GET_OR_ADD:
        return element(probe, context, x, key, READ if _has(x, key) else WRITE, site)
    if type(key) is not int or key < 0:
        return None
    how = WRITE if effect is Effect.ENCODE else READ
    touched = range(key, key + effects.encoded_size(name))
    return together(element(probe, context, x, each, how, site) for each in touched)


def _slice(
    probe: AccessProbe, context: Context, x: Value, args: Sequence[Value], site: Site | None
) -> After:
    bounds = [truncate(each) for each in args[:3] if type(each) is int or type(each) is float]
    if len(bounds) < len(args[:3]) or bounds[2:] == [0]:
        return None
    begin, end, step, *_ = *bounds, None, None
    return probe.span(context, x, range(len(x.items))[begin:end:step], site)


def _has(x: Value, key: Value) -> bool:
    try:
        return admit_key(x, key) in x.entries
    except (ConversionError, ScriptError):
        return True


def look(probe: AccessProbe, context: Context, x: Value, how_far: Look, site: Site | None) -> After:
    """`x` is a container that is an operand or an argument."""
    ids = probe.containers
    if how_far is not Look.DEEP:
        if ids is not None and id(x) not in ids:
            return None
        return probe.whole(context, x, MEASURE if how_far is Look.SIZE else READ, site)
    found, seen = [x], {id(x)}
    for each in found:
        if type(each) is Dictionary:
            items = each.read(lambda entries: list(entries.values()))
        else:
            items = each.items.copy() if type(each) is Array else []
        if not CONTAINERS.isdisjoint(map(type, items)):
            inner = {id(it): it for it in items if type(it) in CONTAINERS and id(it) not in seen}
            seen.update(inner)
            found += inner.values()
    return together(
        probe.whole(context, each, READ, site) for each in found if ids is None or id(each) in ids
    )


def call(
    probe: AccessProbe,
    context: Context,
    builtin: Builtin,
    receiver: Value,
    args: Sequence[Value],
    site: Site | None,
) -> After:
    looks = effects.looks_of(builtin, len(args)) if probe.reads else {}
    afters = [
        look(probe, context, args[i], how_far, site)
        for i, how_far in looks.items()
        if type(args[i]) in CONTAINERS
    ]
    effect = effects.effects_of(builtin.name).get(type(receiver))
    if effect is not None and (probe.containers is None or id(receiver) in probe.containers):
        afters.append(method(probe, context, receiver, builtin.name, effect, args, site))
    return together(afters)
