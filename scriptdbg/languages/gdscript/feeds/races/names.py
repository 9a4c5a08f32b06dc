"""What a report calls a variable or a container."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any, NamedTuple

from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.feeds.races.accepted import Accepted
from scriptdbg.languages.gdscript.feeds.races.shadow import is_accepted
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.probes.accesses import Container
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.context import Context, Frame
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.syntax.source import script_stem
from scriptdbg_vm.values.containers import Array, BaseArray, Dictionary, from_key
from scriptdbg_vm.values.types import type_name

_MAX_VALUES = 20_000
_MAX_FRAMES = 16
_MAX_KEY_CHARACTERS = 60
_HOLDERS = (BaseArray, Dictionary, Object)


class Name(NamedTuple):
    text: str
    root: str
    """Tells variables apart, but not the rows of one grid."""
    is_accepted: bool = False


def variable_name(holder: Object, symbol: Field | Property) -> str:
    cls = symbol.owner if isinstance(symbol, Field) else holder.cls
    if isinstance(cls, ScriptClass) and not (cls.outer or cls.global_name):
        return f"{script_stem(cls.script.path)}.{symbol.name}"
    return f"{cls.name}.{symbol.name}"


def subscript(key: object) -> str:
    text = values.preview(from_key(key)).text
    return f"[{text if len(text) <= _MAX_KEY_CHARACTERS else text[:_MAX_KEY_CHARACTERS] + '…'}]"


class Search:
    """Looks for the nearest way from a variable to a container. Other threads run on meanwhile."""

    def __init__(self, context: Context, accepted: Accepted) -> None:
        self._context = context
        self._accepted = accepted

    def name_of(self, container: Container) -> Name:
        """A member's name is the one that both threads know, so it is better than a local's."""
        machine = self._context.machine
        others = (machine.main, *engine_of(machine).threads.contexts())
        frames = [
            frame
            for each in dict.fromkeys((self._context, *others))
            for frame in reversed(each.frames[-_MAX_FRAMES:])
        ]
        holders: list[Any] = [
            each for frame in frames for each in (frame.instance, frame.code.owner)
        ]
        holders += (cls for script in machine.loader.scripts() for cls in script.classes)
        holders += (*machine.autoloads.copy().values(), *machine.objects.owned())
        members = (each for holder in holders if holder for each in self._variables(holder))
        found = self._find(container, members) or self._find(container, self._locals(frames))
        kind = type_name(container)
        return found or Name(f"{'an' if kind[0] == 'A' else 'a'} {kind}", kind)

    def _find(self, wanted: Container, roots: Iterable[tuple[Any, Name]]) -> Name | None:
        queue = deque(each for each in roots if isinstance(each[0], _HOLDERS))
        seen: set[int] = set()
        while queue and len(seen) < _MAX_VALUES:
            value, name = queue.popleft()
            if value is wanted:
                return name
            if id(value) not in seen:
                seen.add(id(value))
                within = self._variables(value) if isinstance(value, Object) else ()
                queue += within or _elements(value, name, wanted, _MAX_VALUES - len(queue))
        return None

    def _variables(self, holder: Object) -> list[tuple[Any, Name]]:
        if isinstance(holder, ScriptClass):
            fields = [each for each in holder.symbols.values() if type(each) is Field]
            pairs = [(each, holder.statics[each.slot]) for each in fields if each.static]
        else:
            pairs = list(zip(holder.cls.fields, holder.members, strict=False))
        return [
            (it, Name(field.name, variable_name(holder, field), self._accepted.has_variable(field)))
            for field, it in pairs
            if isinstance(it, _HOLDERS)
        ]

    def _locals(self, frames: list[Frame]) -> Iterator[tuple[Any, Name]]:
        """Where one is declared, it says more of it than where it is passed to."""
        found = [(frame, local) for frame in frames for local in frame.code.locals_at(frame.pc)]
        for frame, local in sorted(found, key=lambda each: each[1].kind != "local"):
            accepts = self._accepted.has_line(frame.code.script, local.line)
            yield frame.registers[local.register], Name(local.name, local.name, accepts)


def _elements(value: Any, name: Name, wanted: Container, room: int) -> list[tuple[Any, Name]]:
    pairs: Iterable[tuple[Any, Any]]
    if type(value) is Array:
        items = value.items.copy()
        holders = {cls for cls in set(map(type, items)) if issubclass(cls, _HOLDERS)}
        pairs = compress(enumerate(items), map(holders.__contains__, map(type, items)))
    elif type(value) is Dictionary:
        pairs = (pair for pair in value.entries.copy().items() if isinstance(pair[1], _HOLDERS))
    else:
        return []
    accepts = name.is_accepted or is_accepted(value)
    return [
        (item, Name(name.text + subscript(key), f"{name.root}[]", accepts))
        for number, (key, item) in enumerate(pairs)
        if number < room or item is wanted
    ]
