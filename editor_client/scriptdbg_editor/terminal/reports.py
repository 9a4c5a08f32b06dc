"""Everything that the terminal front can say, as plain data.

These classes are the `--json` format, which is a promise: add fields and types, and never change
or remove one. Their docstrings go into the terminal's reference.
"""

from __future__ import annotations

from typing import Any, ClassVar

from scriptdbg_protocol.schema import Struct


class Frame(Struct):
    """One call; `index` 0 is the innermost. An `awaiting` one is suspended until the frame before
    it finishes. `language` is `python` or `gdscript`, and `library` marks code that is not the
    program's own."""

    index: int
    function: str
    path: str
    line: int
    awaiting: bool
    language: str
    library: bool


class SourceLine(Struct):
    """`current` marks the selected frame's line, and `breakpoint` a line with an enabled one."""

    line: int
    text: str
    current: bool
    breakpoint: bool


class Thread(Struct):
    """`state` is `running`, `paused`, `alert`, `focused`, `blocked` or `native`. `waiting_on` says
    in words what it waits for, and `waiting_for` lists the threads that can end the wait. `reason`
    is why an alerted or focused thread stopped. One that `has_focus` may be `native`. `code` is
    the text of the line in `where`, for a native thread whose wait is not known."""

    number: int
    name: str
    state: str
    frozen: bool
    where: Frame | None
    waiting_on: str | None
    waiting_for: tuple[int, ...]
    reason: str | None
    has_focus: bool
    code: str | None = None


class Variable(Struct):
    """`value` is a preview, ending in `…` where it was cut. `size` is the true number of children,
    or of characters."""

    name: str
    type: str
    value: str
    size: int


class Stack(Struct):
    """`omitted` counts the outer frames that were left out. `locals` is empty, except that with
    `full` it has a list for each frame."""

    thread: Thread
    frames: tuple[Frame, ...]
    omitted: int
    locals: tuple[tuple[Variable, ...], ...] = ()


class Breakpoint(Struct):
    """`state` is `enabled`, `disabled`, `pending` (its source is not loaded) or `unmatched` (no
    code is there), and `message` explains the last two. `node` is the id of the node that it is
    limited to."""

    id: int
    state: str
    path: str | None
    line: int | None
    function: str | None
    thread: int | None
    condition: str | None
    hit_condition: str | None
    log: str | None
    temporary: bool
    hits: int
    message: str | None
    node: int | None = None


class Node(Struct):
    """`omitted` counts the children that were left out."""

    id: int
    name: str
    type: str
    script: str | None
    children: tuple[Node, ...]
    omitted: int


class Topic(Struct):
    """One command's help."""

    group: str
    name: str
    arguments: str
    aliases: tuple[str, ...]
    summary: str
    details: str


class Report(Struct):
    """One JSON object, or a few lines of text. A subclass names its `type`."""

    TYPE: ClassVar[str]

    def __init_subclass__(cls, type: str) -> None:
        super().__init_subclass__()
        cls.TYPE = type

    def fields(self) -> dict[str, Any]:
        return vars(self)


class Stop(Report, type="stop"):
    """A thread has the focus. `reason` is `breakpoint`, `step`, `pause`, `focus`, `entry`, `error`,
    `exception` or `deadlock`. `frame` is the selected one, or null if the thread is running no
    script. `inside` is the library call that it is making, and `waiting_on` what a native thread
    waits for. If a pause finds it waiting, and there are others, `threads` lists them all."""

    thread: int
    thread_name: str
    reason: str
    text: str
    breakpoints: tuple[int, ...]
    can_continue: bool
    frame: Frame | None
    source: tuple[SourceLine, ...]
    inside: Frame | None = None
    waiting_on: str | None = None
    threads: tuple[Thread, ...] = ()


class Running(Report, type="running"):
    """The program is running: a command ended with `&`, or `wait` ran out of time."""


class Exit(Report, type="exit"):
    """The program has ended."""

    code: int


class Lost(Report, type="lost"):
    """The connection ended before the program did."""

    message: str


class Threads(Report, type="threads"):
    """The live threads, and which one commands look at."""

    selected: int | None
    threads: tuple[Thread, ...]


class Stacks(Report, type="stacks"):
    """One stack or all of them, and which frame commands look at. `folded` concerns only the text
    form: no library frame is ever left out here."""

    selected: int
    selected_frame: int
    stacks: tuple[Stack, ...]
    folded: bool


class Selection(Report, type="frame"):
    """The thread and frame that commands now look at. `inside` and `waiting_on` are as in
    `stop`."""

    thread: int
    thread_name: str
    focused: bool
    frame: Frame | None
    source: tuple[SourceLine, ...]
    inside: Frame | None = None
    waiting_on: str | None = None


class Source(Report, type="source"):
    """Lines of a script."""

    path: str
    source: tuple[SourceLine, ...]


class Variables(Report, type="variables"):
    """A page of a `scope`, which is `local`, `member` or `global`. `live` means that the thread is
    native, so that the values may be changing."""

    scope: str
    variables: tuple[Variable, ...]
    start: int
    total: int
    live: bool


class Value(Report, type="value"):
    """A value, named by its expression, and a page of its children."""

    value: Variable
    children: tuple[Variable, ...]
    start: int
    total: int


class Breakpoints(Report, type="breakpoints"):
    """Every breakpoint, or those that a command set or changed."""

    breakpoints: tuple[Breakpoint, ...]


class Settings(Report, type="settings"):
    """All the settings, as they now are. `catch` is `never`, `escaping` or `always`."""

    mode: str
    skip_breakpoints: bool
    stop_on_errors: bool
    frozen: tuple[int, ...]
    catch: str
    catch_types: tuple[str, ...]
    step_into_libraries: bool


class Scene(Report, type="scene"):
    """The scene tree, or a branch of it."""

    root: Node


class Properties(Report, type="node"):
    """A node's stored properties, or the one that was set."""

    id: int
    node_type: str
    properties: tuple[Variable, ...]


class World(Report, type="world"):
    """Whether the frames are stopped. If they are, `frame` counts those that have run."""

    frozen: bool
    frame: int | None


class Picture(Report, type="picture"):
    """The viewport after this `frame` was saved as a PNG. `omitted` counts the shapes that the
    target left out of too long a list."""

    path: str
    width: int
    height: int
    frame: int
    omitted: int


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


class Dropped(Report, type="dropped"):
    """`count` prints or messages were lost in a flood."""

    count: int


class Alert(Report, type="alert"):
    """A thread has stopped for a reason of its own, and waits for the focus."""

    thread: int
    thread_name: str
    reason: str
    text: str
    breakpoints: tuple[int, ...]


class Notice(Report, type="notice"):
    """Something for a person to read."""

    text: str


class Capture(Report, type="capture"):
    """The program called `EngineDebugger.send_message`."""

    name: str
    data: Any
