"""The program's console."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Report
from scriptdbg_protocol.schema import Struct


class Message(Struct):
    """It has been said `count` times, the last in the game's `frame` and by `thread`. `verbosity`
    goes from 0, which matters most, to 9. `color` is a name or `#rrggbb`."""

    id: int
    text: str
    channel: str
    verbosity: int
    color: str | None
    count: int
    frame: int
    thread: int | None


class Said(Report, type="console_message"):
    """The program put a message on its console. One that is repeated comes again now and then,
    under the same `id` and with a higher `count`."""

    message: Message


class ConsoleHistory(Report, type="console_history"):
    """The last messages that match, oldest first, and all the `channels` that have any."""

    messages: tuple[Message, ...]
    channels: tuple[str, ...]


class ConsoleFilter(Report, type="console_filter"):
    """Which messages show as they come, if it is `on`: those on the `channels`, or on any if there
    are none, but not on the `muted`, with at most this `verbosity` and with `text` in them."""

    on: bool
    channels: tuple[str, ...]
    muted: tuple[str, ...]
    verbosity: int
    text: str


class Pattern(Struct):
    """One of the program's commands. `place` says where its handler is, as `FILE:LINE`."""

    pattern: str
    help: str
    place: str


class ConsoleCommands(Report, type="console_commands"):
    """With `has_default`, a line that matches none goes to the program's default handler."""

    commands: tuple[Pattern, ...]
    has_default: bool


class Answer(Report, type="console_answer"):
    """The program ran a command. `text` is what its handler gave, and may be empty."""

    text: str
