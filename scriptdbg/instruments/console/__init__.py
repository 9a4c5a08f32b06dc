"""The program's console: messages that it puts there, and commands that it answers."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from scriptdbg.instruments.console.commands import Commands
from scriptdbg.instruments.console.messages import Filter, Messages, Style, checked_style
from scriptdbg.instruments.events import Event, checked_name
from scriptdbg.instruments.problems import checked_number, checked_text

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments


class Console:
    """Its methods take the program's arguments as they come, and raise `Misuse`."""

    def __init__(self, instruments: Instruments) -> None:
        self.messages = Messages()
        self.commands = Commands(instruments)
        self._instruments = instruments
        self._ties: set[tuple[str, Hashable]] = set()

    def say(self, text: object, channel: object, verbosity: object, color: object) -> None:
        self._say(checked_text(text, "a message"), checked_style(channel, verbosity, color))

    def tie(
        self,
        name: object,
        text: object,
        channel: object,
        verbosity: object,
        color: object,
        owner: Hashable = None,
    ) -> None:
        key, events = (checked_name(name), owner), self._instruments.events
        if not (template := checked_text(text, "a message")):
            self._untie(key)
            return
        style = checked_style(channel, verbosity, color)

        def hear(event: Event, value: float) -> None:
            filled = template.replace("{value}", f"{value:.10g}").replace("{name}", event.name)
            self._say(filled, style)

        self._ties.add(key)
        events.subscribe((self, key), key[0], hear, below=False)

    def newest(self, count: object, channel: object, verbosity: object) -> list[dict[str, Any]]:
        wanted = checked_text(channel, "a channel")
        only = Filter((wanted,) if wanted else (), (), checked_number(verbosity, "a verbosity"))
        return [
            {"text": it.text, **it.style._asdict(), "count": it.repeats, "frame": it.frame}
            for it in self.messages.newest(int(checked_number(count, "a count")), only)
        ]

    def drop(self, owner: Hashable) -> None:
        self.commands.drop(owner)
        for name, _ in self._ties.copy():
            self._untie((name, owner))

    def _untie(self, key: tuple[str, Hashable]) -> None:
        self._instruments.events.unsubscribe((self, key))
        self._ties.discard(key)

    def _say(self, text: str, style: Style) -> None:
        self.messages.add(text, style, self._instruments.frame, self._instruments.who().number)
