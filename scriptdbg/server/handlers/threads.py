"""Questions about all the threads at once. They need no stop, and wait for no thread."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import StackCopy
from scriptdbg.core.reading import copy_stacks
from scriptdbg.server import convert
from scriptdbg.server.exchange import Exchange
from scriptdbg.server.handlers.table import Served, handles
from scriptdbg_protocol import replies, requests

MAX_FRAMES = 20_000
"""In all the groups of one reply, which keeps that within a frame of the wire."""


def _catch_up(debugger: Debugger) -> None:
    """A host looks for new threads only now and then, and as a stop begins."""
    if debugger.host is not None and debugger.machine.focus is None:
        debugger.host.find_threads()
        debugger.settle()


@handles(Served.AT_ONCE, requests.GetThreads)
def _get_threads(request: requests.GetThreads, exchange: Exchange) -> replies.Threads:
    if request.count is not None and request.count < 1:
        raise BadRequest("count must be at least 1")
    debugger, spellings = exchange.debugger, exchange.session.spellings
    if not request.after:
        _catch_up(debugger)
    rest = [thread for number, thread in debugger.threads.items() if number > request.after]
    page = rest[: request.count]
    with debugger.surveying():
        rows = tuple(convert.thread_row(debugger, each, spellings) for each in page)
    next_after = page[-1].number if len(page) < len(rest) else None
    return replies.Threads(threads=rows, next_after=next_after)


@handles(Served.AT_ONCE, requests.GetStacks)
def _get_stacks(request: requests.GetStacks, exchange: Exchange) -> replies.Stacks:
    if request.depth < 1:
        raise BadRequest("depth must be at least 1")
    debugger, spellings = exchange.debugger, exchange.session.spellings
    if request.tids is None:
        _catch_up(debugger)
        tids = {number: convert.tid(number) for number in debugger.threads}
    else:
        tids = {convert.thread_number(tid): tid for tid in request.tids}
    groups: dict[StackCopy, list[bytes]] = {}
    for number, stack in copy_stacks(debugger, tids).items():
        groups.setdefault(stack, []).append(tids[number])
    depth = request.depth
    while depth > 1 and sum(min(stack.size(), depth) for stack in groups) > MAX_FRAMES:
        depth = min(depth, MAX_FRAMES) // 2
    return replies.Stacks(
        groups=tuple(convert.stack_group(groups[it], it, depth, spellings) for it in groups)
    )
