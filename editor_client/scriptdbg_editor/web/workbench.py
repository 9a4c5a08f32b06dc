"""The editor's whole state: the panels, the link to a target, and word of what has changed."""

from __future__ import annotations

import math
import traceback
from collections.abc import Awaitable, Callable
from functools import partial

import trio

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import Changes, in_background
from scriptdbg_editor.web.census import Census
from scriptdbg_editor.web.documents import Documents
from scriptdbg_editor.web.link import Link, Plan
from scriptdbg_editor.web.panel import Panel, Refusal, Tab
from scriptdbg_editor.web.panels.breakpoints import Breakpoints
from scriptdbg_editor.web.panels.console import Console
from scriptdbg_editor.web.panels.controls import Controls
from scriptdbg_editor.web.panels.debug_events import DebugEvents
from scriptdbg_editor.web.panels.diagram import Diagram
from scriptdbg_editor.web.panels.dock import Dock
from scriptdbg_editor.web.panels.files import Files
from scriptdbg_editor.web.panels.findings import Findings
from scriptdbg_editor.web.panels.graphs import Graphs
from scriptdbg_editor.web.panels.inspector import Inspector
from scriptdbg_editor.web.panels.instances import Instances
from scriptdbg_editor.web.panels.layout import Layout
from scriptdbg_editor.web.panels.locks import Locks
from scriptdbg_editor.web.panels.profiler import Profiler
from scriptdbg_editor.web.panels.prompt import Prompt
from scriptdbg_editor.web.panels.recorder import Recorder
from scriptdbg_editor.web.panels.scene import Scene
from scriptdbg_editor.web.panels.settings import Settings
from scriptdbg_editor.web.panels.snapshot import SnapshotContents
from scriptdbg_editor.web.panels.snapshots import Snapshots
from scriptdbg_editor.web.panels.source import Source
from scriptdbg_editor.web.panels.stack import Stack
from scriptdbg_editor.web.panels.stale_build import StaleBuild
from scriptdbg_editor.web.panels.tape import Tape
from scriptdbg_editor.web.panels.threads import Threads
from scriptdbg_editor.web.panels.trace import Trace
from scriptdbg_editor.web.panels.variables import Variables
from scriptdbg_editor.web.panels.viewport import Viewport
from scriptdbg_editor.web.panels.watch_log import WatchLog
from scriptdbg_editor.web.panels.watches import Watches
from scriptdbg_editor.web.panels.watchpoints import Watchpoints
from scriptdbg_editor.web.store import Notebook
from scriptdbg_protocol import events
from scriptdbg_protocol.console import ConsoleMessages
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.measuring import DebugEventBatch, Ping, SeriesBatch
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.tracing import TraceBatch

_Work = Callable[[], Awaitable[object]]
_MOST_GIVEN_SECONDS = 0.3
_FLOODS = (
    events.Output,
    events.ViewportDrawn,
    TraceBatch,
    ConsoleMessages,
    DebugEventBatch,
    SeriesBatch,
    Ping,
    Frame,
)
"""Each concerns one panel at most, which says for itself when it has changed."""


