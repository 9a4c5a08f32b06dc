"""The structures that messages share. Docstrings here go into the protocol reference.

What a target sends is typed `str` even where today's values are listed, so that a client keeps
working when a later target adds one.
"""

from __future__ import annotations

from typing import Any

from scriptdbg_protocol.schema import Struct


class StackFrame(Struct):
    """One call. `awaiting` marks a caller that is suspended until the frame before it finishes;
    those come last, and clients show them below a divider. `library` marks code that is not the
    program's own. In a graph the position is the `anchor`, a node's id, and `line` is where the
    file defines that node."""

    function: str
    path: str
    line: int
    language: str
    awaiting: bool = False
    library: bool = False
    anchor: str | None = None


class StackGroup(Struct):
    """Threads with the same `frames`, innermost first. `omitted` counts those beyond the depth."""

    tids: tuple[bytes, ...]
    frames: tuple[StackFrame, ...]
    omitted: int = 0


class ThreadRow(Struct):
    """One OS thread. `number` is small, never reused, and 1 for main. `state` is `running`,
    `paused`, `alert`, `focused`, `blocked` or `native`. `waiting_on` says in words what it waits
    for and who holds that, and `waiting_for` lists the threads that can end the wait. `where` is
    its innermost frame outside libraries, or else its innermost, unless it is running or has none.
    `reason` is why an alerted or focused thread stopped. A `released` one runs during the stop."""

    tid: bytes
    number: int
    name: str
    is_main: bool
    state: str
    frozen: bool = False
    waiting_on: str | None = None
    waiting_for: tuple[bytes, ...] = ()
    where: StackFrame | None = None
    reason: str | None = None
    released: bool = False


class BreakpointOptions(Struct):
    """When a breakpoint stops. `condition` is an expression in the script's language; one that
    fails stops too, and says why. `hit_condition` tests the count of passes that met the
    condition: `5` or `==5`, `>5`, `>=5`, `<5`, `<=5`, `%5`. With `log` it prints that text, each
    `{expression}` filled in, and does not stop. `tid` limits it to one thread, and `node_id` to
    calls whose `self` is that node. A `temporary` one goes after its first stop."""

    condition: str | None = None
    hit_condition: str | None = None
    log: str | None = None
    tid: bytes | None = None
    enabled: bool = True
    temporary: bool = False
    node_id: int | None = None


class LineBreakpoint(BreakpointOptions):
    """`BreakpointOptions`, and a `line` or an `anchor`."""

    line: int | None = None
    anchor: str | None = None


class Breakpoint(BreakpointOptions):
    """A breakpoint as the target holds it. `state` is `pending` (its source is not loaded),
    `unmatched` (no code is there), `enabled` or `disabled`, and `message` explains the first two.
    `path`, `line` and `anchor` are where it landed, or else what was asked for; `line` is 0 for a
    function or an anchor that is not found yet."""

    breakpoint_id: int
    line: int
    state: str
    path: str | None = None
    function: str | None = None
    hits: int = 0
    message: str | None = None
    anchor: str | None = None


class Value(Struct):
    """`value` is a bounded preview, ending in `…` where it was cut. `size` is the true number of
    children, or of characters. The last `items` of the children are a container's, and the rest
    are members. A `ref` other than 0 is for `get_children`, and lasts until the focus is given up
    with no successor."""

    type: str
    value: str
    ref: int = 0
    size: int = 0
    items: int = 0


class Variable(Value):
    """`Value`, and a name. `access` reaches it in `evaluate` and `set_variable`, if anything does.
    For a child it goes after the parent's, as `.hp` or `[2]`."""

    name: str
    access: str | None = None


class OutputEntry(Struct):
    """`kind` is `print`, `stderr`, `warning`, `error` or `log` (from a breakpoint). `frame` is the
    engine's frame number. `text` has no final newline. Warnings and errors carry their `stack`."""

    tid: bytes
    kind: str
    text: str
    frame: int
    stack: tuple[StackFrame, ...] | None = None


class SceneNode(Struct):
    """`omitted` counts the children left out to bound the reply; ask again from this node."""

    node_id: int
    name: str
    type: str
    children: tuple[SceneNode, ...]
    script: str | None = None
    omitted: int | None = None


class DrawList(Struct):
    """What the viewport shows after this `frame`. Each of `commands` is a list, as
    [viewport.md](viewport.md#draw-lists) describes, and `omitted` counts those left out to bound
    it. A colour is 0xRRGGBBAA."""

    frame: int
    width: int
    height: int
    background: int
    commands: Any
    omitted: int = 0


class InputAction(Struct):
    """`keys` are named as a browser's `KeyboardEvent.code` names them: `ArrowLeft`, `KeyA`."""

    name: str
    keys: tuple[str, ...]
