"""What a thread does once it has touched a watched variable."""

from __future__ import annotations

import re
from _thread import allocate_lock
from collections.abc import Iterable

from scriptdbg.analysis.check_events import HITS, CheckEvents
from scriptdbg.analysis.labels import Labels
from scriptdbg.analysis.watching.log import Entry
from scriptdbg.analysis.watching.model import Access, On, Options, Watchpoint
from scriptdbg.analysis.watching.targets import ClassMember
from scriptdbg.analysis.watching.watchpoints import Watchpoints
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import DebugError, ScriptFailed
from scriptdbg.core.hits import ConditionLeash
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.thread import DebugThread
from scriptdbg.instruments.problems import encodable

_OLD = re.compile(r"\bold\b")
_MAX_NAME = 200

Touch = tuple[Watchpoint, Access]


def needs_old(options: Options) -> bool:
    """Whether the old value itself is wanted, and not only its preview."""
    return options.on is On.CHANGE or bool(_OLD.search(options.trigger.condition or ""))


class Hits:
    """Languages call it on the thread that made the access, in its shelter. It takes the
    debugger's lock only to stop."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._watchpoints = debugger.feature(Watchpoints)
        self._labels = debugger.feature(Labels)
        self._events = debugger.feature(CheckEvents)
        self._counting = allocate_lock()

    def report(self, thread: DebugThread, touched: Iterable[Touch]) -> None:
        """All that one instruction touched makes one stop."""
        stopping: dict[int, str] = {}
        for each, access in touched:
            if (text := self._judge(thread, each, access)) and self._watchpoints.may_stop(each):
                stopping[each.id] = text
        if stopping:
            text = "\n".join(dict.fromkeys(stopping[each] for each in sorted(stopping)))
            thread.stop_for(Reason("watch", text, Severity.BREAKPOINT, watchpoint_id=min(stopping)))

    def _judge(self, thread: DebugThread, watchpoint: Watchpoint, access: Access) -> str | None:
        """Log it if it is a hit. Gives the text of the stop, if there is to be one."""
        options, timeline = watchpoint.options, self._debugger.timeline
        if not (watchpoint.is_live and _is_wanted(options.on, access)):
            return None
        if not (timeline.wants_stops or watchpoint.is_lasting):
            return None
        if (condition := options.trigger.condition) is not None:
            leash = ConditionLeash(self._debugger, thread, lambda: watchpoint.is_live)
            try:
                with self._debugger.aside():
                    if not access.test(condition, leash):
                        return None
            except DebugError as error:
                lacks_old = not access.has_old and _OLD.search(condition)
                if lacks_old and isinstance(error, ScriptFailed):
                    return None  # `new < old` is no mistake, though a first write cannot answer it.
                return self._failed(thread, watchpoint, access, error)
        with self._counting:
            # The file of one from the command line has the whole run, however that was played.
            hits, is_new = timeline.count(watchpoint, is_after=True, always=watchpoint.is_lasting)
        if hits is not None and not options.trigger.accepts_hit(hits):
            return None
        entry = self._entry(thread, watchpoint, access)
        if is_new:
            self._events.emit(HITS)
            self._log(watchpoint, access, entry)
        return None if options.logs else entry.summary()

    def _failed(
        self, thread: DebugThread, watchpoint: Watchpoint, access: Access, error: DebugError
    ) -> str | None:
        """It stops even if it only logs. Passing over it would hide the mistake."""
        if not watchpoint.is_live:
            return None
        entry = self._entry(thread, watchpoint, access)
        if not self._debugger.machine.is_travelling:
            self._log(watchpoint, access, entry)
        return f"{entry.summary()}\nthe condition of watchpoint {watchpoint.id} failed: {error}"

    def _entry(self, thread: DebugThread, watchpoint: Watchpoint, access: Access) -> Entry:
        where, caller, *_ = *access.stack(), None, None
        is_of_class = isinstance(watchpoint.subject, ClassMember)
        holder, old, new, thread_name, label = map(
            _sendable,
            (
                access.holder_name() if is_of_class else None,
                *access.previews(),
                thread.name[:_MAX_NAME],
                self._labels.current(thread),
            ),
        )
        return Entry(
            watchpoint.id,
            watchpoint.target,
            holder,
            access.is_write,
            old,
            new,
            self._debugger.frame_number,
            thread.number,
            thread_name or "",
            where,
            caller,
            label,
        )

    def _log(self, watchpoint: Watchpoint, access: Access, entry: Entry) -> None:
        if watchpoint.is_lasting:
            with access.blocking():
                self._watchpoints.log.add_and_write_out(entry)
        else:
            self._watchpoints.log.add(entry)


def _is_wanted(on: On, access: Access) -> bool:
    if not access.is_write:
        return on.reads
    return access.has_changed() if on is On.CHANGE else on.writes


def _sendable(text: str | None) -> str | None:
    """The wire takes no lone surrogate."""
    return text and encodable(text)
