"""Runs commands, and remembers what the user is looking at and has been told.

Output and notices are shown as they come. Stops, alerts and the program's end are *news*, and each
is told once: as the result of the command that waited for it, or else between commands. A command
that would resume the program from an untold stop gives that stop instead, so none is ever skipped.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import trio

from scriptdbg_editor.connection.stale_builds import listens_here
from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.features.console import ConsoleFeed
from scriptdbg_editor.features.stops import CHOSEN_PLACES
from scriptdbg_editor.features.tapes import Cautions, fetch_state
from scriptdbg_editor.model import PYTHON, Model, Thread
from scriptdbg_editor.session import Session
from scriptdbg_editor.terminal import describe, python_lines, reports
from scriptdbg_editor.terminal.following import Following
from scriptdbg_editor.terminal.inspector import Inspector, Sight
from scriptdbg_editor.terminal.output import Output
from scriptdbg_editor.terminal.table import Command, CommandError, Table, UsageError
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_protocol import console, events, measuring, tapes, tracing
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event

_ENDING_SECONDS = 3.0


@dataclass
class View:
    """What the user is looking at. It lasts for one stop."""

    stop: events.DebugEnterThread | None
    thread: Thread | None
    frame: int = 0
    steps: bool = False
    """The thread was chosen for the focus, which it is to be given at the next step."""
    listed: tuple[str, range] | None = None
    """What `list` showed last: lines, or positions in a graph's outline."""
    next_page: Callable[[], Awaitable[reports.Report]] | None = None


