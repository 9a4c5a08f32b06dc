"""The program's console: its messages and commands. Docstrings here go into the reference."""

from __future__ import annotations

from scriptdbg_protocol.message import Event, Reply, Request
from scriptdbg_protocol.replies import Ok
from scriptdbg_protocol.schema import Struct

COLORS = ("red", "green", "yellow", "blue", "magenta", "cyan", "gray")


class ConsoleMessage(Struct):
    """`verbosity` goes from 0, which matters most, to 9. `color` is `#rrggbb`, `red`, `green`,
    `yellow`, `blue`, `magenta`, `cyan` or `gray`. One that is repeated comes again under its
    `message_id`, with a higher `count`. `frame` and `thread`, a `thread_tag`, are the latest's."""

    message_id: int
    text: str
    channel: str
    verbosity: int
    color: str | None = None
    count: int = 1
    frame: int = 0
    thread: int = 0


class ConsoleMessages(Event, name="console_messages"):
    """For the client that watches the console. `dropped` messages were lost before these, whether
    or not they would have passed its filter."""

    messages: tuple[ConsoleMessage, ...] = ()
    dropped: int = 0


class ConsoleFilter(Struct):
    """A message passes if it is on one of the `channels` or below it (`net/lag` is below `net`), is
    on none of the `muted` or below them, has at most this `verbosity`, and has `text` in it in any
    case. With no `channels`, all pass."""

    channels: tuple[str, ...] = ()
    muted: tuple[str, ...] = ()
    verbosity: int = 9
    text: str = ""


class WatchConsole(Request[Ok], name="watch_console"):
    """Send this client the messages that pass the `filter`, or none if there is no filter. With
    `history`, those that the console still has come first, before the reply. Once a flood has used
    up a console's worth, only its newest 400 a second are sent."""

    filter: ConsoleFilter | None = None
    history: bool = False


class ConsoleHistory(Reply, name="console_history"):
    """Oldest first. `channels` has every one that the console has a message on."""

    messages: tuple[ConsoleMessage, ...] = ()
    channels: tuple[str, ...] = ()


class GetConsole(Request[ConsoleHistory], name="get_console"):
    """The newest `count` messages that pass. It works in any state."""

    filter: ConsoleFilter | None = None
    count: int = 100


class TieEvent(Request[Ok], name="tie_event"):
    """Have each value of this debug event put a message on the console, for as long as this client
    stays. `{name}` and `{value}` in the `text` are filled in. With no text, it is untied."""

    name: str
    text: str | None = None
    channel: str = "events"
    verbosity: int = 1
    color: str | None = None


class CommandPattern(Struct):
    """A command that the program has registered, and where its handler is."""

    pattern: str
    help: str = ""
    place: str = ""


class Commands(Reply, name="commands"):
    """With `has_default`, a line that matches none goes to the program's default handler."""

    commands: tuple[CommandPattern, ...] = ()
    has_default: bool = False


class GetCommands(Request[Commands], name="get_commands"):
    """It works in any state."""


class CommandResult(Reply, name="console:result"):
    """What the handler gave, as text, or nothing."""

    text: str = ""


class RunCommand(Request[CommandResult], name="console:run"):
    """Run one of the program's commands on main. A wrong one gets `bad_request`, whose message has
    the nearest patterns, and one that fails gets `script_error`. If main does not begin it within
    `timeout` seconds, it is withdrawn."""

    line: str
    timeout: float = 5.0


class Completions(Reply, name="completions"):
    """Each of the `words` may replace the line from its character `start` on. `patterns` are those
    that the line could yet become."""

    start: int
    words: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()


class CompleteCommand(Request[Completions], name="complete_command"):
    """`line` is what stands before the cursor. It works in any state. Words that the program's own
    completer must supply are left out unless main comes to it within a quarter of a second."""

    line: str
