"""Carries out the watchpoints on scripts."""

from __future__ import annotations

import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from scriptdbg.analysis.watching.hits import Hits
from scriptdbg.analysis.watching.model import Options, Standing, Subject, Watcher, Watchpoint
from scriptdbg.analysis.watching.targets import ClassMember
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Context, Frame, Source
from scriptdbg.core.leash import Leash
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.feeds.watchpoints import access, classes, places
from scriptdbg.languages.gdscript.feeds.watchpoints.places import Element, LastingElement, Member
from scriptdbg.languages.gdscript.feeds.watchpoints.seats import Holdings, Seat
from scriptdbg.languages.gdscript.feeds.watchpoints.sensors import ReadSensor, WriteSensor
from scriptdbg.languages.gdscript.probes import Probes
from scriptdbg.languages.gdscript.sources import ScriptSource
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg_vm.probes.accesses import AccessProbe, Container, value_of
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.syntax.source import script_stem

_NAME_CHARACTERS = 60
_NOTHING = frozenset[str](), False, False
_NOWHERE = 0
"""No container's id. It keeps the code instrumented while containers come and go."""

_Variable = tuple[Seat, Field | Property]


class ScriptWatcher(Watcher):
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._probes = debugger.feature(Probes)
        self._scripts: weakref.WeakSet[Script] = weakref.WeakSet()
        self._by_spelling: dict[str, list[weakref.ref[Class]]] = {}
        self._holdings = Holdings()
        self._read_ids: dict[int, Any] = {}
        hits = Hits(debugger)
        self._writes = WriteSensor(hits, self._on_held, self._holdings)
        self._reads = ReadSensor(hits, self._on_held, self._writes.table)
        self._linked: dict[AccessProbe, tuple[frozenset[str], bool, bool]] = {}
        """What each attached probe had chosen when the code was last linked."""
        self._applied: list[tuple[Watchpoint, Options]] | None = []
        self._follows_containers = False
        self._restored: Sequence[object] = ()

    def source_added(self, source: Source) -> bool:
        if not isinstance(source, ScriptSource):
            return False
        self._scripts.update(source.scripts)
        self._by_spelling.clear()
        self._applied = None
        return True

    def find_in(
        self, context: Context, frame: Frame | None, text: str, leash: Leash
    ) -> Subject | None:
        if not isinstance(context, ScriptContext):
            return None
        assert frame is None or isinstance(frame, ScriptFrame)
        return places.find_in(context, frame, text, leash)

    def find_on(self, node: object, member: str) -> tuple[str, Subject] | None:
        if not issubclass(type(node), Object):
            return None
        assert isinstance(node, Object)
        subject = places.of_object(node, member)
        if isinstance(subject, ClassMember):
            return str(subject), subject
        return f"{values.brief(node, _NAME_CHARACTERS)}.{member}", subject

    def examine(self, target: ClassMember) -> Standing | None:
        found = [classes.standing_of(it, target.member, target.owner) for it in self._named(target)]
        return min(found, key=lambda each: each.is_hopeless, default=None)

    def explain_absence(self, target: ClassMember) -> Standing | None:
        """`Player.position.x`"""
        whole = ClassMember(*target.owner.rpartition(".")[::2])
        if not any(classes.variable_of(cls, whole.member) for cls in self._named(whole)):
            return None
        why = f"{whole} is a variable, not a class; {classes.advice_on_part(str(whole), target[1])}"
        return Standing("pending", why, is_hopeless=True)

    def names(self, owner: str) -> Iterable[str]:
        for script in self._scripts:
            yield from (script_stem(script.path), *map(classes.spelling_of, script.classes))
            yield from (cls.name for cls in script.classes[1:])

    def doubt(self, watchpoint: Watchpoint) -> str | None:
        """Its limits matter only if they may be why it saw nothing."""
        assert isinstance(watchpoint.subject, ClassMember)
        standing = None if watchpoint.hits else self.examine(watchpoint.subject)
        return standing.message if standing and not standing.is_hopeless else None

    def apply(self, watchpoints: Sequence[Watchpoint]) -> None:
        access.forget_codes()  # They would keep an unloaded mod alive.
        wanted = [(each, each.options) for each in watchpoints]
        if wanted == self._applied:
            return
        self._applied = wanted
        variables = [it for each in watchpoints for it in self._variables_of(each)]
        elements = [(each, it) for each in watchpoints if isinstance(it := each.subject, Element)]
        for sensor in self._reads, self._writes:
            self._seat(sensor, variables, elements)
        holding = [
            (seat, symbol)
            for seat, symbol in variables
            if seat.watchpoint.options.on.writes and classes.may_hold_container(symbol)
        ]
        self._follows_containers = bool(holding)
        self._writes.names = frozenset(self._writes.table.by_name)
        self._reads.names = frozenset([*self._reads.table.by_name, *(it.name for _, it in holding)])
        self._choose_containers()
        for seat, symbol in holding:
            assert isinstance(symbol, Field)
            for holder in self._known_holders(seat, symbol):
                if type(value := value_of(holder, symbol)) in CONTAINERS:
                    self._holdings.note(value, holder, symbol)
        self._link()

    def rewound(self, watchpoints: Iterable[Watchpoint], copies: Sequence[object]) -> None:
        for each in watchpoints:
            if isinstance(each.subject, LastingElement):
                each.subject.rewound()
        applied, self._applied, self._restored = self._applied or (), None, copies
        try:
            self.apply([each for each, _ in applied])
        finally:
            self._restored = ()

    def _named(self, target: ClassMember) -> list[Class]:
        owner = target.owner
        if owner not in self._by_spelling:
            found = (
                it for it in classes.classes_in(self._scripts) if classes.is_spelled(it, owner)
            )
            self._by_spelling[owner] = [*map(weakref.ref, found)]
        return [cls for each in self._by_spelling[owner] if (cls := each()) is not None]

    def _variables_of(self, watchpoint: Watchpoint) -> Iterator[_Variable]:
        subject = watchpoint.subject
        if isinstance(subject, ClassMember):
            for cls in self._named(subject):
                if symbol := classes.variable_of(cls, subject.member):
                    yield Seat(watchpoint, cls=weakref.ref(cls)), symbol
        elif isinstance(subject, Member) and (symbol := subject.variable()):
            yield Seat(watchpoint, subject.holder), symbol

    def _seat(
        self,
        sensor: ReadSensor | WriteSensor,
        variables: list[_Variable],
        elements: list[tuple[Watchpoint, Element]],
    ) -> None:
        def is_wanted(watchpoint: Watchpoint) -> bool:
            return watchpoint.options.on.reads if sensor.reads else watchpoint.options.on.writes

        by_name: dict[str, tuple[Seat, ...]] = defaultdict(tuple)
        for seat, symbol in variables:
            if is_wanted(seat.watchpoint):
                by_name[symbol.name] += (seat,)
        by_container: dict[int, tuple[tuple[Watchpoint, Element], ...]] = defaultdict(tuple)
        elements = [each for each in elements if is_wanted(each[0])]
        sensor.table.roaming = tuple(each for each in elements if each[1].roams)
        for watchpoint, element in elements:
            if not element.roams and (container := element.container()) is not None:
                by_container[id(container)] += ((watchpoint, element),)
        sensor.table.by_name, sensor.table.by_container = dict(by_name), dict(by_container)

    def _choose_containers(self) -> None:
        """Linked code holds these collections, so they change in place, with no moment's gap."""
        for sensor, ids in (self._reads, self._read_ids), (self._writes, self._holdings.ids):
            wanted = sensor.table.by_container
            keeps_noted = sensor is self._writes and self._follows_containers
            for address in wanted:
                ids.setdefault(address, None)
            for address, entry in ids.copy().items():
                if address not in wanted and not (keeps_noted and (entry or address == _NOWHERE)):
                    ids.pop(address, None)

    def _known_holders(self, seat: Seat, field: Field) -> list[Object]:
        """A script may already have the container in a local. A RefCounted cannot be listed."""
        if seat.holder is not None:
            found = [seat.holder()]
        elif field.static:
            found = [field.owner]
        else:
            found = [*field.owner.machine.objects.owned()]
            found += (each for each in self._restored if isinstance(each, Object))
        alive = (each for each in found if each is not None and hasattr(each, "cls"))
        return [each for each in alive if seat.covers(each, field)]

    def _on_held(
        self, thread: DebugThread, container: Container, holder: Object, field: Field
    ) -> None:
        self._holdings.note(container, holder, field)
        if not self._linked.get(self._writes, _NOTHING)[1]:
            with thread.shelter, self._debugger.lock:
                if self._follows_containers:
                    self._link()

    def _link(self) -> None:
        for sensor, ids in (self._reads, self._read_ids), (self._writes, self._holdings.ids):
            if ids:
                ids[_NOWHERE] = None
            sensor.containers = None if sensor.table.roaming else ids
            choice = frozenset(sensor.names or ()), bool(ids), sensor.containers is None
            if choice == self._linked.get(sensor, _NOTHING):
                continue
            if choice == _NOTHING:
                self._probes.detach(sensor)
            else:
                self._probes.attach(sensor)
            self._linked[sensor] = choice