class Shell:
    def __init__(
        self,
        session: Session,
        table: Table,
        output: Output,
        *,
        launched: bool = False,
        relayed: bool = False,
        trace: TraceStore | None = None,
    ) -> None:
        """`relayed` says that the program's real streams are shown, and so not their copies.
        `trace` is that of the program's earlier runs."""
        self.session = session
        self.model = session.model
        self.ask = session.ask
        self.inspector = Inspector(session)
        self.table = table
        self.output = output
        self.launched = launched
        """The program is our child, so that `quit` kills it."""
        self.leaving: Literal["quit", "detach", "restart"] | None = None
        self.awaits_return = False
        """If the program goes, the front waits for it to come back."""
        self.has_taken_over = False
        """All that an earlier session left has been set again."""
        self.repeat_line = ""
        """What an empty line at the prompt stands for."""
        self.node_names: tuple[str, ...] = ()
        """From the last scene tree that was shown."""
        self.last_complaint = ""
        """The text of the last warning or error that was shown."""
        self.language = next(iter(session.client.hello.languages), "")
        """That of the frame that was last selected."""
        self.has_engine = session.client.hello.languages[:1] == ("gdscript",)
        """The program is a script, whose main thread runs frames."""
        self.world = reports.World(frozen=False, frame=None)
        """As it was when a command last watched it."""
        self.trace = trace or TraceStore()
        self.trace.begin_run()
        self.traced = tracing.Tracing()
        self.following = Following()
        self.last_series: dict[tuple[str, str], measuring.Series] = {}
        """By name and span: what was watched, as it stood when the program ended."""
        self.console = ConsoleFeed(self._show_console)
        self.has_stopped_for_finding = False
        self._relayed = relayed
        self._view = View(None, None)
        self._told_stop: events.DebugEnterThread | None = None
        self._told_alerts: dict[int, events.ThreadAlert] = {}
        self._told_end = False
        self._cautions = Cautions()
        self._interruptible: list[trio.CancelScope] = []
        session.listener = self._show_messages
        output.sources = session.sources
        output.has_python = PYTHON in session.client.hello.languages

    @cached_property
    def is_remote(self) -> bool:
        """Its pid and its paths may mean nothing on this machine."""
        return not (self.launched or listens_here(self.session.client.hello))

    @property
    def view(self) -> View:
        if self._view.stop is not self.model.stop:
            self._view = View(self.model.stop, self.model.focus)
        return self._view

    @property
    def prompt(self) -> str:
        viewed, focus = self.view.thread, self.model.focus
        if self.session.ended:
            return "(scriptdbg ended) "
        if focus is None or viewed is None:
            return "(scriptdbg running) " if self.model.started else "(scriptdbg) "
        if self.view.steps:
            return f"(scriptdbg {viewed.number}) "
        viewing = "" if viewed is focus else f" view {viewed.number}"
        return f"(scriptdbg {focus.number}{viewing}) "

    @property
    def speaks_python(self) -> bool:
        return self.language == PYTHON and self.view.thread is not None

    @property
    def readers(self) -> list[str]:
        """The commands that have something to show, and would even after the end."""
        records = {
            "findings": self.model.findings,
            "watchlog": self.model.last_watch_log.entries,
            "trace show": self.trace.entries,
            "graph": self.last_series,
            "profile": self.model.final_profile,
            "snapshot show": self.following.snapshots,
        }
        return [command for command, kept in records.items() if kept]

    @property
    def has_untold_stop(self) -> bool:
        return self.model.stop is not None and self.model.stop is not self._told_stop

    async def execute(self, line: str) -> None:
        """Run one command, and show its one result."""
        name, report = await self.run(line)
        self.output.show([report], command=name)
        self._tell_alerts()

    async def run(self, line: str) -> tuple[str, reports.Report]:
        """Run one command. Gives its name and its result, which may be a failure."""
        name, page = line.split()[0], self.view.next_page
        self.repeat_line = ""
        try:
            command, arguments = self.table.resolve(await self._as_command(line))
            name = command.name
            report = await self._call(command, arguments)
        except CommandError as error:
            return name, reports.Failure(code=error.code, message=str(error))
        except RequestError as error:
            if name == "python" and (typo := python_lines.as_typo(self, line, error)):
                return line.split()[0], reports.Failure(code=typo.code, message=str(typo))
            return name, reports.Failure(code=error.code, message=str(error))
        except ConnectionLost as error:
            with trio.move_on_after(_ENDING_SECONDS):
                await self.session.until(lambda: False)
            return name, reports.Failure(code="ended", message=str(error))
        if self.view.next_page not in (None, page):
            self.repeat_line = "more"
        elif command.repeats:
            self.repeat_line = command.repeats.format(arguments)
        return name, report

    async def _as_command(self, line: str) -> str:
        with self.interruptible():
            return await python_lines.as_command(self, line) if self.speaks_python else line
        raise CommandError("interrupted", "cancelled")

    async def _call(self, command: Command, arguments: str) -> reports.Report:
        if self._told_end and not command.offline:
            hint = "; `restart` launches it again" if self.launched else ""
            raise CommandError((self.session.lost or "the program has ended") + hint, "ended")
        with self.interruptible():
            try:
                if arguments and not command.topic.arguments:
                    raise UsageError("it takes no arguments")
                return await command.run(self, arguments)
            except UsageError as error:
                raise CommandError(f"{error}; usage: {command.usage}", "usage") from None
        raise CommandError("interrupted", "cancelled")

    @contextmanager
    def interruptible(self) -> Iterator[trio.CancelScope]:
        """Ctrl-C cancels the innermost such block."""
        with trio.CancelScope() as scope:
            self._interruptible.append(scope)
            try:
                yield scope
            finally:
                self._interruptible.pop()

    def interrupt_command(self) -> bool:
        """Pass Ctrl-C on to the running command, if there is one."""
        if self._interruptible:
            self._interruptible[-1].cancel()
        return bool(self._interruptible)

    def require_stop(self) -> Thread:
        """The thread that commands look at."""
        if (thread := self.view.thread) is not None:
            return thread
        if self.session.ended:
            raise CommandError(self.session.lost or "the program has ended", "ended")
        if self.model.started:
            raise CommandError("the program is running; `interrupt` pauses it", "not_stopped")
        raise CommandError("the program has not begun; use `run` or `start`", "not_stopped")

    async def selected_frame(self) -> reports.Frame | None:
        view = self.view
        stack = await self.inspector.stack(view.thread) if view.thread else ()
        return stack[view.frame] if view.frame < len(stack) else None

    async def look_at(self, view: View, index: int | None) -> Sight:
        """Select a frame of the view's thread: by default, the innermost of the program's own."""
        assert view.thread is not None
        sight = await self.inspector.sight(view.thread, index)
        view.frame, view.listed, view.next_page = 0, None, None
        if sight.frame is not None:
            view.frame, self.language = sight.frame.index, sight.frame.language
        return sight

    async def outcome(self) -> reports.Report:
        """Wait for a stop or the end, which then counts as told."""
        while True:
            await self.session.until(lambda: self.model.stop)
            if self.session.ended:
                return self._describe_end()
            if report := await self.describe_stop():
                return report

    async def describe_stop(self) -> reports.Stop | None:
        """The current stop, which then counts as told; or None if it is over before we know it."""
        stop, thread = self.model.stop, self.model.focus
        if stop is None or thread is None:
            return None
        view, sight = View(stop, thread), Sight()
        threads: tuple[reports.Thread, ...] = ()
        tape_frame = None
        with suppress(RequestError, ConnectionLost):
            sight = await self.look_at(view, 0 if stop.reason in CHOSEN_PLACES else None)
            if stop.reason == "pause" and sight.native and len(self.model.threads) > 1:
                threads = await self.inspector.describe_threads()
            if self.model.tape is not None:
                tape_frame = (await fetch_state(self.session)).frame
        if self.model.stop is not stop:
            return None
        self._told_stop, self._view = stop, view
        return reports.Stop(
            thread=thread.number,
            thread_name=thread.name,
            reason=stop.reason,
            text=stop.text,
            breakpoints=stop.breakpoint_ids,
            can_continue=stop.can_continue,
            frame=sight.frame,
            source=sight.source,
            inside=sight.inside,
            waiting_on=sight.waiting_on,
            threads=threads,
            finding=stop.finding_id,
            watchpoint=stop.watchpoint_id,
            tape_frame=tape_frame,
            nodes=sight.nodes,
        )

    async def wait_for_news(self, or_else: Callable[[], bool] = bool) -> None:
        """Returns at once if the session has ended."""
        await self.session.until(lambda: self.has_untold_stop or self._untold_alerts() or or_else())

    async def tell_news(self) -> None:
        if self.has_untold_stop and not self.session.ended and (stop := await self.describe_stop()):
            self.output.show([stop])
        self._tell_alerts()
        self.tell_end()

    def tell_end(self) -> None:
        if self.session.ended and not self._told_end:
            self.output.show([self._describe_end()])

    def _describe_end(self) -> reports.Report:
        self._told_end = True
        self.console.flush()
        if self.model.exit_code is not None:
            return reports.Exit(code=self.model.exit_code)
        return reports.Lost(message=self.session.lost or "")

    def _untold_alerts(self) -> list[int]:
        alerts = self.model.alerts.items()
        return [number for number, alert in alerts if alert is not self._told_alerts.get(number)]

    def _tell_alerts(self) -> None:
        self.output.show(describe.alert(self.model, number) for number in self._untold_alerts())
        self._told_alerts = dict(self.model.alerts)

    def _show_console(self, messages: Sequence[console.ConsoleMessage]) -> None:
        self.output.show(reports.Said(message=describe.console_message(it)) for it in messages)

    def _show_messages(self, event: Event | Frame) -> None:
        if isinstance(event, events.ViewportState):
            self.world = reports.World(frozen=event.frozen, frame=event.frame)
        if isinstance(event, events.DebugEnterThread) and event.finding_id is not None:
            self.has_stopped_for_finding = True
        if isinstance(event, tracing.TraceBatch):
            self.trace.add(event)
        if isinstance(event, events.Notice):
            self._cautions.hear(event)
        if isinstance(event, tapes.TapeChanged):
            self.output.show(reports.Notice(text=it) for it in self._cautions.new_in(event.state))
        if self._relayed and isinstance(event, events.Output):
            event = _only_logs(self.model, event)
        self.output.show(describe.messages(self.model, event))
        if isinstance(event, measuring.SeriesBatch):
            self.last_series |= {(each.name, each.span): each for each in event.series}
        if isinstance(event, console.ConsoleMessages):
            self.console.add(event.messages)
        if isinstance(event, events.DebugEnterThread):
            self.console.flush()
        if isinstance(event, events.Output):
            for entry in event.entries:
                if entry.kind in ("warning", "error"):
                    self.last_complaint = entry.text


def _only_logs(model: Model, output: events.Output) -> events.Output:
    """What breakpoints log is the one kind of output that the program does not write itself."""
    is_logging = any(each.log is not None for each in model.breakpoints.values())
    logs = tuple(entry for entry in output.entries if entry.kind == "log")
    return events.Output(entries=logs, dropped=output.dropped if is_logging else 0)
