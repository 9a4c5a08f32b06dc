"""What a client knows of its target, kept from events alone. No I/O, and nothing of any front."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from scriptdbg_protocol import events, findings, profiling, replies, structs, tapes, watching
from scriptdbg_protocol.message import Event

PYTHON = "python"
"""As a target names the language."""

_HANGS = ("deadlock", "abandoned_lock", "stall")

Point = structs.Breakpoint | watching.Watchpoint


@dataclass
class Thread:
    """One OS thread. It has a TID for each language that it has run, and any of them will do."""

    number: int
    name: str
    is_main: bool
    tid: bytes
    checked_in: bool = False
    languages: list[str] = field(default_factory=list)
    """Those that it has run, in the order it began to."""


class Model:
    def __init__(self, hello: replies.Hello) -> None:
        self.pid = hello.pid
        self.name = hello.name
        self.started = hello.started
        self.threads: dict[int, Thread] = {}
        """The live threads, by number."""
        self.stop: events.DebugEnterThread | None = None
        """Why the focused thread has the focus. None while no thread has it."""
        self.alerts: dict[int, events.ThreadAlert] = {}
        """By thread number, oldest first."""
        self.breakpoints: dict[int, structs.Breakpoint] = {}
        """By id. No event announces a hit, so their `hits` may be behind."""
        self.watchpoints: dict[int, watching.Watchpoint] = {}
        """Likewise."""
        self.last_watch_log = watching.WatchLog(entries=(), first=0, end=0)
        """What the log held when the program ended. Until then, ask the target."""
        self.findings: dict[int, findings.Finding] = {}
        """By id, oldest first."""
        self.hangs: dict[int, findings.Finding] = {}
        """Those of them that left threads waiting, since the last journey through a tape."""
        self.tape: tapes.TapeState | None = None
        """Set for a seeded run or a replay, which can go back. Its `frame` may be behind."""
        self.profiling = profiling.ProfilingChanged()
        """What the profiler is timing. Any client may change it."""
        self.final_profile: profiling.Profile | None = None
        """What had been timed when the program ended. Until then, ask the target."""
        self.is_stuck = False
        """Nothing is stopped, and no thread can ever go on."""
        self.settings = events.Settings(
            mode="barrier", skip_breakpoints=False, break_on_error=True, frozen=()
        )
        self.exit_code: int | None = None
        self._numbers: dict[bytes, int] = {}  # Outlives its thread, whose output may come later.

    @property
    def focus(self) -> Thread | None:
        return self.thread(self.stop.tid) if self.stop else None

    @property
    def is_travelling(self) -> bool:
        return self.tape is not None and self.tape.travelling

    def number(self, tid: bytes | None) -> int | None:
        """The number of a thread, live or ended."""
        return None if tid is None else self._numbers.get(tid)

    def numbers(self, tids: tuple[bytes, ...]) -> tuple[int, ...]:
        return tuple(sorted({self._numbers[tid] for tid in tids if tid in self._numbers}))

    def thread(self, tid: bytes) -> Thread | None:
        return self.threads.get(self._numbers[tid]) if tid in self._numbers else None

    def apply(self, event: Event) -> None:
        match event:
            case events.Started():
                self.started = True
            case events.ThreadInfo(tid=tid, thread_tag=number):
                self._numbers[tid] = number
                new = Thread(number, event.name, event.is_main, tid)
                thread = self.threads.setdefault(number, new)
                thread.name = event.name
                if event.language not in thread.languages:
                    thread.languages.append(event.language)
            case events.DebugEnterThread():
                self.stop, self.is_stuck = event, False
                self._note(event.tid, checked_in=True)
                self._note_hang(event.finding_id)
            case events.DebugExitThread():
                if self.stop and self.number(self.stop.tid) == self.number(event.tid):
                    self.stop = None
            case events.ThreadAlert():
                self._note(event.tid, checked_in=True, alert=event)
            case events.ThreadPaused():
                self._note(event.tid, checked_in=True)
            case events.ThreadContinued():
                self._note(event.tid, checked_in=False)
            case events.ThreadsChanged():
                for tid in event.continued:
                    self._note(tid, checked_in=False)
                for tid in event.paused:
                    self._note(tid, checked_in=True)
            case events.ThreadExited():
                self._remove(event.tid)
            case events.BreakpointChanged(breakpoint=breakpoint):
                self.breakpoints[breakpoint.breakpoint_id] = breakpoint
            case events.BreakpointRemoved():
                self.breakpoints.pop(event.breakpoint_id, None)
            case watching.WatchpointChanged(watchpoint=watchpoint):
                self.watchpoints[watchpoint.watchpoint_id] = watchpoint
            case watching.WatchpointRemoved():
                self.watchpoints.pop(event.watchpoint_id, None)
            case watching.WatchLogClosed(first=first, end=end):
                entries = self.last_watch_log.entries + event.entries
                self.last_watch_log = watching.WatchLog(entries=entries, first=first, end=end)
            case findings.Found(finding=finding):
                self.findings[finding.finding_id] = finding
                self._note_hang(finding.finding_id)
            case findings.Stuck():
                self.is_stuck = self.stop is None
            case tapes.TapeChanged(state=state):
                self.tape = state
                if state.travelling:  # A hang that is reached again is stopped for again.
                    self.is_stuck, self.hangs = False, {}
            case profiling.ProfilingChanged():
                self.profiling = event
            case profiling.FinalProfile():
                self.final_profile = event.profile
            case events.Settings():
                self.settings = event
            case events.Exited():
                self.exit_code, self.stop = event.code, None
                self.threads.clear()
                self.alerts.clear()

    def _note(
        self, tid: bytes, *, checked_in: bool, alert: events.ThreadAlert | None = None
    ) -> None:
        if thread := self.thread(tid):
            thread.checked_in = checked_in
            self.alerts.pop(thread.number, None)
            if alert:
                self.alerts[thread.number] = alert

    def _note_hang(self, finding_id: int | None) -> None:
        finding = None if finding_id is None else self.findings.get(finding_id)
        if finding and finding.kind in _HANGS:
            self.hangs[finding.finding_id] = finding

    def _remove(self, tid: bytes) -> None:
        if thread := self.thread(tid):
            del self.threads[thread.number]
            self.alerts.pop(thread.number, None)


def is_same_point(old: Point, new: Point | None) -> bool:
    """Whether it has outlasted our last connection, as it does if the target was never alone."""
    return new is not None and replace(old, hits=new.hits) == new
