"""Turns two accesses that race into a finding, once for each variable and pair of places."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable
from typing import Any, cast

from scriptdbg.analysis.findings import Findings, Holding
from scriptdbg.analysis.races.history import PEEK, POKE, READ, Access, Race
from scriptdbg.analysis.races.order import Who
from scriptdbg.analysis.races.report import MAX_FRAMES, Side, describe
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.feeds.races.accepted import Accepted
from scriptdbg.languages.gdscript.feeds.races.names import Name, Search, subscript, variable_name
from scriptdbg.languages.gdscript.feeds.races.recorder import WHOLE
from scriptdbg.languages.gdscript.feeds.races.shadow import is_accepted
from scriptdbg.languages.gdscript.places import location_at
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg_vm.bytecode.access import set_attribute, set_index
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.probes.accesses import Container
from scriptdbg_vm.probes.wrappers import call_of
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object, RefCounted

_MAX_SEARCHES = 16
"""For one pair of places, which may race on a new container again and again."""


class Reporter:
    def __init__(self, debugger: Debugger, accepted: Accepted) -> None:
        self._debugger = debugger
        self._findings = debugger.feature(Findings)
        self._accepted = accepted
        self._searches: Counter[Hashable] = Counter()
        self._pid = os.getpid()

    def report(self, context: Context, holder: Any, key: Any, races: list[Race]) -> None:
        """The thread is about to make the new access. With a client, it stops before that."""
        is_variable = isinstance(holder, Object)
        if self._accepted.has_variable(key) if is_variable else is_accepted(holder):
            return
        again = None if context.is_aside else self._findings.met_again("race")
        findings = [again] if again else []
        for race in races:
            places = frozenset(
                site and (site.code.script.path, site.line) for _, _, site, *_ in race
            )
            if is_variable:
                text = variable_name(holder, key)
                name: Name | None = Name(text, text)
            else:
                name = self._name_of(context, holder, places)
            if name is None or name.is_accepted or self._findings.is_known((name.root, places)):
                continue
            hooks = context.hooks
            if not isinstance(hooks, ProgramHooks) or os.getpid() != self._pid:
                return
            if _is_in_destructor(context):
                return
            element = None if is_variable or key is WHOLE else subscript(key)
            subject, sides = _sides(race, name.text, element, is_variable)
            with hooks.thread.shelter:
                finding = describe(subject, *sides, self._debugger.threads)
                if told := self._findings.report((name.root, places), finding, fails=True):
                    findings.append(told)
        if findings:
            cast(ProgramHooks, context.hooks).thread.stop_for(findings[0].reason("race"))

    def rewound(self) -> None:
        self._searches.clear()

    def _name_of(self, context: Context, container: Container, places: Hashable) -> Name | None:
        shadow = container.shadow
        if not hasattr(shadow, "name"):
            if self._searches[places] >= _MAX_SEARCHES:
                return None
            self._searches[places] += 1
            shadow.name = Search(context, self._accepted).name_of(container)
        return cast(Name, shadow.name)


def _is_in_destructor(context: Context) -> bool:
    """It comes after every thread that has dropped the object, and we do not see those drops."""
    return any(
        isinstance(this := frame.registers[0], RefCounted) and this.dying
        for frame in context.frames
    )


def _sides(
    race: Race, name: str, element: str | None, is_variable: bool
) -> tuple[str, tuple[Side, Side]]:
    """Also give the subject: an element only if both accesses are to just that."""
    is_on_element = element is not None and race[1][1] not in (PEEK, POKE)
    subject = f"{name}{element}" if is_on_element else name

    def side(access: Access) -> Side:
        moment, kind, site, callers, locks = access
        verb = "reads" if kind in (PEEK, READ) else "writes"
        if is_variable or is_on_element:
            does = f"{verb} {subject}"
        elif kind not in (PEEK, POKE):
            does = _whole_access(name, kind == READ, site)
        elif access is race[1] and element is not None:
            does = f"{verb} {name}{element}"
        else:
            does = f"reads from {name}" if kind == PEEK else f"writes an element of {name}"
        stack = [] if site is None else [location_at(site.code, site.pc)]
        while callers and len(stack) < MAX_FRAMES:
            code, pc, callers = callers
            stack.append(location_at(code, pc))
        held = cast(tuple[tuple[Any, Hashable], ...], locks)
        holds = tuple(Holding(lock.name(at), lock.id, lock.locate(at)) for lock, at in held)
        return Side(cast(Who, moment.who), does, tuple(stack), holds)

    return subject, (side(race[0]), side(race[1]))


def _whole_access(name: str, is_read: bool, site: Site | None) -> str:
    call = call_of(site) if site else None
    means = f" with {call[1]}()" if call else ""
    if is_read:
        return f"reads all of {name}{means}"
    is_store = site is not None and site.opcode in (set_index, set_attribute)
    return f"adds a key to {name}" if is_store else f"changes {name}{means}"
