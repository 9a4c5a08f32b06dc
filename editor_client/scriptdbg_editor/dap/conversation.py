"""All that lasts from `initialize` to `disconnect`."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import trio

from scriptdbg_editor.dap.arguments import Arguments, Refusal
from scriptdbg_editor.dap.breakpoints import Breakpoints
from scriptdbg_editor.dap.configuration import Launch
from scriptdbg_editor.dap.debuggee import Debuggee
from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.places import Places

if TYPE_CHECKING:
    from scriptdbg_editor.dap.runs import Run


class Host(NamedTuple):
    """What only the debugger's own package knows how to do."""

    command_for: Callable[[Launch], list[str]]
    """The command that runs a program, and that waits for `start` unless it is not debugged."""
    open_process: Callable[[str], tuple[str, str] | None]
    """Given the pid of a process that does not listen, make it, and give its address and token.
    It may block."""


class Password(NamedTuple):
    """What an editor must show before it may launch or attach."""

    token: str
    on_shown: Callable[[], None]


class Conversation:
    def __init__(
        self, editor: Editor, host: Host, tasks: trio.Nursery, password: Password | None
    ) -> None:
        self.editor = editor
        self.host = host
        self.tasks = tasks
        self.password = password
        self.run: Run | None = None
        self.is_configured = False
        self.is_over = False
        self.goes_back = False
        """What the editor has been told of `supportsStepBack`."""
        self.remote_pids: dict[str, str] = {}
        """`PID@HOST` for each `PID` that has meant a target behind a gateway. Once that has gone,
        a restart must not take the number for a process of this machine, and break into it."""
        self._held: deque[Callable[[], object]] | None = None
        self.initialize(Arguments({}))

    def initialize(self, abilities: Arguments) -> None:
        self.places = Places(abilities)
        self.breakpoints = Breakpoints(self.editor, self.places)
        self.has_terminal = abilities.get("supportsRunInTerminalRequest", False)
        self.opens_sessions = abilities.get("supportsStartDebuggingRequest", False)
        self.is_vs_code = abilities.get("clientID", "") == "vscode"
        self.takes_invalidation = abilities.get("supportsInvalidatedEvent", False)
        self.takes_progress = abilities.get("supportsProgressReporting", False)

    @property
    def debuggee(self) -> Debuggee:
        if self.run is None:
            raise Refusal("there is no program; send launch or attach first")
        if self.run.debuggee is None:
            is_gone = self.run.has_ended
            raise Refusal("the program has ended" if is_gone else "the program is not debugged")
        return self.run.debuggee

    def offer_going_back(self, is_possible: bool) -> None:
        if is_possible != self.goes_back:
            self.goes_back = is_possible
            self.editor.tell("capabilities", capabilities={"supportsStepBack": is_possible})

    def in_turn(self, tell: Callable[[], object]) -> None:
        """Tell the editor something: now, or after the response that is being worked on."""
        if self._held is None:
            tell()
        else:
            self._held.append(tell)

    @contextmanager
    def holding_events(self) -> Iterator[None]:
        """The protocol wants a step's response before its stop, and a breakpoint's id before its
        hit. The target promises neither."""
        held = self._held = deque()
        try:
            yield
        finally:
            self._held = None
            while held:
                held.popleft()()
