"""The protocol's structures as reports: threads go by number, and TIDs and refs stay behind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from scriptdbg_editor.model import Model
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.graph_outline import GraphOutline
from scriptdbg_editor.text import split_lines
from scriptdbg_editor.trace.entries import Entry
from scriptdbg_protocol import console, diagrams, events, findings, measuring, structs, watching
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event


def frames(stack: Iterable[structs.StackFrame]) -> tuple[reports.Frame, ...]:
    return tuple(
        reports.Frame(
            index=index,
            function=frame.function,
            path=frame.path,
            line=frame.line,
            awaiting=frame.awaiting,
            language=frame.language,
            library=frame.library,
            anchor=frame.anchor,
        )
        for index, frame in enumerate(stack)
    )


def _frame(frame: structs.StackFrame | None) -> reports.Frame | None:
    return frames([frame])[0] if frame else None


def thread(model: Model, row: structs.ThreadRow) -> reports.Thread:
    return reports.Thread(
        number=row.number,
        name=row.name,
        state=row.state,
        frozen=row.frozen,
        where=_frame(row.where),
        waiting_on=row.waiting_on,
        waiting_for=model.numbers(row.waiting_for),
        reason=row.reason,
        has_focus=model.focus is not None and model.focus.number == row.number,
    )


def variable(name: str, value: structs.Value) -> reports.Variable:
    return reports.Variable(name=name, type=value.type, value=value.value, size=value.size)


def variables(given: Iterable[structs.Variable]) -> tuple[reports.Variable, ...]:
    return tuple(variable(each.name, each) for each in given)


def breakpoints(
    model: Model, given: Iterable[structs.Breakpoint], watched: Iterable[watching.Watchpoint] = ()
) -> reports.Breakpoints:
    return reports.Breakpoints(
        breakpoints=tuple(_breakpoint(model, each) for each in given),
        watchpoints=watchpoints(watched),
    )


def _breakpoint(model: Model, breakpoint: structs.Breakpoint) -> reports.Breakpoint:
    return reports.Breakpoint(
        id=breakpoint.breakpoint_id,
        state=breakpoint.state,
        path=breakpoint.path,
        line=breakpoint.line or None,
        function=breakpoint.function,
        thread=model.number(breakpoint.tid),
        condition=breakpoint.condition,
        hit_condition=breakpoint.hit_condition,
        log=breakpoint.log,
        temporary=breakpoint.temporary,
        hits=breakpoint.hits,
        message=breakpoint.message,
        node=breakpoint.node_id,
        anchor=breakpoint.anchor,
    )


def watchpoints(given: Iterable[watching.Watchpoint]) -> tuple[reports.Watchpoint, ...]:
    return tuple(
        reports.Watchpoint(
            id=each.watchpoint_id,
            target=each.target,
            on=each.on,
            state=each.state,
            every_instance=each.every_instance,
            condition=each.condition,
            hit_condition=each.hit_condition,
            logs=each.logs,
            hits=each.hits,
            message=each.message,
        )
        for each in given
    )


def watch_hit(entry: watching.WatchEntry) -> reports.WatchHit:
    return reports.WatchHit(
        index=entry.index,
        watchpoint=entry.watchpoint_id,
        target=entry.target,
        object=entry.object,
        access=entry.access,
        frame=entry.frame,
        thread=entry.thread,
        thread_name=entry.thread_name,
        where=_frame(entry.where),
        caller=_frame(entry.caller),
        old=entry.old,
        new=entry.new,
        label=entry.label,
    )


def finding(model: Model, given: findings.Finding) -> reports.Finding:
    # A party may have ended before we came, and then the model has never heard of it.
    numbers: dict[bytes | None, int] = {each.tid: each.number for each in given.parties}
    parties = (
        reports.Party(
            thread=each.number,
            thread_name=each.name,
            does=each.does,
            frames=frames(each.frames),
            holds=_holdings(each.holds),
            waits_for=numbers.get(each.waits_for) or model.number(each.waits_for),
            resource=each.resource,
            ended=each.ended,
        )
        for each in given.parties
    )
    return reports.Finding(
        id=given.finding_id,
        kind=given.kind,
        certain=given.certain,
        subject=given.subject,
        text=given.text,
        parties=tuple(parties),
    )


def locker(model: Model, given: findings.ThreadLocks) -> reports.Locker:
    live = model.thread(given.tid)
    return reports.Locker(
        thread=model.number(given.tid),
        thread_name=live.name if live else None,
        holds=_holdings(given.holds),
        waiting_on=given.waiting_on,
        waiting_for=model.numbers(given.waiting_for),
        seconds=given.seconds,
        where=_frame(given.where),
    )


def _holdings(given: Iterable[findings.Holding]) -> tuple[reports.Holding, ...]:
    return tuple(
        reports.Holding(lock=each.lock, lock_id=each.lock_id, where=_frame(each.where))
        for each in given
    )


def trace_entry(entry: Entry, code: str | None) -> reports.TraceEntry:
    return reports.TraceEntry(
        kind=entry.kind,
        thread=entry.thread,
        depth=entry.depth,
        time=entry.time,
        duration=entry.duration,
        frame=entry.frame,
        node=entry.node_id,
        where=_frame(entry.where),
        name=entry.name,
        value=entry.value,
        lost=entry.lost,
        text=entry.describe(),
        code=code,
    )


def settings(model: Model) -> reports.Settings:
    return reports.Settings(
        mode=model.settings.mode,
        skip_breakpoints=model.settings.skip_breakpoints,
        stop_on_errors=model.settings.break_on_error,
        frozen=model.numbers(model.settings.frozen),
        catch=model.settings.break_on_raise,
        catch_types=model.settings.raise_types,
        step_into_libraries=model.settings.step_into_libraries,
    )


def node(given: structs.SceneNode) -> reports.Node:
    return reports.Node(
        id=given.node_id,
        name=given.name,
        type=given.type,
        script=given.script,
        children=tuple(map(node, given.children)),
        omitted=given.omitted or 0,
    )


def alert(model: Model, number: int) -> reports.Alert:
    event = model.alerts[number]
    return reports.Alert(
        thread=number,
        thread_name=model.threads[number].name,
        reason=event.reason,
        text=event.text,
        breakpoints=event.breakpoint_ids,
        finding=event.finding_id,
        watchpoint=event.watchpoint_id,
    )


def source_lines(
    model: Model, path: str, text: str, wanted: range, current: reports.Frame | None
) -> tuple[reports.SourceLine, ...]:
    marked = {each.line for each in _enabled_in(model, path)}
    here = current.line if current and current.path == path else None
    lines = split_lines(text)
    return tuple(
        reports.SourceLine(line=n, text=lines[n - 1], current=n == here, breakpoint=n in marked)
        for n in range(max(wanted.start, 1), min(wanted.stop, len(lines) + 1))
    )


def graph_nodes(
    model: Model, graph: GraphOutline, anchors: Iterable[str], current: reports.Frame | None
) -> tuple[reports.GraphNode, ...]:
    marked = {each.anchor for each in _enabled_in(model, graph.path)}
    here = current.anchor if current and current.path == graph.path else None

    def graph_node(box: diagrams.Box) -> reports.GraphNode:
        into = [(it.input, it.source, it.output) for it in graph.wires_into[box.anchor]]
        out_of = [(it.output, it.target, it.input) for it in graph.wires_out_of[box.anchor]]
        return reports.GraphNode(
            anchor=box.anchor,
            kind=box.kind,
            title=box.title,
            line=box.line,
            inputs=tuple(_pin(each, into) for each in box.inputs),
            outputs=tuple(_pin(each, out_of) for each in box.outputs),
            current=box.anchor == here,
            breakpoint=box.anchor in marked,
            reached=box.can_stop,
        )

    return tuple(graph_node(graph.boxes[each]) for each in anchors)


def _pin(pin: diagrams.Pin, wires: Iterable[tuple[str, str, str]]) -> reports.Pin:
    """Each wire is the name of its pin here, and the node and pin at its far end."""
    ends = (reports.WireEnd(anchor=node, pin=far) for near, node, far in wires if near == pin.name)
    return reports.Pin(name=pin.name, flow=pin.flow, value=pin.value, wires=tuple(ends))


def _enabled_in(model: Model, path: str) -> Iterator[structs.Breakpoint]:
    return (it for it in model.breakpoints.values() if it.path == path and it.state == "enabled")


def instance(given: diagrams.Instance) -> reports.Instance:
    return reports.Instance(
        id=given.node_id,
        path=given.node_path,
        variables=variables(given.variables),
        last=_frame(given.last),
    )


def console_message(message: console.ConsoleMessage) -> reports.Message:
    return reports.Message(
        id=message.message_id,
        text=message.text,
        channel=message.channel,
        verbosity=message.verbosity,
        color=message.color,
        count=message.count,
        frame=message.frame,
        thread=message.thread or None,
    )


def _event_value(logged: measuring.LoggedEvent) -> reports.EventValue:
    return reports.EventValue(
        id=logged.event_id,
        name=logged.name,
        value=logged.value,
        unit=logged.unit,
        time=logged.time,
        frame=logged.frame,
        thread=logged.thread or None,
    )


def messages(model: Model, event: Event | Frame) -> Iterator[reports.Report]:
    """What an event has to say at once. Stops, alerts and the exit are told by the shell."""
    match event:
        case events.Output():
            if event.dropped:
                yield reports.Dropped(count=event.dropped)
            for entry in event.entries:
                yield reports.Output(
                    thread=model.number(entry.tid),
                    kind=entry.kind,
                    text=entry.text,
                    stack=frames(entry.stack) if entry.stack else (),
                )
        case measuring.DebugEventBatch():
            if event.dropped:
                yield reports.Dropped(count=event.dropped)
            yield from map(_event_value, event.entries)
        case console.ConsoleMessages() if event.dropped:
            yield reports.Dropped(count=event.dropped)
        case events.Dropped():
            yield reports.Dropped(count=event.count)
        case events.Notice():
            yield reports.Notice(text=event.text)
        case findings.Found():
            yield reports.Found(finding=finding(model, event.finding))
        case Frame():
            yield reports.Capture(name=event.name, data=event.fields.get("data", []))
