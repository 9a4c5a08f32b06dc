"""Which events are wanted, from which code. It is worked out afresh whenever the debugger's state
changes, so that no hook outlives its cause."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import CodeType, FrameType

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Site
from scriptdbg.core.settings import Raises
from scriptdbg.languages.python import files, statements
from scriptdbg.languages.python.frame_locals import is_function
from scriptdbg.languages.python.gates import Gate, make_gate
from scriptdbg.languages.python.needs import Needs
from scriptdbg.languages.python.snapshots import SUSPENDABLE
from scriptdbg.languages.python.source import EntrySite, LineSite
from scriptdbg.languages.python.threads import BOOTSTRAP
from scriptdbg.languages.python.traced import Traced


@dataclass(eq=False, slots=True)
class Watch:
    """What is wanted of one code object in particular."""

    code: CodeType
    """Kept, so that its id stays its own."""
    lines: dict[int, LineSite]
    entry: EntrySite | None
    is_followed: bool
    traced: Traced | None

    @property
    def wants_calls(self) -> bool:
        """Its every start and end."""
        return self.is_followed or self.traced is not None

    @property
    def may_stop(self) -> bool:
        return self.is_followed or self.entry is not None or bool(self.lines)

    def may_want(self, line: int) -> bool:
        return self.traced is not None or self.may_stop_at(line)

    def may_stop_at(self, line: int) -> bool:
        return self.is_followed or self.entry is not None or line in self.lines


@dataclass(eq=False, slots=True)
class Plan:
    """Its answers never change. Any thread may ask, and fill its caches."""

    needs: Needs = field(default_factory=Needs)
    gates: dict[int, dict[int, Gate]] = field(default_factory=dict)
    """By the id of watched code, and by line: where nothing is due unless the gate says so."""
    dull_files: set[str] = field(default_factory=set)
    """For a tracer that hears of every call: the files of which nothing is wanted."""
    plain_calls: dict[int, bool] = field(default_factory=dict)
    """Likewise, by id: code whose calls do not matter, and whether its lines do."""
    only_traced: dict[int, Traced] = field(default_factory=dict)
    """By id: code whose lines matter only to the trace, which a tracer may tell directly."""
    traced_calls: dict[int, Traced] = field(default_factory=dict)
    """Likewise, functions whose calls do."""
    passed: set[str | int] = field(default_factory=set)
    """Code whose calls and lines matter only on the few threads that are summoned: by the name
    of its file, or by its id if other code there is watched."""
    summoned_code: dict[int, CodeType] = field(default_factory=dict)
    """For a tracer whose events belong to code: by id, what those threads are running."""
    _conditions: dict[LineSite, list[str | None]] = field(default_factory=dict)
    _lines: dict[str, dict[int, LineSite]] = field(default_factory=dict)
    """By the real path of each file that has any site."""
    _entries: set[EntrySite] = field(default_factory=set)
    _watches: dict[int, Watch] = field(default_factory=dict)
    _tried: set[tuple[int, int]] = field(default_factory=set)

    @classmethod
    def make(cls, needs: Needs, debugger: Debugger, armed: Iterable[Site]) -> Plan:
        plan, step = cls(needs), debugger.machine.step
        for site in armed:
            assert isinstance(site, LineSite | EntrySite)
            lines = plan._lines.setdefault(site.real_path, {})
            if isinstance(site, EntrySite):
                plan._entries.add(site)
                continue
            lines[site.line] = site
            if not (step and site in step.goal):
                # A gate would ask a condition on the passes that a filter turns away.
                triggers = [each.trigger for each in debugger.breakpoints.at(site)]
                plan._conditions[site] = [
                    None if it.is_filtered else it.condition for it in triggers
                ]
        return plan

    @property
    def wants_raises(self) -> bool:
        return self.needs.settings.break_on_raise is not Raises.NEVER

    @property
    def wants_any_line(self) -> bool:
        """On any thread."""
        return self.needs.steps_in or (self.needs.is_summoning and not self.needs.summoned)

    def is_steppable(self, file: files.File) -> bool:
        return file.is_own or (self.needs.settings.step_into_libraries and not file.is_hidden)

    def wants_all_lines(self, file: files.File) -> bool:
        if self.needs.is_summoning:
            return not file.is_hidden
        return self.needs.steps_in and self.is_steppable(file)

    def passes_by(self, code: CodeType) -> bool:
        """A frozen thread may be blocked for ever, and the rest must not crawl meanwhile."""
        is_passed = code.co_filename in self.passed or id(code) in self.passed
        return is_passed and get_ident() not in self.needs.summoned

    def note_passable(self, code: CodeType) -> None:
        needs, file = self.needs, files.of(code)
        if not needs.summoned or needs.steps_in or self.wants_raises or self.watch(code):
            return
        if file.is_known and code.co_filename != BOOTSTRAP.co_filename:
            self.passed.add(id(code) if self.may_watch(file) else code.co_filename)

    def note_traced_call(self, code: CodeType) -> None:
        """A tracer has just dealt with a call of it in full, under this plan."""
        watch, file = self.watch(code), files.of(code)
        if not (watch and watch.traced) or watch.may_stop or self.wants_all_lines(file):
            return
        is_plain = is_function(code) and not code.co_flags & SUSPENDABLE and code is not BOOTSTRAP
        if is_plain and file.is_known:
            self.traced_calls[id(code)] = watch.traced

    def may_watch(self, file: files.File) -> bool:
        if self.needs.observed and self.needs.observed.concerns(file):
            return True
        followed = (files.of(frame.f_code) for frame in self.needs.followed)
        return file.real_path in self._lines or file in followed

    def watch(self, code: CodeType) -> Watch | None:
        watch = self._watches.get(id(code))
        if watch is None:
            if not self.may_watch(files.of(code)):
                return None
            watch = self._watches.setdefault(id(code), self._make_watch(code))
        return watch if watch.lines or watch.entry or watch.wants_calls else None

    def traced(self, code: CodeType) -> Traced | None:
        if traced := self.only_traced.get(id(code)):
            return traced
        watch = self.watch(code) if self.needs.observed else None
        return None if watch is None else watch.traced

    def lacks_gate(self, watch: Watch, line: int) -> bool:
        return (id(watch.code), line) not in self._tried

    def try_gate(self, watch: Watch, line: int, frame: FrameType) -> None:
        """Give the line a gate for later passes, if it can have one."""
        self._tried.add((id(watch.code), line))
        if watch.entry or watch.wants_calls or self.wants_all_lines(files.of(watch.code)):
            return
        if gate := make_gate(frame, self._conditions.get(watch.lines[line], ())):
            self.gates.setdefault(id(watch.code), {})[line] = gate

    def _make_watch(self, code: CodeType) -> Watch:
        path = files.of(code).real_path
        sites = self._lines.get(path, {})
        lines = {line: sites[line] for line in statements.lines(code) if line in sites}
        entry = EntrySite(path, code.co_qualname)
        is_followed = any(frame.f_code is code for frame in self.needs.followed)
        traced = self.needs.observed.code(code) if self.needs.observed else None
        return Watch(code, lines, entry if entry in self._entries else None, is_followed, traced)
