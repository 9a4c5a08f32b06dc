"""Core objects to messages, and back. Those that take the debugger need its lock held."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from scriptdbg.captures.registry import UnknownCapture
from scriptdbg.core import actions, errors
from scriptdbg.core.breakpoints import Breakpoint, BreakpointChanged, BreakpointRemoved
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.handles import Handles
from scriptdbg.core.language import Language, Location, StackCopy
from scriptdbg.core.output import Output
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.state import MAIN, Status
from scriptdbg.core.thread import DebugThread
from scriptdbg.core.triggers import Trigger
from scriptdbg.server.spellings import Spellings
from scriptdbg_protocol import events, replies, structs
from scriptdbg_protocol.errors import LocalProtocolError, RemoteProtocolError, UnknownMessage
from scriptdbg_protocol.frames import Channel, Frame
from scriptdbg_protocol.message import Event

_TID_BYTES = 8
_LANGUAGE_BYTES = 1
_NUMBER_BITS = 8 * (_TID_BYTES - _LANGUAGE_BYTES)
MAX_TEXT = 64 * 1024
"""Characters of a print, an error or a name that reach a client."""

# The first match wins.
_ERROR_CODES: dict[type[Exception], str] = {
    errors.NotStopped: "not_stopped",
    errors.Busy: "busy",
    errors.TimedOut: "timeout",
    errors.Cancelled: "cancelled",
    errors.ScriptFailed: "script_error",
    UnknownCapture: "unknown_message",
    UnknownMessage: "unknown_message",
    errors.BadRequest: "bad_request",
    RemoteProtocolError: "bad_request",
    LocalProtocolError: "too_large",
}


_Teller = TypeVar("_Teller", bound=Callable[[Any, Spellings], Event])
_TELLERS: dict[type[actions.Announcement], Callable[[Any, Spellings], Event]] = {}


def tells(kind: type[actions.Announcement]) -> Callable[[_Teller], _Teller]:
    """For the function that makes the event for a feature's news."""

    def enter(teller: _Teller) -> _Teller:
        _TELLERS[kind] = teller
        return teller

    return enter


def bounded(text: str) -> str:
    excess = len(text) - MAX_TEXT
    return text if excess <= 0 else f"{text[:MAX_TEXT]}… ({excess} more characters)"


def tid(number: int, language: int = 0) -> bytes:
    """`language` counts the thread's own languages. Events name a thread by its first."""
    return (language << _NUMBER_BITS | number).to_bytes(_TID_BYTES)


def thread_number(tid: bytes) -> int:
    if len(tid) != _TID_BYTES:
        raise errors.BadRequest(f"{tid[:16].hex()!r} is not one of this target's TIDs")
    return int.from_bytes(tid[_LANGUAGE_BYTES:])


def thread_or_focus(debugger: Debugger, tid: bytes | None) -> DebugThread:
    return debugger.thread(None if tid is None else thread_number(tid))


def error(cause: Exception) -> replies.Error:
    for kind, code in _ERROR_CODES.items():
        if isinstance(cause, kind):
            return replies.Error(code=code, message=bounded(str(cause)))
    return replies.Error(code="internal", message=bounded(f"a fault in the debugger: {cause!r}"))


def stack_frame(
    where: Location, spellings: Spellings, awaiting: bool = False
) -> structs.StackFrame:
    return _stack_frame(where, spellings.spell(where.path), awaiting)


@functools.lru_cache(1024)  # A crowd is at few places.
def _stack_frame(where: Location, path: str, awaiting: bool) -> structs.StackFrame:
    return structs.StackFrame(
        function=where.function,
        path=path,
        line=where.line,
        language=where.language,
        awaiting=awaiting,
        library=where.library,
        anchor=where.anchor,
    )


def value_fields(language: Language, value: object, handles: Handles | None) -> dict[str, Any]:
    """The fields of `structs.Value`."""
    preview = language.preview(value)
    ref = handles.add(language, value) if handles and preview.has_children else 0
    sizes = {"size": preview.size, "items": preview.items}
    return {"type": preview.type, "value": preview.text, "ref": ref, **sizes}


def output_frame(outputs: Iterable[Output], dropped: int, spellings: Spellings) -> Frame:
    """A stop waits behind this, so each `OutputEntry` is made as the wire has it."""
    entries: list[dict[str, Any]] = []
    for number, kind, text, frame_number, stack in outputs:
        entries.append({"tid": tid(number), "kind": kind, "text": text, "frame": frame_number})
        if stack is not None:
            entries[-1]["stack"] = [stack_frame(each, spellings).to_wire() for each in stack]
    return Frame(Channel.OTHER, events.Output.NAME, {"entries": entries, "dropped": dropped})


def stack_group(
    tids: Iterable[bytes], stack: StackCopy, depth: int, spellings: Spellings
) -> structs.StackGroup:
    running, awaiting = stack.running[:depth], stack.awaiting[: max(depth - len(stack.running), 0)]
    frames = (
        *(stack_frame(each, spellings) for each in running),
        *(stack_frame(each, spellings, awaiting=True) for each in awaiting),
    )
    return structs.StackGroup(tids=tuple(tids), frames=frames, omitted=stack.size() - len(frames))


