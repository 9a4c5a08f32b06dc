"""Stacks and variables. Nothing here runs script."""

from __future__ import annotations

from contextlib import AbstractContextManager

from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Scope
from scriptdbg.core.reading import Stack, read_stack
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg_protocol import replies, requests, structs
from scriptdbg_protocol.message import Reply

MAX_PAGE = 1000


def _stack_of(exchange: Exchange, tid: bytes | None) -> AbstractContextManager[Stack]:
    return read_stack(exchange.debugger, None if tid is None else convert.thread_number(tid))


def _tid(asked: bytes | None, stack: Stack) -> bytes:
    return asked or convert.tid(stack.thread.number)


def _page_size(request: requests.GetStackFrameVars | requests.GetChildren) -> int:
    if request.start < 0 or request.count < 0:
        raise BadRequest("start and count cannot be negative")
    return min(request.count, MAX_PAGE)


@handles(Served.BY_FOCUS, requests.GetStackDump)
def _get_stack_dump(request: requests.GetStackDump, exchange: Exchange) -> replies.StackDump:
    spellings = exchange.session.spellings
    with _stack_of(exchange, request.tid) as stack:
        frames = (
            convert.stack_frame(frame.location(), spellings, frame.awaiting)
            for frame in stack.frames
        )
        return replies.StackDump(tid=_tid(request.tid, stack), frames=tuple(frames))


@handles(Served.BY_FOCUS, requests.GetStackFrameVars)
def _get_variables(request: requests.GetStackFrameVars, exchange: Exchange) -> list[Reply]:
    handles_now = exchange.debugger.handles
    scopes = list(Scope) if request.scope is None else [Scope(request.scope)]
    with _stack_of(exchange, request.tid) as stack:
        tid, language = _tid(request.tid, stack), stack.frame(request.frame).context.language
        variables = stack.variables(request.frame, scopes)
        node_id = exchange.debugger.node_of(stack.frame(request.frame))
        page = [
            replies.StackFrameVar(
                tid=tid,
                name=each.name,
                access=each.name if each.access is None else each.access or None,
                scope=scope.value,
                **convert.value_fields(language, each.value, handles_now),
            )
            for scope, each in variables[request.start :][: _page_size(request)]
        ]
    head = replies.StackFrameVars(
        tid=tid, count=len(page), total=len(variables), live=stack.is_live, node_id=node_id
    )
    return [head, *page]


@handles(Served.BY_FOCUS, requests.GetChildren)
def _get_children(request: requests.GetChildren, exchange: Exchange) -> replies.Children:
    handles_now = exchange.debugger.handles
    language, parent = handles_now.get(request.ref)
    children = (
        structs.Variable(
            name=each.name,
            access=each.access or None,
            **convert.value_fields(language, each.value, handles_now),
        )
        for each in language.children(parent, request.start, _page_size(request))
    )
    return replies.Children(children=tuple(children), total=language.preview(parent).size)
