"""The life of one launched or attached program, from its start to the `terminated` event."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace

import trio

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.connection.connecting import connect, label_of, locate, running_targets
from scriptdbg_editor.connection.stale_builds import listens_here, warning_of
from scriptdbg_editor.dap.children import children_waiting, usher_children
from scriptdbg_editor.dap.configuration import Attach, Launch
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.debuggee import Debuggee
from scriptdbg_editor.dap.editor import present
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.refreshing import keep_thread_names_live
from scriptdbg_editor.dap.starting import open_program, relay_output
from scriptdbg_editor.errors import ClientError, ConnectionLost
from scriptdbg_editor.launching.child import Child
from scriptdbg_editor.launching.program import GRACE_SECONDS, Launched
from scriptdbg_editor.launching.whole_lines import WholeLines
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.text import safe
from scriptdbg_protocol import requests


class Run:
    def __init__(self, conversation: Conversation, configuration: Launch | Attach) -> None:
        self.configuration = configuration
        self.debuggee: Debuggee | None = None
        """While we are connected."""
        self.is_replaced = False
        """A restart ends it, so the editor must not hear that the session is over."""
        self._conversation = conversation
        self._editor = conversation.editor
        self._program: Launched | None = None
        self._lines: WholeLines | None = None
        self._exit_code: int | None = None
        self._ready: Callable[[], None] = lambda: None
        self._connection = trio.CancelScope()
        self._whole = trio.CancelScope()
        self._ended = trio.Event()

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    async def live(self, task_status: trio.TaskStatus[None]) -> None:
        """It counts as started once breakpoints can be set, and raises only before that."""
        self._ready = task_status.started
        with self._whole:
            if isinstance(self.configuration, Launch):
                await self._launch(self.configuration)
            else:
                await self._attach(self.configuration)
        self._ended.set()
        self._conversation.in_turn(self._tell_end)

    async def begin(self) -> None:
        """The editor has set its breakpoints."""
        if (debuggee := self.debuggee) is None:
            return
        session, stop_on_entry = debuggee.session, self.configuration.stop_on_entry
        state = list(session.model.threads), session.model.stop
        self._conversation.in_turn(lambda: debuggee.introduce(*state))
        with suppress(ConnectionLost):  # It may end before it has answered.
            if not session.model.started:
                await session.start(stop_on_entry=stop_on_entry)
            elif stop_on_entry:
                await session.ask(requests.Break())

    async def terminate(self) -> None:
        """Ask it to end, and let it run so that it can."""
        if self._program is not None:
            self._program.terminate()
            self._program.release()
        else:
            await self._try_to(requests.Terminate())
        self._connection.cancel()

    async def end(self, *, kill: bool | None = None) -> None:
        """By default a launched program is killed, and an attached one runs on."""
        if self._program is None:
            if kill:
                # A seeded run has no handler but the one that writes its tape.
                is_seeded = self.debuggee and self.debuggee.session.model.tape
                await self._try_to(requests.Terminate(force=not is_seeded))
        elif kill is False:
            await self._try_to(requests.Start())  # Or it would wait for ever.
            self._program.abandon()
        else:
            await self._program.end()
            with trio.move_on_after(2 * GRACE_SECONDS + self._program.patience):
                await self._ended.wait()
        self._whole.cancel()
        await self._ended.wait()

    async def _try_to(self, request: requests.Start | requests.Terminate) -> None:
        if self.debuggee is not None:
            with suppress(ClientError), trio.move_on_after(GRACE_SECONDS):
                await self.debuggee.session.ask(request)

    async def _launch(self, launch: Launch) -> None:
        follows = launch.sub_process and self._conversation.opens_sessions and not launch.no_debug
        with ExitStack() as cleanup:
            variables = cleanup.enter_context(children_waiting()) if follows else {}
            launch = replace(launch, sub_process=follows, env=launch.env | variables)
            async with (
                open_program(self._conversation, launch) as program,
                in_background() as tasks,
            ):
                self._program = program
                if isinstance(program, Child):
                    self._lines = WholeLines(program, self._editor.print)
                    tasks.start_soon(self._lines.show_unfinished_lines)
                    cleanup.callback(self._lines.release)
                if launch.no_debug:
                    self._become_ready(launch.program, program.pid)
                else:
                    async with program.connected() as client:
                        if follows:
                            tasks.start_soon(usher_children, program, self._editor, self._bequest())
                        await self._debug(client, launch.program)
                        program.release()
                self._exit_code = await program.wait()

    def _bequest(self) -> Json:
        """What a child's session takes from this one. Its prints show with its parent's."""
        chosen = {"justMyCode": self.configuration.just_my_code, "redirectOutput": False}
        password = self._conversation.password
        return present({**chosen, "request": "attach", "adapterToken": password and password.token})

    async def _attach(self, attach: Attach) -> None:
        async with connect(*await self._locate(attach)) as client:
            session = await self._debug(client, client.hello.name)
        self._exit_code = session.model.exit_code
        if session.lost is not None:
            self._editor.print("console", f"{session.lost}\n")

    async def _locate(self, attach: Attach) -> tuple[str, str]:
        if attach.target is None:
            return locate(None)
        remote_pids = self._conversation.remote_pids
        target = remote_pids.get(attach.target, attach.target)
        if opened := await trio.to_thread.run_sync(self._conversation.host.open_process, target):
            return opened
        address, token = locate(target, attach.token)
        for record in running_targets():
            if record.via is not None and (record.address, str(record.pid)) == (address, target):
                remote_pids[target] = label_of(record)
        return address, token

    async def _debug(self, client: Client, name: str) -> Session:
        conversation, session = self._conversation, Session(client)
        conversation.places.map_folders(self.configuration.path_mappings, client.hello.cwd)
        debuggee = Debuggee(
            session, self._editor, conversation.places, conversation.breakpoints, self.configuration
        )
        async with session.following(batching=True), in_background() as tasks:
            await self._set_up(debuggee)
            if conversation.takes_invalidation:
                tasks.start_soon(debuggee.invalidations.keep_telling)
            if conversation.takes_progress:
                tasks.start_soon(debuggee.progress.keep_telling)
            if conversation.is_vs_code:
                debuggee.invalidations.replays_stops = True
                tasks.start_soon(keep_thread_names_live, self._editor, session, debuggee.stacks)
            self.debuggee = debuggee
            session.listener = lambda it: conversation.in_turn(functools.partial(debuggee.tell, it))
            tasks.start_soon(debuggee.follow_console)
            if tape := session.model.tape:
                written = self._program.stderr if self._program else ""
                conversation.in_turn(lambda: debuggee.tell_cautions(tape, but_for=written))
            if self._program is None:
                tasks.start_soon(self._warn_of_stale_build, session)
            is_here = self._program is not None or listens_here(client.hello)
            self._become_ready(name, client.hello.pid if is_here else None)
            try:
                with self._connection:
                    await session.until(lambda: False)
            finally:
                self.debuggee = None
                conversation.in_turn(debuggee.stops.tell_end_of_stop)
                conversation.in_turn(debuggee.take_leave)
        return session

    async def _set_up(self, debuggee: Debuggee) -> None:
        session, configuration = debuggee.session, self.configuration
        debuggee.shows_prints = configuration.redirect_output
        if self._lines is not None:
            debuggee.shows_prints, debuggee.catch_up = False, self._lines.catch_up
            debuggee.catch_up_whole_lines = self._lines.child.catch_up
        if isinstance(configuration, Launch) and not configuration.is_module:
            # From this the target learns how the editor spells the program's folder.
            await session.ask(requests.GetLines(path=configuration.program, first=1, last=0))
        await session.ask(requests.SetStreamCopies(enabled=debuggee.shows_prints))
        await session.ask(requests.SetStepIntoLibraries(enabled=not configuration.just_my_code))
        await self._conversation.breakpoints.install(session)

    async def _warn_of_stale_build(self, session: Session) -> None:
        if stale := await session.stale_files(self._conversation.places.editor_path):
            text = f"{safe(warning_of(stale))}\n"
            self._conversation.in_turn(lambda: self._editor.print("important", text))

    def _become_ready(self, name: str, pid: int | None) -> None:
        """An editor may signal the `pid`, so it gets none that is another machine's."""
        if self._lines is not None:
            relay_output(self._lines, self._editor)
        method = "launch" if self._program else "attach"
        where = {"isLocalProcess": False} if pid is None else {"systemProcessId": pid}
        body = {"name": name, "startMethod": method, **where}
        self._conversation.in_turn(lambda: self._editor.tell("process", **body))
        goes_back = self.debuggee is not None and self.debuggee.session.model.tape is not None
        self._conversation.offer_going_back(goes_back)  # VS Code looks as the response comes.
        self._conversation.in_turn(self._conversation.breakpoints.tell_changes)
        self._conversation.in_turn(self._conversation.breakpoints.data.tell_changes)
        self._ready()

    def _tell_end(self) -> None:
        if not self.is_replaced:
            if self._exit_code is not None:
                self._editor.tell("exited", exitCode=self._exit_code)
            self._editor.tell("terminated")
