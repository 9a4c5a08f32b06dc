"""What a client asks. Docstrings here go into the protocol reference."""

from __future__ import annotations

from typing import Any, Literal

from scriptdbg_protocol import replies, structs
from scriptdbg_protocol.message import Request


class Hello(Request[replies.Hello], name="hello"):
    """A client's first frame."""

    protocol: int
    token: str


class SetBreakpoints(Request[replies.Breakpoints], name="set_breakpoints"):
    """Replace a file's breakpoints. One that stays where it is keeps its id and hit count."""

    path: str
    breakpoints: tuple[structs.LineBreakpoint, ...]


class AddBreakpoint(Request[replies.Breakpoints], structs.BreakpointOptions, name="add_breakpoint"):
    """Add one breakpoint, on a `line` or an `anchor` of `path`, or on a `function` (`name` or
    `Class.name`). An anchor is the id of a graph's node."""

    path: str | None = None
    line: int | None = None
    anchor: str | None = None
    function: str | None = None


class ChangeBreakpoint(Request[replies.Breakpoints], name="change_breakpoint"):
    """Change the options that are given. An empty string, an empty `tid` or a `node_id` of 0
    clears one."""

    breakpoint_id: int
    condition: str | None = None
    hit_condition: str | None = None
    log: str | None = None
    tid: bytes | None = None
    enabled: bool | None = None
    node_id: int | None = None


class RemoveBreakpoint(Request[replies.Ok], name="remove_breakpoint"):
    """Remove one breakpoint."""

    breakpoint_id: int


class GetBreakpoints(Request[replies.Breakpoints], name="get_breakpoints"):
    """List every breakpoint, with its hit count."""


class SetSkipBreakpoints(Request[replies.Ok], name="set_skip_breakpoints"):
    """Pass over all breakpoints. Errors and `breakpoint` statements still stop."""

    skip: bool


class SetBreakOnError(Request[replies.Ok], name="set_break_on_error"):
    """Stop at script errors, failed asserts and uncaught exceptions. It is on to begin with."""

    enabled: bool


class SetBreakOnRaise(Request[replies.Ok], name="set_break_on_raise"):
    """Stop at exceptions that may yet be handled: `always`, or only those `escaping` from the
    program's own code into a library's, such as a thread pool's. `types` limits that to these
    classes and their subclasses, named as `KeyError` or `queue.Empty`."""

    when: Literal["never", "escaping", "always"]
    types: tuple[str, ...] = ()


class SetStepIntoLibraries(Request[replies.Ok], name="set_step_into_libraries"):
    """Let steps and raised exceptions stop in library code. It is off to begin with."""

    enabled: bool


class SetStreamCopies(Request[replies.Ok], name="set_stream_copies"):
    """Say whether this client wants `output` events for what a Python program writes to its
    standard streams. They slow printing, and stop once no client does. It is on at first."""

    enabled: bool


class SetBatching(Request[replies.Ok], name="set_batching"):
    """Say whether this client wants `threads_changed` in place of each run of `thread_paused` and
    `thread_continued`, which makes a step in a crowd much quicker. It is off at first."""

    enabled: bool


class AllowOutput(Request[replies.Ok], name="allow_output"):
    """Send this client about this many more entries of `output`, and hold the rest until it asks
    again. When more than that wait, the oldest of the noisiest threads are dropped. A stop or the
    end still brings the last 200. There is no limit at first."""

    entries: int


class Start(Request[replies.Ok], name="start"):
    """Let a program that was run with `--wait` begin, or run to its first statement."""

    stop_on_entry: bool = False


class Break(Request[replies.Ok], name="break"):
    """Pause, with the focus on `tid`, or else on the thread that is stepping, or else on main.
    During a stop it does nothing, unless threads are released."""

    tid: bytes | None = None


class Resume(Request[replies.Ok]):
    """A request that sets threads going. One that names an earlier `stop` does nothing."""

    stop: int | None = None


class Continue(Resume, name="continue"):
    """Give the focus to the oldest alert, or resume every thread if there is none."""


class Release(Resume, name="release"):
    """Let one thread run on while the stop lasts. If it had the focus, the oldest alert or another
    thread gets that. An alerted thread takes the focus instead of running."""

    tid: bytes | None = None


class Stepping(Resume):
    """A request that moves the focused thread."""

    alone: bool = False


class Step(Stepping, name="step"):
    """Run the focused thread to its next statement, into calls. With `alone`, which every step
    takes, it is released for that, and the stop goes on for the others."""


class Next(Stepping, name="next"):
    """Run the focused thread to its next statement, over calls."""


class Out(Stepping, name="out"):
    """Run the focused thread to the next statement of its caller."""


class RunTo(Stepping, name="run_to"):
    """Run the focused thread to a `line` or an `anchor`, as a step: breakpoints on the way still
    stop."""

    path: str
    line: int | None = None
    anchor: str | None = None


class Thread(Request[replies.Ok], name="thread"):
    """Hand the focus to a thread. An alerted one enters with its own reason. With `at_once`,
    which needs a stop, a native one takes it where it is, and no other thread starts or stops."""

    tid: bytes
    at_once: bool = False


class Terminate(Request[replies.Ok], name="terminate"):
    """Have the target send itself SIGTERM, or with `force` end at once. The reply may be lost."""

    force: bool = False


class Freeze(Request[replies.Ok], name="freeze"):
    """Keep a thread parked until it is thawed."""

    tid: bytes | None = None


