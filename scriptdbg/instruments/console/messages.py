"""The console's messages, of which it keeps the newest."""

from __future__ import annotations

import re
from typing import NamedTuple

from scriptdbg.instruments.events import checked_name, is_within
from scriptdbg.instruments.funnel import Funnel
from scriptdbg.instruments.problems import Misuse, checked_number, checked_text

MAX_MESSAGES = 1000
MAX_TEXT = 2000
MAX_VERBOSITY = 9
FOLD_WINDOW = 8
"""A repeat folds into one of so many latest messages, so that a few which take turns all fold."""
COLORS = ("red", "green", "yellow", "blue", "magenta", "cyan", "gray")

_HEX_COLOR = re.compile("#[0-9a-f]{6}")


class Style(NamedTuple):
    channel: str
    verbosity: int
    color: str


class Message(NamedTuple):
    id: int
    text: str
    style: Style
    repeats: int
    frame: int
    thread: int
    change: int
    """Counts up with each message and each repeat, so that a reader can tell what is new."""


class Filter(NamedTuple):
    channels: tuple[str, ...] = ()
    muted: tuple[str, ...] = ()
    verbosity: float = MAX_VERBOSITY
    text: str = ""

    def passes(self, message: Message) -> bool:
        channel = message.style.channel
        return (
            message.style.verbosity <= self.verbosity
            and (not self.channels or any(is_within(channel, each) for each in self.channels))
            and not any(is_within(channel, each) for each in self.muted)
            and self.text.casefold() in message.text.casefold()
        )


def checked_style(channel: object, verbosity: object, color: object) -> Style:
    level, shade = checked_number(verbosity, "a verbosity"), checked_text(color, "a color").lower()
    if level not in range(MAX_VERBOSITY + 1):
        raise Misuse(f"a verbosity is a whole number from 0 to {MAX_VERBOSITY}, not {level:g}")
    if shade and shade not in COLORS and not _HEX_COLOR.fullmatch(shade):
        raise Misuse(f"a color is #rrggbb or one of {', '.join(COLORS)}, not {shade[:40]!r}")
    return Style(checked_name(channel, "a channel"), int(level), shade)


class Messages:
    def __init__(self) -> None:
        self._kept: dict[int, Message] = {}  # By id, oldest first.
        self._last_id = self._last_change = 0
        self._funnel = Funnel(self._keep, self._tell_of_loss)

    def add(self, text: str, style: Style, frame: int, thread: int) -> None:
        shown = text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT - 1]}…"
        self._funnel.put(Message(0, shown, style, 1, frame, thread, 0))

    def all(self) -> list[Message]:
        """Oldest first."""
        self._funnel.drain()
        return [*self._kept.copy().values()]

    def newest(self, count: int, only: Filter) -> list[Message]:
        found: list[Message] = []
        for message in reversed(self.all()):
            if len(found) >= count:
                break
            if only.passes(message):
                found.append(message)
        return found[::-1]

    def last_change(self) -> int:
        self._funnel.drain()
        return self._last_change

    def _tell_of_loss(self, count: int) -> None:
        """As repeats of one message, so that a long flood pushes no others out."""
        latest = self._kept.get(self._last_id)
        text = "a message was lost, since too many came at once from several threads"
        style, frame = Style("console", 0, "yellow"), latest.frame if latest else 0
        self._keep(Message(0, text, style, count, frame, 0, 0))

    def _keep(self, new: Message) -> None:
        kept, change = self._kept, self._last_change + 1
        for number in range(self._last_id, self._last_id - FOLD_WINDOW, -1):
            if (old := kept.get(number)) and old.text == new.text and old.style == new.style:
                repeats = old.repeats + new.repeats
                kept[number] = new._replace(id=number, repeats=repeats, change=change)
                break
        else:
            self._last_id = number = self._last_id + 1
            kept[number] = new._replace(id=number, change=change)
            kept.pop(number - MAX_MESSAGES, None)
        self._last_change = change
