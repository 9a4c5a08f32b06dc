"""Each item of a snapshot in a few words. The program's text in them is not yet made safe."""

from __future__ import annotations

from scriptdbg_editor.snapshots.model import Node, Thread
from scriptdbg_editor.text import short, spot
from scriptdbg_protocol.findings import Holding
from scriptdbg_protocol.snapshots import EventSummary, SnapshotValue
from scriptdbg_protocol.structs import StackFrame

_EXACT_INTEGERS = 2**53


def sample(value: float | str, *, exact: bool = False) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    if abs(value) < _EXACT_INTEGERS and value == int(value):
        return str(int(value))
    return repr(value) if exact else f"{value:.6g}"


def value(written: SnapshotValue, *, exact: bool = False) -> str:
    if written.aggregate == "list":
        return f"[{', '.join(sample(each, exact=exact) for each in written.value)}]"
    if written.aggregate == "group":
        return ", ".join(f"{sample(each, exact=exact)} x{count}" for each, count in written.value)
    return sample(written.value, exact=exact)


def event(summary: EventSummary, *, brief: bool = False) -> str:
    unit = f" {summary.unit}" if summary.unit else ""
    mean = sample(summary.total / summary.count)
    if summary.count == 1:
        return f"{mean}{unit}, once"
    spread = f"max {sample(summary.max)}"
    if not brief:
        spread = f"min {sample(summary.min)}, {spread}, total {sample(summary.total)}"
    return f"mean {mean}{unit} ({spread}), {summary.count:,} times"


def node(each: Node) -> str:
    return f"{each.type}, {short(each.script)}" if each.script else each.type


def call(frame: StackFrame) -> str:
    return f"{frame.function} at {spot(short(frame.path), frame.line, frame.anchor)}"


def holding(held: Holding) -> str:
    return f"holds {held.lock}" + (f", taken in {call(held.where)}" if held.where else "")


def thread_name(thread: Thread) -> str:
    return f"{thread.number} {thread.name}".rstrip()


def state(thread: Thread) -> str:
    reason = f" ({thread.reason})" if thread.reason else ""
    wait = f": {thread.waiting_on}" if thread.waiting_on else ""
    return f"{thread.state}{reason}{', frozen' * thread.frozen}{wait}"


def waited(thread: Thread) -> str:
    return "" if thread.waited_seconds is None else f", for {thread.waited_seconds:.1f} s"


def whereabouts(thread: Thread) -> str:
    """Its state, and its innermost call outside libraries, or else its innermost."""
    own = next((frame for frame in thread.stack if not frame.library), None)
    frame = own or next(iter(thread.stack), None)
    return state(thread) + (f", in {call(frame)}" if frame else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