def thread_row(debugger: Debugger, thread: DebugThread, spellings: Spellings) -> structs.ThreadRow:
    machine, number = debugger.machine, thread.number
    status = machine.status(number)
    where = None if status is Status.RUNNING else thread.whereabouts()
    wait = thread.wait_in_progress if machine.is_readable(number) else None
    if status is Status.NATIVE:
        wait = thread.segments[-1].wait_in_host()
    reason = machine.alerts.get(number)
    if reason is None and machine.focus is not None and machine.is_focused(number):
        reason = machine.focus.reason
    return structs.ThreadRow(
        tid=tid(number),
        number=number,
        name=bounded(thread.name),
        is_main=number == MAIN,
        state=status.value,
        frozen=machine.threads[number].frozen,
        waiting_on=wait.describe() if wait else None,
        waiting_for=tuple(map(tid, wait.holders())) if wait else (),
        where=stack_frame(where, spellings) if where else None,
        reason=reason.name if reason else None,
        released=number in machine.released,
    )


def trigger(options: structs.BreakpointOptions) -> Trigger:
    """Editors send an empty string for an option that is not set."""
    return Trigger(
        condition=(options.condition or "").strip() or None,
        hit_condition=(options.hit_condition or "").strip() or None,
        log=options.log or None,
        thread=thread_number(options.tid) if options.tid else None,
        enabled=options.enabled,
        temporary=options.temporary,
        node=options.node_id or None,
    )


def breakpoint_struct(breakpoint: Breakpoint, spellings: Spellings) -> structs.Breakpoint:
    place, options = breakpoint.place, breakpoint.trigger
    path, line, anchor = None, 0, None
    if breakpoint.placements:
        path, line, _, anchor = breakpoint.placements[0][1]
    elif not isinstance(place, str):
        path, at = str(place.file.path), place.position
        line, anchor = (0, at) if isinstance(at, str) else (at, None)
    state, message = breakpoint.state()
    return structs.Breakpoint(
        breakpoint_id=breakpoint.id,
        path=path and spellings.spell(path),
        line=line,
        anchor=anchor,
        function=place if isinstance(place, str) else None,
        state=state,
        message=message,
        hits=breakpoint.hits,
        condition=options.condition,
        hit_condition=options.hit_condition,
        log=options.log,
        tid=None if options.thread is None else tid(options.thread),
        enabled=options.enabled,
        temporary=options.temporary,
        node_id=options.node,
    )


def events_for(debugger: Debugger, news: actions.Announcement, spellings: Spellings) -> list[Event]:
    """A thread comes and goes under each of its TIDs."""
    match news:
        case actions.Born(number):
            thread = debugger.threads[number]
            return [_thread_info(thread, index) for index in range(len(thread.languages))]
        case actions.Ended(number):
            count = len(debugger.threads[number].languages)
            return [events.ThreadExited(tid=tid(number, index)) for index in range(count)[::-1]]
    return [_event(debugger, news, spellings)]


@functools.lru_cache(maxsize=4096)
def encoded_status(news: actions.Paused | actions.Continued) -> bytes:
    """Each step makes the same two for every thread."""
    return _status(news).to_frame().encode()


def _status(news: actions.Paused | actions.Continued) -> Event:
    if isinstance(news, actions.Paused):
        return events.ThreadPaused(tid=tid(news.thread), is_main=news.thread == MAIN)
    return events.ThreadContinued(tid=tid(news.thread))


def _event(debugger: Debugger, news: actions.Announcement, spellings: Spellings) -> Event:
    match news:
        case actions.Paused() | actions.Continued():
            return _status(news)
        case actions.Entered(number, reason, stop):
            released = tuple(map(tid, sorted(debugger.machine.released)))
            return events.DebugEnterThread(
                stop=stop, released=released, **_reason_fields(number, reason)
            )
        case actions.Left(number):
            has_successor = debugger.machine.focus is not None
            return events.DebugExitThread(tid=tid(number), has_successor=has_successor)
        case actions.Alerted(number, reason):
            has_stack = debugger.threads[number].top() is not None
            return events.ThreadAlert(has_stack_dump=has_stack, **_reason_fields(number, reason))
        case actions.Introduced(number, language):
            return _thread_info(debugger.threads[number], language)
        case actions.Notice(text):
            return events.Notice(text=text)
        case actions.SettingsChanged():
            return _settings(debugger)
        case actions.Started():
            return events.Started()
        case BreakpointChanged(breakpoint):
            return events.BreakpointChanged(breakpoint=breakpoint_struct(breakpoint, spellings))
        case BreakpointRemoved(breakpoint_id):
            return events.BreakpointRemoved(breakpoint_id=breakpoint_id)
    return _TELLERS[type(news)](news, spellings)


def _thread_info(thread: DebugThread, language: int) -> events.ThreadInfo:
    return events.ThreadInfo(
        tid=tid(thread.number, language),
        is_main=thread.number == MAIN,
        name=bounded(thread.name),
        language=thread.languages[language].name,
        thread_tag=thread.number,
    )


def _reason_fields(number: int, reason: Reason) -> dict[str, Any]:
    return {
        "tid": tid(number),
        "is_main": number == MAIN,
        "reason": reason.name,
        "text": bounded(reason.text),
        "severity": reason.severity.value,
        "can_continue": reason.severity is not Severity.FATAL,
        "breakpoint_ids": reason.breakpoint_ids,
        "finding_id": reason.finding_id,
        "watchpoint_id": reason.watchpoint_id,
    }


def _settings(debugger: Debugger) -> events.Settings:
    machine, settings = debugger.machine, debugger.settings
    return events.Settings(
        mode=machine.mode.value,
        skip_breakpoints=debugger.breakpoints.skipping,
        break_on_error=settings.break_on_error,
        break_on_raise=settings.break_on_raise.value,
        raise_types=settings.raise_types,
        step_into_libraries=settings.step_into_libraries,
        frozen=tuple(tid(number) for number, each in machine.threads.items() if each.frozen),
    )