class Thaw(Request[replies.Ok], name="thaw"):
    """Undo `freeze`."""

    tid: bytes | None = None


class SetMode(Request[replies.Ok], name="set_mode"):
    """Choose what the other threads do at a stop and during a step."""

    mode: Literal["barrier", "run", "lockstep", "hold"]


class GetThreads(Request[replies.Threads], name="get_threads"):
    """List the threads, or a page of them: at most `count` of those whose number is above `after`.
    It needs no stop."""

    after: int = 0
    count: int | None = None


class GetStackDump(Request[replies.StackDump], name="get_stack_dump"):
    """Read a thread's stack."""

    tid: bytes | None = None


class GetStacks(Request[replies.Stacks], name="get_stacks"):
    """Copy the innermost `depth` frames of every thread, or of these. It needs no stop and moves
    nothing, so the stack of a thread that runs is where it just was."""

    tids: tuple[bytes, ...] | None = None
    depth: int = 100


class GetStackFrameVars(Request[replies.StackFrameVars], name="get_stack_frame_vars"):
    """Read a frame's locals, members and globals, in that order, or only one `scope`. At most
    1,000 come at a time."""

    tid: bytes | None = None
    frame: int
    scope: Literal["local", "member", "global"] | None = None
    start: int = 0
    count: int = 1000


class GetChildren(Request[replies.Children], name="get_children"):
    """Read a page of a value's items, entries or members. At most 1,000 come at a time."""

    ref: int
    start: int = 0
    count: int = 100


class Evaluate(Request[replies.Evaluation], name="evaluate"):
    """Evaluate an expression, on the thread that owns the frame. If one that the user typed
    (`repl`) lasts 500 ms, the other threads are let run until it ends. `timeout` is in seconds:
    by default 10 for `repl` and 1 for the others. On a thread with no frames, frame 0 stands for
    the entry script's instance."""

    tid: bytes | None = None
    frame: int
    expression: str
    context: Literal["repl", "watch", "hover"] = "repl"
    timeout: float | None = None


class SetVariable(Request[replies.Evaluation], name="set_variable"):
    """Assign the expression `value` to `name`, which is anything assignable: `hp`, `items[2]`,
    `position.x`. The reply is what it holds afterwards, or null if `name` has a call in it."""

    tid: bytes | None = None
    frame: int
    name: str
    value: str


class Cancel(Request[replies.Ok], name="cancel"):
    """Abort this client's evaluation whose id is `request`, or all of them. It overtakes other
    requests."""

    request: int | None = None


class GetSources(Request[replies.Sources], name="get_sources"):
    """List the loaded sources. With `own`, list the program's own instead, loaded or not, and no
    library's."""

    own: bool = False


class GetChangedSources(Request[replies.Sources], name="get_changed_sources"):
    """List those of these loaded sources whose file is gone, or is no longer what was loaded."""

    paths: tuple[str, ...]


class GetSource(Request[replies.Source], name="get_source"):
    """Read a script that the target has loaded or that lies in its project."""

    path: str


class GetLines(Request[replies.Lines], name="get_lines"):
    """List the lines of a file, from `first` to `last`, on which a breakpoint would stay."""

    path: str
    first: int
    last: int


class RequestSceneTree(Request[replies.SceneTree], name="scene:request_scene_tree"):
    """Read the scene tree, from its root or from `node_id`."""

    node_id: int | None = None


class PollSceneTree(Request[replies.SceneOutline], name="scene:poll_tree"):
    """Read the whole tree, unless it is still at the `version` that an earlier reply gave."""

    version: int | None = None


class InspectObject(Request[replies.SceneObject], name="scene:inspect_object"):
    """Read the properties of a node, or of any object by its instance id."""

    node_id: int


class SetObjectProperty(Request[replies.SceneObject], name="scene:set_object_property"):
    """Set a property, through its setter, to the plain `value` or to the result of `expression`."""

    node_id: int
    property: str
    value: Any = None
    expression: str | None = None


class EvaluateOnMain(Request[replies.SceneValue], name="scene:evaluate"):
    """Evaluate an expression on main between two frames, with no stop. `self` is the node, or else
    the entry script's instance. If main has not begun it in `timeout` seconds, it never will."""

    expression: str
    node_id: int | None = None
    timeout: float = 2.0


class WatchViewport(Request[replies.Ok], name="viewport:watch"):
    """Say whether this client wants `viewport:drawn` and `viewport:state`. The present ones come
    at once."""

    enabled: bool


class RequestDrawList(Request[replies.ViewportDrawList], name="viewport:request_draw_list"):
    """Read what the viewport shows, with no overlay."""


class Highlight(Request[replies.Highlighted], name="viewport:highlight"):
    """Outline a node in this client's draw lists, or the topmost one at a point, or with no field
    none. A new list follows, during a stop too."""

    node_id: int | None = None
    x: float | None = None
    y: float | None = None


class SetInput(Request[replies.Ok], name="viewport:input"):
    """Hold these actions from the next frame on, until this client says otherwise or leaves. Bit N
    of `mask` is action N of `viewport:state`. One that is let go at once still lasts a frame."""

    mask: int


class FreezeWorld(Request[replies.Ok], name="viewport:freeze"):
    """Stop the frames, or let them go on. Other threads run meanwhile."""

    frozen: bool


class AdvanceWorld(Request[replies.Ok], name="viewport:advance"):
    """Run this many frames, and leave the world frozen."""

    frames: int = 1
