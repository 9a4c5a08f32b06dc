"""The console's messages, on their way to one client. While that is behind, they stay where they
are, and the oldest are lost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg.instruments.console.messages import MAX_MESSAGES, Filter, Message
from scriptdbg.server.subscription import InstrumentSubscription
from scriptdbg_protocol import console

if TYPE_CHECKING:
    from scriptdbg.server.session import Session

BATCH_MESSAGES = 200
"""In one frame of the wire."""
SKIMMED_MESSAGES = 40
"""What a tick adds to a client's allowance, and what it gets of a flood that has used that up.
Packing more would hold up each step."""


def filter_from(given: console.ConsoleFilter) -> Filter:
    return Filter(given.channels, given.muted, given.verbosity, given.text)


def message_struct(message: Message) -> console.ConsoleMessage:
    return console.ConsoleMessage(
        message_id=message.id,
        text=message.text,
        channel=message.style.channel,
        verbosity=message.style.verbosity,
        color=message.style.color or None,
        count=message.repeats,
        frame=message.frame,
        thread=message.thread,
    )


class ConsoleSender(InstrumentSubscription):
    """It also owns the client's ties."""

    PRECEDES_STOPS = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._messages = self.instruments.console.messages
        self._filter = Filter()
        self._seen_change = self._seen_id = 0
        self._allowance = MAX_MESSAGES

    def watch(self, only: Filter | None, *, with_history: bool) -> None:
        if not with_history:
            self.flush()
        if only is None:
            super().stop()
            return
        kept = self._messages.all()
        if with_history:
            self._seen_change, self._seen_id = 0, kept[0].id - 1 if kept else 0
        elif kept and not self.is_on:
            self._seen_change, self._seen_id = max(each.change for each in kept), kept[-1].id
        self._filter, self._allowance = only, MAX_MESSAGES
        self.start()
        self.flush()

    def send_news(self) -> None:
        self._allowance = min(self._allowance + SKIMMED_MESSAGES, MAX_MESSAGES)
        if self.session.outbox.has_room_for_news(is_due=False):
            self._send()

    def flush(self) -> None:
        if self.is_on and self.session.outbox.has_room_for_news(is_due=True):
            self._send()

    def stop(self) -> None:
        super().stop()
        self.instruments.console.drop(self)

    def _send(self) -> None:
        if self._messages.last_change() == self._seen_change:
            return
        unseen = [each for each in self._messages.all() if each.change > self._seen_change]
        new = [each.id for each in unseen if each.id > self._seen_id]
        passing = [each for each in unseen if self._filter.passes(each)]
        newest = passing[-max(self._allowance, SKIMMED_MESSAGES) :]
        dropped = len(passing) - len(newest) + (new[0] - self._seen_id - 1 if new else 0)
        self._allowance = max(self._allowance - len(newest), 0)
        self._seen_change = max((each.change for each in unseen), default=self._seen_change)
        self._seen_id = max(new, default=self._seen_id)
        for first in range(0, max(len(newest), bool(dropped)), BATCH_MESSAGES):
            structs = tuple(map(message_struct, newest[first : first + BATCH_MESSAGES]))
            batch = console.ConsoleMessages(messages=structs, dropped=0 if first else dropped)
            self.session.outbox.send(batch.to_frame())
