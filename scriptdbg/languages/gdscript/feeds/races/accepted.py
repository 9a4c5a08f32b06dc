"""The declarations on which a comment accepts races, and the containers that they have held."""

from __future__ import annotations

import re
import weakref
from functools import partial
from typing import Any

from scriptdbg.languages.gdscript.feeds.races.shadow import shadow_of
from scriptdbg_vm.bytecode.probe import After, Listener, Site
from scriptdbg_vm.probes.accesses import AccessProbe, value_of
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.symbols import Field, Property

_COMMENT = re.compile(r"#\s*scriptdbg:\s*allow-race(?![\w-])")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(#.*)""")
_DECLARATION = re.compile(r"\bvar\b")


class Accepted(AccessProbe):
    """A container is marked as it passes through such a variable, for it may be used under any
    other name, and after the variable is gone."""

    containers = ()

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._lines: weakref.WeakKeyDictionary[Script, frozenset[int]] = weakref.WeakKeyDictionary()

    def add_script(self, script: Script) -> bool:
        """Tell whether it accepts any race."""
        if script in self._lines or not _COMMENT.search(script.source.text):
            return False
        self._lines[script] = frozenset(_accepting_lines(script.source.lines))
        symbols = (each for cls in script.classes for each in cls.symbols.items())
        self.names.update([name for name, symbol in symbols if self.has_variable(symbol)])
        return True

    def has_variable(self, symbol: object) -> bool:
        return type(symbol) is Field and self.has_line(symbol.owner.script, symbol.line)

    def has_line(self, script: Script, line: int) -> bool:
        return line in self._lines.get(script, ())

    def variable(
        self,
        context: Context,
        holder: Object,
        symbol: Field | Property,
        how: int,
        site: Site | None,
    ) -> After:
        return partial(_mark_value_of, holder, symbol) if self.has_variable(symbol) else None

    def listen(self, site: Site) -> Listener | None:
        script = site.code.script
        if script not in self._lines:
            return None
        in_scope = site.code.locals_at(site.pc)
        registers = [each.register for each in in_scope if self.has_line(script, each.line)]

        def mark_locals(context: Context) -> None:
            for register in registers:
                _mark(context.frames[-1].registers[register])

        return mark_locals if registers else None


def _mark_value_of(holder: Object, symbol: Field | Property) -> None:
    if not holder.freed:
        _mark(value_of(holder, symbol))


def _mark(value: Any) -> None:
    if type(value) in CONTAINERS:
        (value.shadow or shadow_of(value)).is_accepted = True


def _accepting_lines(lines: list[str]) -> list[int]:
    """A comment on a line of its own is for the declaration below, past any annotations."""
    found, is_pending = [], False
    for number, line in enumerate(lines, 1):
        comment = next(filter(None, _STRING.findall(line)), "")
        code = line.removesuffix(comment).strip()
        is_pending |= _COMMENT.search(comment) is not None
        if _DECLARATION.search(code) and is_pending:
            found.append(number)
        if not line.strip() or (code and (not code.startswith("@") or _DECLARATION.search(code))):
            is_pending = False
    return found
