"""The watchpoints that clients and the command line asked for."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from scriptdbg.analysis.watching.log import Log, Page
from scriptdbg.analysis.watching.model import (
    Options,
    Place,
    Standing,
    Subject,
    Watcher,
    Watchpoint,
)
from scriptdbg.analysis.watching.targets import ClassMember, parse_target, suggestion
from scriptdbg.core.actions import Announcement
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest, ScriptFailed
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Context, Frame, Source
from scriptdbg.core.leash import Leash
from scriptdbg.core.reasons import Reason
from scriptdbg.core.stderr import say

MAX_WATCHPOINTS = 1000
REVIEW_SECONDS = 0.5
"""Nothing tells of an object's end at a moment when it is safe to take a lock, so we look."""

_SHARE_OF_REVIEWS = 0.01
"""Of the time. A program with very many classes is looked at less often."""
_LONGEST_SECONDS = 10.0
_ENTRIES_IN_A_MESSAGE = 1000
_OF_COMMAND_LINE = Options(logs=True)


@dataclass(frozen=True, slots=True)
class WatchpointChanged(Announcement):
    watchpoint: Watchpoint


@dataclass(frozen=True, slots=True)
class WatchpointRemoved(Announcement):
    id: int


@dataclass(frozen=True, slots=True)
class LogClosed(Announcement):
    page: Page