class Workbench:
    def __init__(self, plan: Plan) -> None:
        self.changes = Changes()
        self.session: Session | None = None
        self.pages: list[set[str]] = []
        """For each open page, the views that may have changed since it was sent them."""
        self.tabs: dict[object, str] = {}
        """For each open page, the tab that it shows."""
        self._commands, self._waiting = trio.open_memory_channel[_Work](math.inf)
        self.link = Link(self, plan)
        self.census = Census(self)
        self.console = Console(self)
        self.prompt = Prompt(self)
        self.notebook = Notebook(self.console.complain)
        self.tape = Tape(self)
        self.recorder = Recorder(self, plan.reruns)
        self.files = Files(self)
        self.breakpoints = Breakpoints(self)
        self.watchpoints = Watchpoints(self)
        self.settings = Settings(self)
        self.watches = Watches(self)
        self.threads = Threads(self)
        self.stack = Stack(self)
        self.documents = Documents(self, plan.describer)
        self.source = Source(self)
        self.diagram = Diagram(self)
        self.variables = Variables(self)
        self.scene = Scene(self)
        self.inspector = Inspector(self)
        self.instances = Instances(self)
        self.viewport = Viewport(self)
        self.findings = Findings(self)
        self.locks = Locks(self)
        self.watch_log = WatchLog(self)
        self.trace = Trace(self)
        self.debug_events = DebugEvents(self)
        self.graphs = Graphs(self)
        self.profiler = Profiler(self)
        self.snapshots = Snapshots(self)
        self.snapshot = SnapshotContents(self)
        self.stale_build = StaleBuild(self)
        self.layout = Layout(self)
        self.dock = Dock(self)
        self.controls = Controls(self)
        self.panels = {each.NAME: each for each in vars(self).values() if isinstance(each, Panel)}
        """In the order above, which is the one in which they greet a target."""

    def changed(self, only: Panel | None = None) -> None:
        """Views are cheap, and are sent only if they differ. So `only` is just for floods."""
        for stale in self.pages:
            stale.update([only.NAME, Dock.NAME] if only else self.panels)
        self.changes.announce()

    def is_showing(self, tab: Tab) -> bool:
        return tab.NAME in self.tabs.values()

    def is_amid_stop(self) -> bool:
        """Whether a stop is only partly read, or a step is under way."""
        stop = self.session.model.stop if self.session else None
        return self.variables.shown_stop != (stop.stop if stop else None)

    async def give_way(self) -> None:
        """Hold back background work that a step which is under way would queue behind."""
        if self.is_amid_stop():
            with trio.move_on_after(_MOST_GIVEN_SECONDS):
                await self.changes.until(lambda: not self.is_amid_stop())

    def require_session(self) -> Session:
        if self.session is None or self.session.ended:
            raise Refusal("no program is being debugged")
        return self.session

    def turn_to(self, program: str) -> None:
        """Take up what was kept for a program."""
        if self.notebook.program != program:
            self.notebook.open(program)
            self.breakpoints.set.load()
            self.watchpoints.set.load()
            self.settings.load()
            self.trace.observed.start_over(self.breakpoints.graphs_to_observe())
            self.source.close()

    def begin(self, command: _Work) -> None:
        """Commands begin in the order given, wait for no other, and outlive their page."""
        self._commands.send_nowait(command)

    async def _begin_commands(self) -> None:
        async def carry_out(command: _Work, task_status: trio.TaskStatus[None]) -> None:
            task_status.started()
            await command()

        async with in_background() as tasks:
            async for command in self._waiting:
                await tasks.start(carry_out, command)

    async def run(self) -> None:
        tasks = (partial(self.guarded, each.run) for each in self.panels.values())
        async with in_background(self._begin_commands, *tasks):
            await self.link.run()

    async def work_with(self, session: Session, on_ready: _Work) -> None:
        """Show a target until it ends."""
        self.session, session.listener = session, self._hear
        try:
            async with session.following(batching=True):
                for panel in self.panels.values():
                    await self.guarded(partial(panel.greet, session))
                follows = [self.census.follow, *(each.follow for each in self.panels.values())]
                async with in_background() as tasks:
                    for follow in follows:
                        tasks.start_soon(self.guarded, partial(follow, session))
                    await self.guarded(on_ready)
                    await session.until(lambda: False)
        finally:
            self.session = None
            self.census.forget()
            for panel in self.panels.values():
                panel.part()
            self.changed()

    async def whenever(self, subject: Callable[[], object], work: _Work) -> None:
        """Do the work now, and afresh each time its subject changes, even if it is not done."""

        async def once(seen: object) -> None:
            async with in_background(partial(self.guarded, work)):
                await self.changes.until(lambda: subject() != seen)

        while True:
            await once(subject())

    async def guarded(self, work: _Work) -> None:
        """A fault of ours must not end the editor, which would take the program with it."""
        try:
            await work()
        except ClientError:
            pass  # The stop or the connection has ended meanwhile, which an event will show.
        except Exception as fault:
            self.report_fault(fault)

    def report_fault(self, fault: Exception) -> None:
        traceback.print_exception(fault)
        self.console.complain(f"A fault in the editor: {fault!r}")

    def _hear(self, event: Event | Frame) -> None:
        self.census.hear(event)
        for panel in self.panels.values():
            panel.hear(event)
        if not isinstance(event, _FLOODS):
            self.changed()
