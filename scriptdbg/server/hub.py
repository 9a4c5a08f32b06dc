"""All the clients of one debugger: who is in, and what all of them are told."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from scriptdbg.captures.registry import Captures
from scriptdbg.core import actions, control
from scriptdbg.core.breakpoints import BreakpointChanged
from scriptdbg.core.debugger import Debugger, Listener
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.output import Output
from scriptdbg.core.state import Status
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.watching import open_log
from scriptdbg.server.session import Session
from scriptdbg.server.strangers import Strangers
from scriptdbg.server.traffic import Traffic
from scriptdbg_protocol import replies
from scriptdbg_protocol.captures import capture_frame
from scriptdbg_protocol.errors import LocalProtocolError
from scriptdbg_protocol.message import VERSION, Request, TargetMessage, is_capture

MAX_CLIENTS = 128


class Hub(Listener):
    """The debugger's lock guards it. `clients` is replaced whole, so printing needs no lock."""

    def __init__(self, debugger: Debugger, captures: Captures, name: str) -> None:
        self.debugger = debugger
        self.captures = captures
        self.name = name
        self.exit_code: int | None = None
        self.on_timers_changed: Callable[[], None] = lambda: None
        self.traffic: Traffic | None = None
        self.clients: tuple[Session, ...] = ()
        self._strangers = Strangers(debugger.timers)
        debugger.listener = self
        debugger.node_id_of = self._node_id_of
        captures.send = self._send_capture
        open_log(debugger)

    def begin(self) -> None:
        """Before any client comes. Only now is it known whether the debugger has a host."""
        self.traffic = Traffic(self)

    def abandon(self) -> None:
        """In the child of a fork, whose instruments are the parent's. It takes no lock."""
        for client in self.clients:
            client.abandon()

    def connect(self, notify: Callable[[], None], token: str) -> Session:
        """A link has opened, at a door with that token."""
        session = Session(self, notify, token)
        with self.debugger.lock:
            self._strangers.add(session)
        notify()  # The program may have ended meanwhile.
        return session

    def disconnect(self, session: Session) -> None:
        """Its link has closed."""
        session.close()
        with self.debugger.lock:
            self._strangers.remove(session)
            session.retire()

    def admit(self, hello: Exchange) -> None:
        """Let a client in and tell it how things stand, with no event missed or told twice."""
        session, debugger = hello.session, self.debugger
        with debugger.lock:
            if len(self.clients) == MAX_CLIENTS:
                text = f"this target already has {MAX_CLIENTS} clients, which is the most it takes"
                session.close(replies.Error(code="busy", message=text), hello.id)
                return
            self._strangers.remove(session)
            session.is_admitted = True
            debugger.machine.attach()
            debugger.copies_streams = True
            debugger.settle()  # A language may only now find out which threads there are.
            hello.answer(
                replies.Hello(
                    protocol=VERSION,
                    pid=os.getpid(),
                    name=self.name,
                    languages=tuple(
                        name for it in debugger.languages for name in (it.name, *it.dialects)
                    ),
                    started=debugger.is_started,
                    cwd=_working_folder(),
                )
            )
            for news in self._story_so_far():
                self._tell(session, news)
            self.clients += (session,)

    def is_only_client(self, session: Session) -> bool:
        return self.clients == (session,)

    def review_wishes(self) -> None:
        self.debugger.copies_streams = any(each.wants_stream_copies for each in self.clients)

    def remove(self, session: Session) -> None:
        if session in self.clients:
            self.clients = tuple(each for each in self.clients if each is not session)
            self.review_wishes()
            if self.traffic:
                self.traffic.client_left(session)
            if not self.clients:
                control.detach(self.debugger)

    def finish(self, exit_code: int) -> None:
        """The program is over: have every connection send what it has left, and close."""
        with self.debugger.lock:
            self.exit_code = exit_code
            for session in (*self.clients, *self._strangers):
                session.notify()

    def announce(self, news: actions.Announcement) -> None:
        if isinstance(news, actions.Entered) and self.captures.viewport:
            self.captures.viewport.refresh_soon()
        for client in self.clients:
            self._tell(client, news)

    def announce_run(self, run: Sequence[actions.Paused] | Sequence[actions.Continued]) -> None:
        tids = [convert.tid(news.thread) for news in run]
        for client in self.clients:
            if client.wants_batching:
                client.outbox.add_to_run(tids, paused=isinstance(run[0], actions.Paused))
            else:
                client.outbox.send_encoded(b"".join(map(convert.encoded_status, run)))

    def output(self, output: Output) -> None:
        output = output._replace(text=convert.bounded(output.text))
        for client in self.clients:
            client.outbox.add_output(output)

    def timers_changed(self) -> None:
        self.on_timers_changed()

    def _tell(self, client: Session, news: actions.Announcement) -> None:
        try:
            is_stop = isinstance(news, actions.Entered | actions.Alerted)
            for event in convert.events_for(self.debugger, news, client.spellings):
                client.outbox.send(event.to_frame(), is_stop=is_stop)
        except Exception as fault:
            # This may be a script thread, and a client that misses an event is lost anyway.
            client.outbox.close(last=convert.error(fault).to_frame())

    def _story_so_far(self) -> Iterator[actions.Announcement]:
        machine = self.debugger.machine
        yield from map(actions.Born, machine.threads)
        yield from map(BreakpointChanged, self.debugger.breakpoints)
        yield actions.SettingsChanged()
        yield from self.debugger.timeline.story()
        for feature in self.debugger.features.values():
            yield from feature.story()
        if machine.focus is not None:
            yield actions.Entered(machine.focus.thread, machine.focus.reason, machine.stop)
        for number, reason in machine.alerts.items():
            yield actions.Alerted(number, reason)
        for number, thread in machine.threads.items():
            if thread.announced is Status.PAUSED:
                yield actions.Paused(number)

    def _node_id_of(self, value: object) -> int | None:
        scene = self.captures.scene
        return None if scene is None else scene.id_of(value)

    def _send_capture(self, name: str, data: list[Any]) -> None:
        if not is_capture(name) or name in Request.BY_NAME or name in TargetMessage.BY_NAME:
            raise BadRequest(f"a message's name must be PREFIX:NAME of your own, not {name!r:.80}")
        for client in self.clients:
            try:
                client.outbox.send_if_room(capture_frame(name, data))
            except LocalProtocolError as error:
                raise BadRequest(str(error)) from None


def _working_folder() -> str | None:
    try:
        return os.getcwd().encode().decode()
    except (OSError, UnicodeError):  # It has been deleted, or its name cannot go on the wire.
        return None