class Watchpoints(Feature):
    """Guarded by the debugger's lock, except for `log` and the two `find`s."""

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.log = Log()
        self._watchers: tuple[Watcher, ...] = ()
        self._by_id: dict[int, Watchpoint] = {}
        self._is_finished = False
        for target in dict.fromkeys(map(parse_target, debugger.checks.watches)):
            number = debugger.breakpoints.new_id()
            self._by_id[number] = Watchpoint(number, str(target), target, _OF_COMMAND_LINE, True)

    def __iter__(self) -> Iterator[Watchpoint]:
        return iter(self._by_id.values())

    def add_watcher(self, watcher: Watcher) -> None:
        with self.debugger.lock:
            self._watchers += (watcher,)
            self.review()

    def find_in(
        self, context: Context, frame: Frame | None, text: str, leash: Leash
    ) -> tuple[str, Subject]:
        """What an expression names in a frame, and what to call that."""
        for watcher in self._watchers:
            try:
                subject = watcher.find_in(context, frame, text, leash)
            except ScriptFailed:
                if (subject := self._class_out_of_scope(text)) is None:
                    raise
            if subject is not None:
                return str(subject) if isinstance(subject, ClassMember) else text.strip(), subject
        raise BadRequest(f"{context.language.name} has no watchpoints")

    def find_on(self, node: object, member: str) -> tuple[str, Subject]:
        for watcher in reversed(self._watchers):  # Guests first: their objects are the host's too.
            if found := watcher.find_on(node, member):
                return found
        raise BadRequest("that node is no object whose members can be watched")

    def get(self, watchpoint_id: int) -> Watchpoint:
        if watchpoint_id not in self._by_id:
            raise BadRequest(f"there is no watchpoint {watchpoint_id}")
        return self._by_id[watchpoint_id]

    def propose(self, target: str, subject: Subject, options: Options) -> Watchpoint:
        """The one that `add` would make, with the id 0. Raises if there could be none."""
        if len(self._by_id) >= MAX_WATCHPOINTS:
            raise BadRequest(f"a target holds at most {MAX_WATCHPOINTS} watchpoints")
        if isinstance(subject, Place):
            subject.check(options.on)
        if (standing := self._examine(subject)).is_hopeless:
            raise BadRequest(standing.message)
        return Watchpoint(0, target, subject, options, standing=standing)

    def add(self, target: str, subject: Subject, options: Options) -> Watchpoint:
        added = self.propose(target, subject, options)
        added.id = self.debugger.breakpoints.new_id()
        self._by_id[added.id] = added
        self.review(changed=added)
        return added

    def change(self, watchpoint: Watchpoint, options: Options) -> None:
        if isinstance(watchpoint.subject, Place):
            watchpoint.subject.check(options.on)
        if options != watchpoint.options:
            watchpoint.options = options
            self.review(changed=watchpoint)
            self.debugger.review_alerts()

    def remove(self, watchpoint: Watchpoint) -> None:
        self._drop(watchpoint)
        self.debugger.announce(WatchpointRemoved(watchpoint.id))
        self.review()
        self.debugger.review_alerts()

    def review(self, changed: Watchpoint | None = None) -> None:
        """Bring the languages into line with the watchpoints, and their states with the program."""
        if self._is_finished:
            return
        began = time.thread_time()
        with ExitStack() as surveys:
            for watcher in self._watchers:
                surveys.enter_context(watcher.surveying())
            for each in self:
                self._update(each, must_announce=each is changed)
            wanted = [each for each in self if each.is_live and each.standing.state != "gone"]
            for watcher in self._watchers:
                watcher.apply(wanted)
        if wanted:
            seconds = max(REVIEW_SECONDS, (time.thread_time() - began) / _SHARE_OF_REVIEWS)
            self.debugger.timers.start(self, min(seconds, _LONGEST_SECONDS), self.review)

    def may_stop(self, watchpoint: Watchpoint) -> bool:
        """It needs no lock."""
        return watchpoint.is_live and not self.debugger.breakpoints.skipping

    def still_stops(self, reason: Reason) -> Reason | None:
        if reason.watchpoint_id is None:
            return reason
        found = self._by_id.get(reason.watchpoint_id)
        return reason if found is not None and self.may_stop(found) else None

    def source_added(self, source: Source) -> None:
        if [each for each in self._watchers if each.source_added(source)] and self._by_id:
            self.review()

    def rewound(self, copies: Sequence[object]) -> None:
        if self._by_id:
            for watcher in self._watchers:
                watcher.rewound(self, copies)

    def landed(self) -> None:
        self.review()

    def story(self) -> Iterable[Announcement]:
        return map(WatchpointChanged, self)

    def detached(self) -> None:
        for each in [*self]:
            if each.is_lasting:
                each.options = _OF_COMMAND_LINE
            else:
                self._drop(each)
        self.review()

    def finish(self) -> None:
        with self.debugger.lock:
            if self._is_finished:
                return
            self._is_finished = True
            for each in self:
                if each.is_lasting:  # The others stay as they were: every object is gone by now.
                    self._update(each, must_announce=False)
            warnings = [self._warning(each) for each in self if each.is_lasting]
            for each in self:
                self.debugger.announce(WatchpointChanged(each))  # For its hits.
            entries, first, end = self.log.read()
            for at in range(0, len(entries), _ENTRIES_IN_A_MESSAGE):
                page = Page(entries[at : at + _ENTRIES_IN_A_MESSAGE], first, end)
                self.debugger.announce(LogClosed(page))
            for watcher in self._watchers:
                watcher.apply(())
        for warning in filter(None, warnings):
            say(warning)

    def _update(self, watchpoint: Watchpoint, must_announce: bool) -> None:
        watchpoint.is_live = watchpoint.options.trigger.enabled
        standing = self._examine(watchpoint.subject)
        watchpoint.has_matched |= standing.state == "enabled"
        if not watchpoint.is_live:
            standing = standing._replace(state="disabled")
        # Objects come and go all along a journey.
        is_news = standing != watchpoint.standing and not self.debugger.machine.is_travelling
        if is_news or must_announce:
            watchpoint.standing = standing
            self.debugger.announce(WatchpointChanged(watchpoint))

    def _drop(self, watchpoint: Watchpoint) -> None:
        watchpoint.is_live = False
        del self._by_id[watchpoint.id]

    def _examine(self, subject: Subject) -> Standing:
        if isinstance(subject, Place):
            return subject.standing()
        found = [it for watcher in self._watchers if (it := watcher.examine(subject))]
        found = found or [it for each in self._watchers if (it := each.explain_absence(subject))]
        missing = Standing("pending", f"no class named {subject.owner} is loaded")
        return min(found, key=lambda each: each.state != "enabled", default=missing)

    def _class_out_of_scope(self, text: str) -> ClassMember | None:
        """A frame need not know every class. But a misspelt variable is not taken for one."""
        try:
            target = parse_target(text)
        except BadRequest:
            return None
        last = target.owner.rpartition(".")[2]
        with self.debugger.lock:
            standing = self._examine(target)
        is_known = standing.state == "enabled" or standing.is_hopeless
        return target if is_known or last == "gd" or last[0].isupper() else None

    def _warning(self, watchpoint: Watchpoint) -> str | None:
        target = watchpoint.subject
        assert isinstance(target, ClassMember)
        if watchpoint.has_matched or watchpoint.hits:
            doubt = next(filter(None, (each.doubt(watchpoint) for each in self._watchers)), None)
            return doubt and f"--watch {target}: {doubt}"
        why = watchpoint.standing.message
        if not watchpoint.standing.is_hopeless:
            names = (name for watcher in self._watchers for name in watcher.names(target.owner))
            why = f"no class named {target.owner} was loaded{suggestion(target.owner, names)}"
        return f"--watch {target} matched nothing: {why}"
