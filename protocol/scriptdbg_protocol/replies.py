"""What a target answers. Docstrings here go into the protocol reference."""

from __future__ import annotations

from scriptdbg_protocol import structs
from scriptdbg_protocol.message import Reply


class Ok(Reply, name="ok"):
    """The request took effect."""


class Error(Reply, name="error"):
    """The request failed, and changed nothing unless it ran script. `code` is `unauthorized`,
    `unknown_message`, `bad_request`, `wrong_channel`, `busy`, `not_stopped`, `timeout`,
    `cancelled`, `script_error`, `too_large` or `internal`."""

    code: str
    message: str


class Hello(Reply, name="hello"):
    """The client is in. `started` is false while the program waits for `start`. `cwd` is its
    working folder. `run` is random, and tells apart two targets that have one pid. The current
    threads, breakpoints, settings and stop follow as events."""

    protocol: int
    pid: int
    name: str
    languages: tuple[str, ...]
    started: bool = True
    cwd: str | None = None
    run: str | None = None


class Breakpoints(Reply, name="breakpoints"):
    """The breakpoints asked about, in the order asked."""

    breakpoints: tuple[structs.Breakpoint, ...]


class Threads(Reply, name="threads"):
    """The live threads by number, so main first. `next_after` is the `after` of the next page, and
    is absent from the last."""

    threads: tuple[structs.ThreadRow, ...]
    next_after: int | None = None


class StackDump(Reply, name="stack_dump"):
    """Innermost frame first. There are none where the stack is not readable."""

    tid: bytes
    frames: tuple[structs.StackFrame, ...]


class Stacks(Reply, name="stacks"):
    """Each thread is in one group, in the order of their first threads."""

    groups: tuple[structs.StackGroup, ...]


class StackFrameVars(Reply, name="stack_frame_vars"):
    """`count` times `stack_frame_var` follow, out of `total`. `live` means that the thread is
    native, so that the values may be changing. `node_id` is that of the frame's `self`, if that is
    a node."""

    tid: bytes
    count: int
    total: int = 0
    live: bool = False
    node_id: int | None = None


class StackFrameVar(Reply, structs.Variable, name="stack_frame_var"):
    """A `Variable`. `scope` is `local`, `member` or `global`."""

    tid: bytes
    scope: str


class Children(Reply, name="children"):
    """A page of a value's `total` children."""

    children: tuple[structs.Variable, ...]
    total: int


class Evaluation(Reply, structs.Value, name="evaluation"):
    """A `Value`."""


class Sources(Reply, name="sources"):
    """The sources asked about. With `own`, `root` is the project's folder."""

    paths: tuple[str, ...]
    root: str | None = None


class Source(Reply, name="source"):
    """The text as it was loaded, or as it is on disk if it is not loaded."""

    path: str
    text: str


class Lines(Reply, name="lines"):
    """In order. There are none for a file that is not loaded, unless it is the project's Python."""

    lines: tuple[int, ...]


class SceneTree(Reply, name="scene:scene_tree"):
    """The tree under the node asked for."""

    root: structs.SceneNode


class SceneOutline(Reply, name="scene:outline"):
    """The lists have an item for each node, parents before their children, and are empty if the
    `version` is the one that was given. The root's depth is 0. A node with no script has "".
    `omitted` counts the children left out to bound the reply."""

    version: int
    node_ids: tuple[int, ...] = ()
    depths: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()
    omitted: int = 0


class SceneObject(Reply, name="scene:object"):
    """An object's stored properties. No getter is run, and no `ref` is given."""

    node_id: int
    type: str
    properties: tuple[structs.Variable, ...]


class SceneValue(Reply, structs.Value, name="scene:value"):
    """A `Value`, with no `ref`."""


class ViewportDrawList(Reply, structs.DrawList, name="viewport:draw_list"):
    """A `DrawList`."""


class Highlighted(Reply, name="viewport:highlighted"):
    """The node that is now outlined, if any."""

    node_id: int | None = None
