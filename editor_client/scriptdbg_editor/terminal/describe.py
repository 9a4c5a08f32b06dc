"""The protocol's structures as reports: threads go by number, and TIDs and refs stay behind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from scriptdbg_editor.model import Model
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.text import split_lines
from scriptdbg_protocol import events, structs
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
        )
        for index, frame in enumerate(stack)
    )


def thread(model: Model, row: structs.ThreadRow) -> reports.Thread:
    return reports.Thread(
        number=row.number,
        name=row.name,
        state=row.state,
        frozen=row.frozen,
        where=frames([row.where])[0] if row.where else None,
        waiting_on=row.waiting_on,
        waiting_for=model.numbers(row.waiting_for),
        reason=row.reason,
        has_focus=model.focus is not None and model.focus.number == row.number,
    )


def variable(name: str, value: structs.Value) -> reports.Variable:
    return reports.Variable(name=name, type=value.type, value=value.value, size=value.size)


def variables(given: Iterable[structs.Variable]) -> tuple[reports.Variable, ...]:
    return tuple(variable(each.name, each) for each in given)


def breakpoints(model: Model, given: Iterable[structs.Breakpoint]) -> reports.Breakpoints:
    return reports.Breakpoints(breakpoints=tuple(_breakpoint(model, each) for each in given))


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
    )


def source_lines(
    model: Model, path: str, text: str, wanted: range, current: reports.Frame | None
) -> tuple[reports.SourceLine, ...]:
    marked = {
        breakpoint.line
        for breakpoint in model.breakpoints.values()
        if breakpoint.path == path and breakpoint.state == "enabled"
    }
    here = current.line if current and current.path == path else None
    lines = split_lines(text)
    return tuple(
        reports.SourceLine(line=n, text=lines[n - 1], current=n == here, breakpoint=n in marked)
        for n in range(max(wanted.start, 1), min(wanted.stop, len(lines) + 1))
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
        case events.Dropped():
            yield reports.Dropped(count=event.count)
        case events.Notice():
            yield reports.Notice(text=event.text)
        case Frame():
            yield reports.Capture(name=event.name, data=event.fields.get("data", []))
