"""News that one client has asked for, which the I/O thread looks for on a timer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from scriptdbg.server import convert
from scriptdbg.telemetry import Telemetry

if TYPE_CHECKING:
    from scriptdbg.server.session import Session


class Subscription(ABC):
    """A session has one of each kind, which `Session.subscription` makes on first use. The
    debugger's lock is held for every method, unless said."""

    TICK_SECONDS = 0.1
    PRECEDES_STOPS = False

    def __init__(self, session: Session) -> None:
        self.session = session
        self.debugger = session.hub.debugger
        self.is_on = False

    @abstractmethod
    def send_news(self) -> None:
        """Called on each tick while it is on."""

    def flush(self) -> None:
        """The program ends, or stops if this `PRECEDES_STOPS`: keep nothing for a later tick."""
        self.send_news()

    def start(self) -> None:
        self.is_on = True
        self.debugger.timers.start(self, self.TICK_SECONDS, self._tick)

    def stop(self) -> None:
        """Also when the client goes. A subclass gives up here all that it holds."""
        self.is_on = False
        self.debugger.timers.cancel(self)

    def abandon(self) -> None:  # noqa: B027
        """In the child of a fork, with no lock."""

    def _tick(self) -> None:
        self.debugger.timers.start(self, self.TICK_SECONDS, self._tick)
        try:
            self.send_news()
        except Exception as fault:  # Our own. It must end neither the I/O thread nor the program.
            self.session.outbox.close(last=convert.error(fault).to_frame())


class InstrumentSubscription(Subscription):
    """One whose news comes from the instruments, which outlive the debugger."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.instruments = self.debugger.feature(Telemetry).instruments

    def abandon(self) -> None:
        self.instruments.drop(self)
