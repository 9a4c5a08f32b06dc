"""Waiting for targets that have no port, and choosing which of them to join."""

from __future__ import annotations

import math
import os
import shlex
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import trio

from scriptdbg_editor.connection.connecting import is_named
from scriptdbg_editor.errors import ConnectionLost
from scriptdbg_editor.launching.program import new_token
from scriptdbg_editor.remote.roster import Roster
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol.address import Address, Destination
from scriptdbg_protocol.targets import TOKEN_VARIABLE, TargetRecord

RETRY_SECONDS = 1.0
"""Before a target is tried again. One that has died is usually off the roster by then."""
LONGEST_RETRY_SECONDS = 16.0

_EVERY_INTERFACE = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Expectation:
    addresses: tuple[str, ...] = ()
    """Where targets are to call, each as `[ws://]HOST:PORT`."""
    mailboxes: tuple[Path, ...] = ()
    target: str | None = None
    """The only one to join unasked, as `attach` names it."""
    patience: float = math.inf
    """How many seconds the terminal waits for the first, and a script for its return."""


@dataclass(frozen=True)
class Invitation:
    """How a target gets to us."""

    via: str
    place: str
    command: str
    token: str | None = None
    """Only if it was made up here, so that the user does not know it."""

    @property
    def summary(self) -> str:
        return f"in the mailbox {self.place}" if self.via == "mailbox" else f"at {self.place}"

    @property
    def lines(self) -> list[str]:
        same = "" if self.token or self.via == "mailbox" else f" with the same {TOKEN_VARIABLE}"
        return [f"Waiting for a program {self.summary}. Start it{same}:", f"  {self.command}"]


class Reception:
    """It remembers the last target, so that the same program is joined when it comes back."""

    def __init__(self, expected: Expectation, *, follows_restarts: bool = True) -> None:
        self.invitations: list[Invitation] = []
        self.roster = Roster()
        self._expected = expected
        self._follows_restarts = follows_restarts
        self._last: TargetRecord | None = None
        self._bystanders: set[_Identity] = set()
        """Those that ran beside the last one, so that none is its next run."""
        self._has_parted = False
        self._finished: TargetRecord | None = None
        self._delay = RETRY_SECONDS
        self._not_before = -math.inf

    @asynccontextmanager
    async def opened(self, on_news: Callable[[str], None]) -> AsyncIterator[None]:
        """Raises `ConnectError` if one of the places cannot be used."""
        given = os.environ.get(TOKEN_VARIABLE) or None
        token = given or new_token()
        async with in_background() as tasks:
            with self.roster.enrolling():
                for address in self._expected.addresses:
                    from scriptdbg_editor.remote.calls import serve_calls

                    bound = await tasks.start(serve_calls, address, token, on_news)
                    self.invitations.append(_to_call(bound, None if given else token))
                for folder in self._expected.mailboxes:
                    from scriptdbg_editor.remote.mailbox import serve_mailbox

                    await tasks.start(serve_mailbox, folder, given, on_news)
                    self.invitations.append(_to_mailbox(folder))
            yield

    def note_joining(self, record: TargetRecord | None) -> None:
        """It may be one that did not come through us, and so have no record."""
        is_retry = record is self._last
        self._delay = min(2 * self._delay, LONGEST_RETRY_SECONDS) if is_retry else RETRY_SECONDS
        self._last, self._finished, self._has_parted = record, None, False
        if not is_retry:  # Or else it may be dead, with its next run here already.
            self._bystanders = self._others()

    async def note_bystanders(self, session: Session) -> None:
        """Run it beside the session. A program's next run may call before we know that the last
        one is dead, so only an answer shows that the two ran side by side."""
        with suppress(ConnectionLost):
            while True:
                await self.roster.changes.until(lambda: self._others() - self._bystanders)
                others = self._others()
                await session.sync()
                self._bystanders |= others

    def note_parting(self, *, is_final: bool) -> None:
        """It is final if the program has ended or the user has left it. The first word counts."""
        if self._has_parted:
            return
        self._has_parted = True
        self._finished = self._last if is_final else None
        self._not_before = trio.current_time() + self._delay

    async def next_target(self, *, or_a_newcomer: bool = False) -> TargetRecord:
        """The first that comes, and from then on the same program again."""
        while True:
            await self.roster.changes.until(lambda: self.candidate(or_a_newcomer))
            if (chosen := self.candidate(or_a_newcomer)) is self._last:
                with trio.move_on_at(self._not_before):
                    await self.roster.changes.wait()
                    continue
            if chosen is not None and chosen is self.candidate(or_a_newcomer):
                return chosen

    def candidate(self, or_a_newcomer: bool = False) -> TargetRecord | None:
        """The one that we have joined, or would join next."""
        last, wanted = self._last, self._expected.target
        present = [each for each in self.roster.present if each is not self._finished]
        strangers = [each for each in present if _identity(each) not in self._bystanders]
        newcomers = [each for each in strangers if wanted is None or is_named(each, wanted)]
        if last is None:
            return next(iter(newcomers), None)
        itself = [each for each in reversed(present) if _identity(each) == _identity(last)]
        if not self._follows_restarts:
            return next(iter(itself), None)
        choices = (
            *itself,
            *(each for each in strangers if (each.name, each.host) == (last.name, last.host)),
            *(each for each in strangers if each.name == last.name),  # As in a new container.
            *(newcomers if or_a_newcomer else ()),
        )
        return next(iter(choices), None)

    def _others(self) -> set[_Identity]:
        return {_identity(each) for each in self.roster.present if each is not self._last}


_Identity = tuple[str | None, int, str]


def _identity(record: TargetRecord) -> _Identity:
    """Unlike the record, it outlasts a broken connection."""
    return record.host, record.pid, record.name


def _to_call(bound: str, token: str | None) -> Invitation:
    destination = called = Destination.parse(bound)
    if destination.address.host in _EVERY_INTERFACE:
        called = destination._replace(address=Address(socket.gethostname(), called.address.port))
    command = f"scriptdbg run --connect {shlex.quote(str(called))} --wait FILE"
    setting = f"{TOKEN_VARIABLE}={token} " if token else ""
    return Invitation(destination.via, bound, setting + command, token)


def _to_mailbox(folder: Path) -> Invitation:
    place = os.path.abspath(folder)
    return Invitation("mailbox", place, f"scriptdbg run --mailbox {shlex.quote(place)} --wait FILE")
