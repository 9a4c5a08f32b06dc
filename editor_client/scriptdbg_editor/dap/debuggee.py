"""One connection to a target, and what the editor hears of its events."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from scriptdbg_editor.dap.breakpoints import Breakpoints
from scriptdbg_editor.dap.configuration import Configuration
from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.findings import print_finding
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.places import Places
from scriptdbg_editor.dap.progress import Progress
from scriptdbg_editor.dap.refreshing import Invalidations
from scriptdbg_editor.dap.stacks import Stacks
from scriptdbg_editor.dap.stops import Stops
from scriptdbg_editor.dap.variables import Variables
from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.features.console import ConsoleFeed, repeats
from scriptdbg_editor.features.tapes import Cautions
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_protocol import console, events, findings, structs, tapes, watching
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event

_CATEGORIES = {"print": "stdout", "log": "stdout"}


class Debuggee:
    def __init__(
        self,
        session: Session,
        editor: Editor,
        places: Places,
        breakpoints: Breakpoints,
        configuration: Configuration,
    ) -> None:
        self.session = session
        self.stacks = Stacks(session, places, just_my_code=configuration.just_my_code)
        self.variables = Variables(session, self.stacks)
        self.stops = Stops(editor, session, breakpoints, self._forget)
        self.shows_prints = True
        """False where the user sees the program's real streams."""
        self.invalidations = Invalidations(editor)
        self.progress = Progress(editor, session)
        self.console = ConsoleFeed(self._tell_console)
        self.catch_up: Callable[[], None] = lambda: None
        """Shows what the program has written to those, which then comes ahead of an event."""
        self.catch_up_whole_lines: Callable[[], None] = lambda: None
        """The same ahead of a log message, which must not land within a line."""
        self._editor = editor
        self.places = places
        self._breakpoints = breakpoints
        self._is_introduced = False
        self._threads: set[int] = set()
        """Those that the editor has heard of."""
        self._travellers: set[int] | None = None
        """From the start of a journey to its stop, those that there really are."""
        self._names: dict[int, str] = {}
        self._cautions = Cautions()
        self._dropped = 0
        self._findings: set[int] = set()

    def introduce(self, threads: Iterable[int], stop: events.DebugEnterThread | None) -> None:
        """The editor is ready to hear how things stood, and of the events that followed."""
        self._is_introduced = True
        model = self.session.model
        self._names = {number: thread.name for number, thread in model.threads.items()}
        for number in threads:
            self._tell_thread(number)
        for finding in self.session.model.findings.values():
            self._tell_finding(finding)
        if stop is not None:
            self.stops.tell_stop(stop)

    async def threads(self) -> list[Json]:
        """On a journey they come and go, so the editor keeps the list that it had."""
        listed = [] if self._travellers is not None else await self.stacks.threads()
        if self._travellers is None:
            return listed
        known = [(number, self._names.get(number, "thread")) for number in sorted(self._threads)]
        return [{"id": number, "name": f"{name} #{number} [seeking]"} for number, name in known]

    async def follow_console(self) -> None:
        with suppress(ClientError):  # An older target has none.
            everything = console.ConsoleFilter()
            await self.session.ask(console.WatchConsole(filter=everything, history=True))
        await self.console.keep_telling()

    def tell_cautions(self, state: tapes.TapeState, *, but_for: str = "") -> None:
        """`but_for` is what the program has itself written to the console."""
        for text in self._cautions.new_in(state):
            if text not in but_for:
                self._editor.print("console", f"{text}\n")

    def take_leave(self) -> None:
        self.console.flush()
        self._tell_dropped()
        for number in sorted(self._threads):
            self._editor.tell("thread", reason="exited", threadId=number)
        self._threads.clear()

    def tell(self, event: Event | Frame) -> None:
        match event:
            case events.Output():
                self._tell_output(event)
            case console.ConsoleMessages():
                self._dropped += event.dropped
                self.console.add(event.messages)
            case events.Notice():
                self._cautions.hear(event)
                self._editor.print("console", f"{event.text}\n")
            case events.BreakpointChanged():
                self._breakpoints.tell_changes(event.breakpoint.breakpoint_id)
            case events.BreakpointRemoved():
                self._breakpoints.tell_changes(event.breakpoint_id)
            case watching.WatchpointChanged() | watching.WatchpointRemoved():
                if self._travellers is None:
                    self._breakpoints.data.tell_changes()
            case tapes.TapeChanged(state=state):
                self.tell_cautions(state)
                if state.travelling and self._travellers is None and self._is_introduced:
                    self._travellers = set(self._threads)
                    self.stops.failures.clear()
            case findings.Found():
                self._tell_finding(event.finding)
            case _ if self._is_introduced:
                self._tell_of_threads(event)

    def _tell_of_threads(self, event: Event | Frame) -> None:
        model = self.session.model
        match event:
            case events.ThreadInfo():
                self._names[event.thread_tag] = event.name
                self._tell_thread(event.thread_tag)
            case events.ThreadExited() if number := model.number(event.tid):
                self._tell_exit(number)
            case events.DebugEnterThread():
                self._land()
                self.catch_up()
                self.console.flush()
                self._tell_dropped()
                self.stops.tell_stop(event)
            case events.DebugExitThread(has_successor=False):
                self.stops.tell_end_of_stop()
            case events.ThreadsChanged():
                for number in model.numbers(event.continued):
                    self._note_continued(number)
                for number in model.numbers(event.paused):
                    self._tell_parked(number)
            case events.ThreadContinued() if number := model.number(event.tid):
                self._note_continued(number)
            case events.ThreadPaused() | events.ThreadAlert():
                self._tell_parked(model.number(event.tid))

    def _forget(self) -> None:
        self.stacks.forget()
        self.variables.forget()
        self._breakpoints.data.forget_spots()
        self.invalidations.start_afresh()

    def _tell_finding(self, finding: findings.Finding) -> None:
        if finding.finding_id not in self._findings:
            self._findings.add(finding.finding_id)
            self.catch_up()
            print_finding(self._editor, self.places, finding)

    def _land(self) -> None:
        """Tell only what differs between the two ends of a journey."""
        there, self._travellers = self._travellers, None
        if there is not None:
            for number in sorted(self._threads - there):
                self._tell_exit(number)
            for number in sorted(there):
                self._tell_thread(number)
            self._breakpoints.data.tell_changes()

    def _tell_exit(self, number: int) -> None:
        if self._travellers is not None:
            self._travellers.discard(number)
        elif number in self._threads:
            self._threads.remove(number)
            self._names.pop(number, None)
            self._editor.tell("thread", reason="exited", threadId=number)

    def _tell_thread(self, number: int) -> None:
        if self._travellers is not None:
            self._travellers.add(number)
        elif number not in self._threads:
            self._threads.add(number)
            self._editor.tell("thread", reason="started", threadId=number)
            self._note_unparked(number)

    def _note_continued(self, number: int) -> None:
        self.stops.failures.pop(number, None)
        self._note_unparked(number)

    def _note_unparked(self, number: int) -> None:
        """During a stop a thread may be born, or be let run for a slow evaluation."""
        if self.stops.told is not None:
            self.stacks.seen_unparked.add(number)

    def _tell_parked(self, number: int | None) -> None:
        if number in self.stacks.seen_unparked:
            self.stacks.seen_unparked.remove(number)
            self.invalidations.threads_moved()

    def _tell_output(self, output: events.Output) -> None:
        self._dropped += output.dropped if self.shows_prints else 0
        for entry in output.entries:
            if entry.kind != "log" and not self.shows_prints:
                continue
            if self._editor.is_flooded:
                self._dropped += 1
                continue
            self.catch_up_whole_lines()
            self._tell_dropped()
            self._tell_entry(entry)

    def _tell_console(self, messages: Sequence[console.ConsoleMessage]) -> None:
        if self._editor.is_flooded:
            self._dropped += len(messages)
            return
        self.catch_up_whole_lines()
        self._tell_dropped()
        for message in messages:
            lines = (safe(f"[{message.channel}] {each}") for each in message.text.split("\n"))
            self._editor.print("console", "\n".join(lines) + f"{repeats(message.count)}\n")

    def _tell_entry(self, entry: structs.OutputEntry) -> None:
        category, stack = _CATEGORIES.get(entry.kind, "stderr"), entry.stack or ()
        if not stack:
            self._editor.print(category, f"{entry.text}\n")
            return
        trace = "".join(f"  at {self.places.call(it)}\n" for it in stack)
        source, line = self.places.source(stack[0].path), self.places.editor_line(stack[0].line)
        self._editor.print(
            category, f"{entry.kind}: {entry.text}\n{trace}", source=source, line=line
        )

    def _tell_dropped(self) -> None:
        if self._dropped:
            self._editor.print("console", f"{self._dropped} lines of output were dropped\n")
            self._dropped = 0
