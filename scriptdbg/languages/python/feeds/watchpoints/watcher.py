"""Carries out the watchpoints on Python's classes and objects."""

from __future__ import annotations

import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import NamedTuple

from scriptdbg.analysis.watching.model import Standing, Subject, Watcher, Watchpoint
from scriptdbg.analysis.watching.targets import ClassMember, suggestion
from scriptdbg.analysis.watching.watchpoints import Watchpoints
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Context, Frame
from scriptdbg.core.leash import Leash
from scriptdbg.languages.python.feeds.watchpoints import classes, places
from scriptdbg.languages.python.feeds.watchpoints.audience import NameAudience, Reporter, Seat
from scriptdbg.languages.python.feeds.watchpoints.definitions import Definitions
from scriptdbg.languages.python.feeds.watchpoints.overlays import Overlays
from scriptdbg.languages.python.stack import PythonContext, PythonFrame
from scriptdbg.languages.python.threads import Roster
from scriptdbg.languages.python.values import static


class _Watched(NamedTuple):
    cls: weakref.ref[type]
    names: frozenset[str]


class PythonWatcher(Watcher):
    def __init__(self, roster: Roster) -> None:
        self._debugger = roster.debugger
        self._reporter = Reporter(roster)
        self._audiences: dict[str, NameAudience] = defaultdict(lambda: NameAudience(self._reporter))
        self._overlays = Overlays()
        self._definitions = Definitions(self._is_wanted, self._on_defined)
        # These two are replaced whole, for threads that define a class.
        self._wanted_names: frozenset[str] = frozenset()
        self._watched: dict[int, _Watched] = {}
        """The classes that are named by a watchpoint, and their subclasses."""
        self._survey: list[type] | None = None

    def find_in(
        self, context: Context, frame: Frame | None, text: str, leash: Leash
    ) -> Subject | None:
        if not isinstance(context, PythonContext):
            return None
        assert frame is None or isinstance(frame, PythonFrame)
        return places.find_in(context, frame, text, leash)

    def find_on(self, node: object, member: str) -> tuple[str, Subject]:
        if not member.isidentifier():
            raise BadRequest(f"{member[:60]!r} is not the name of an attribute")
        name = f"<{static.name(type(node))}>.{member}"
        return name, places.Attribute(node, classes.mangled(type(node), member))

    @contextmanager
    def surveying(self) -> Iterator[None]:
        self._survey = []
        try:
            yield
        finally:
            self._survey = None

    def apply(self, watchpoints: Sequence[Watchpoint]) -> None:
        seats: dict[str, list[Seat]] = {name: [] for name in self._audiences}
        homes: list[tuple[type, str]] = []
        watched: dict[int, _Watched] = {}
        for watchpoint in watchpoints:
            subject = watchpoint.subject
            if isinstance(subject, ClassMember):
                for cls in self._named(subject.owner):
                    name, family = classes.mangled(cls, subject.member), self._family(cls)
                    seats.setdefault(name, []).append(Seat(watchpoint, cls=weakref.ref(cls)))
                    homes += ((each, name) for each in family.values())
                    for each in family.values():
                        _note(watched, each, [name])
            elif isinstance(subject, places.Attribute) and (held := subject.instance()) is not None:
                seats.setdefault(subject.name, []).append(Seat(watchpoint, subject.instance))
                homes.append((type(held), subject.name))
        for name, its_seats in seats.items():
            self._audiences[name].seat(its_seats)
        homes.sort(key=lambda home: len(static.lineage(home[0])))
        self._overlays.keep(
            (cls, name, self._audiences[name])
            for cls, name in homes
            if classes.objection(cls, name) is None
        )
        subjects = (each.subject for each in watchpoints)
        owners = (each.owner for each in subjects if isinstance(each, ClassMember))
        self._wanted_names = frozenset(each.rpartition(".")[2] for each in owners)
        self._watched = watched
        self._definitions.listen(bool(self._wanted_names))

    def examine(self, target: ClassMember) -> Standing | None:
        named = self._named(target.owner)
        if not named:
            return None
        family = classes.descendants(named).values()
        name = classes.mangled(named[-1], target.member)
        if all(classes.objection(cls, name) for cls in family):
            return Standing("pending", classes.objection(named[-1], name), is_hopeless=True)
        notes = filter(None, (self._trouble(target, named), *classes.limits(named[-1], name)))
        return Standing("enabled", "; ".join(notes))

    def explain_absence(self, target: ClassMember) -> Standing | None:
        if (built_in := classes.built_in_named(target.owner)) is not None:
            return Standing("pending", classes.objection(built_in, target.member), is_hopeless=True)
        if classes.is_global(*target):
            why = f"{target.owner} is a module, and {classes.NO_GLOBALS}"
            return Standing("pending", why, is_hopeless=True)
        return None

    def names(self, owner: str) -> Iterable[str]:
        for cls in classes.descendants([object]).values():
            if classes.is_own(cls) or static.name(cls) == owner:
                yield classes.spelling_of(cls)

    def doubt(self, watchpoint: Watchpoint) -> str | None:
        target = watchpoint.subject
        assert isinstance(target, ClassMember)
        named = self._named(target.owner)
        return self._trouble(target, named, has_hit=watchpoint.hits > 0) if named else None

    def _trouble(self, target: ClassMember, named: list[type], has_hit: bool = False) -> str | None:
        name, family = classes.mangled(named[-1], target.member), classes.descendants(named)
        for cls in family.values():
            if self._overlays.was_displaced(cls, name):
                return (
                    f"the program assigned to {static.name(cls)}.{name} on the class itself, "
                    "which is not seen, and writes to instances may have been missed after that"
                )
        if not has_hit and name not in classes.mentioned_names(family.values()):
            known = set(classes.mentioned_names(family.values()))
            return f"nothing in {target.owner} mentions {name}{suggestion(name, known)}"
        return None

    def _named(self, spelling: str) -> list[type]:
        everything = [] if self._survey is None else self._survey
        if not everything:
            everything += classes.descendants([object]).values()
        name = spelling.rpartition(".")[2]
        namesakes = compress(everything, map(name.__eq__, map(classes.name_of, everything)))
        return self._finished(each for each in namesakes if classes.is_spelled(each, spelling))

    def _family(self, cls: type) -> dict[int, type]:
        return {id(each): each for each in self._finished(classes.descendants([cls]).values())}

    def _finished(self, found: Iterable[type]) -> list[type]:
        unfinished = self._definitions.unfinished()
        return [it for it in found if self._is_known(it) or static.name(it) not in unfinished]

    def _is_known(self, cls: type) -> bool:
        known = self._watched.get(id(cls))
        return known is not None and known.cls() is cls

    def _new_subclasses(self) -> Iterator[tuple[type, frozenset[str]]]:
        for reference, names in self._watched.values():
            if (cls := reference()) is not None:
                yield from (
                    (it, names) for it in classes.subclasses_of(cls) if not self._is_known(it)
                )

    def _is_wanted(self, name: str) -> bool:
        """Every class statement asks this, so it looks only at the watched classes."""
        return name in self._wanted_names or any(self._new_subclasses())

    def _on_defined(self, name: str) -> None:
        try:
            if member := self._reporter.available():
                with member.shelter, self._debugger.lock:
                    if name in self._wanted_names:
                        self._debugger.feature(Watchpoints).review()
                    else:
                        self._adopt_subclasses()
        except BaseException as error:
            if not self._reporter.events.contain(error):
                raise

    def _adopt_subclasses(self) -> None:
        """A review would do, but a program may define thousands."""
        watched = self._watched.copy()
        for cls, names in self._new_subclasses():
            if self._finished([cls]):
                _note(watched, cls, names)
                for name in names:
                    if classes.objection(cls, name) is None:
                        self._overlays.add(cls, name, self._audiences[name])
        self._watched = watched


def _note(watched: dict[int, _Watched], cls: type, names: Iterable[str]) -> None:
    earlier = watched.get(id(cls))
    kept = earlier.names if earlier is not None and earlier.cls() is cls else frozenset()
    watched[id(cls)] = _Watched(weakref.ref(cls), kept.union(names))
