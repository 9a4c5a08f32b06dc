"""What the program says, and what the debugger says of itself."""

from __future__ import annotations

from typing import Any

from scriptdbg_editor.terminal.reports.base import Frame, Report
from scriptdbg_protocol.schema import Struct


class Topic(Struct):
    """One command's help."""

    group: str
    name: str
    arguments: str
    aliases: tuple[str, ...]
    summary: str
    details: str


class Help(Report, type="help"):
    """Every command, or one."""

    topics: tuple[Topic, ...]


class Done(Report, type="ok"):
    """The command did what `message` says."""

    message: str


class Failure(Report, type="error"):
    """A command failed; or, with no `command`, the session could not begin."""

    code: str
    message: str


class Output(Report, type="output"):
    """The program wrote something. `kind` is `print`, `stderr`, `warning`, `error` or `log`.
    Warnings and errors have a `stack`. A line from its real streams is `stdout` or `stderr`, with
    no thread. `unfinished` is there only if no newline has followed yet, as after a prompt."""

    thread: int | None
    kind: str
    text: str
    stack: tuple[Frame, ...] = ()
    unfinished: bool = False

    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not False}


class Child(Report, type="child"):
    """With `--follow-forks`, a child process has become a target, which `attach` can reach."""

    pid: int
    name: str


class Waiting(Report, type="waiting"):
    """`attach --listen` or `--mailbox` waits at `place`. `command` is what to run on the device;
    `token` is null unless it was made up here."""

    via: str
    place: str
    token: str | None
    command: str
    text: str


class StaleFile(Struct):
    """One source, as the target calls it and as this machine does."""

    target_path: str
    own_path: str


class StaleBuild(Report, type="stale_build"):
    """The target that was joined runs other text than you have in these files."""

    files: tuple[StaleFile, ...]
    message: str


class Dropped(Report, type="dropped"):
    """`count` prints, messages or logged values were lost in a flood."""

    count: int


class Notice(Report, type="notice"):
    """Something for a person to read."""

    text: str


class Capture(Report, type="capture"):
    """The program called `EngineDebugger.send_message`."""

    name: str
    data: Any


class Exported(Report, type="exported"):
    """`count` hits or trace records were saved. `lost` counts those that were no longer there."""

    path: str
    count: int
    lost: int
