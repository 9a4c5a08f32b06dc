"""Stacks, frames and source."""

from __future__ import annotations

import re
from collections.abc import Collection

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments, listing
from scriptdbg_editor.terminal.commands.running import pause
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol import requests, structs

GROUP = Group("Stack and source")

_FRAMES_SHOWN = 50


@GROUP.command("bt", "[full] [raw] [COUNT]", aliases=("backtrace", "where", "w", "info stack"))
async def backtrace(shell: Shell, text: str) -> reports.Report:
    """Show the stack.

    It shows the innermost 50 frames, or COUNT, and with `full` their locals. Each run of library
    frames is folded into one row, unless with `raw`. A running program is paused first, and stays
    paused.
    """
    return await _stacks(shell, text)


@GROUP.command("bt all", "[full] [raw] [COUNT]", aliases=("backtrace all", "thread apply all bt"))
async def backtrace_all(shell: Shell, text: str) -> reports.Report:
    """Show the stack of every thread.

    Like `bt`, it pauses a running program.
    """
    return await _stacks(shell, text, everyone=True)


@GROUP.command("thread apply", "THREAD... bt [full] [raw] [COUNT]", completes=("thread",))
async def backtrace_some(shell: Shell, text: str) -> reports.Report:
    """Show the stacks of some threads."""
    match = re.fullmatch(r"(.+?)\s+(?:bt|backtrace|where)\b\s*(.*)", text)
    if match is None:
        raise UsageError("give threads and `bt`; for other commands, `view` the thread")
    chosen = {arguments.thread(shell, word).number for word in match[1].split()}
    return await _stacks(shell, match[2], chosen=chosen)


@GROUP.command("frame", "[FRAME]", aliases=("f", "info frame"))
async def frame(shell: Shell, text: str) -> reports.Report:
    """Select a frame, or show the selected one."""
    index = arguments.number(text, "the frame", least=0, default=shell.view.frame)
    return await select_frame(shell, index)


@GROUP.command("up", "[COUNT]", repeats="up {}")
async def up(shell: Shell, text: str) -> reports.Report:
    """Select the caller.

    Like `down`, it passes over library frames while one of the program's own lies beyond.
    """
    return await _move(shell, text, outwards=True)


@GROUP.command("down", "[COUNT]", repeats="down {}")
async def down(shell: Shell, text: str) -> reports.Report:
    """Select the callee."""
    return await _move(shell, text, outwards=False)


@GROUP.command("list", "[PLACE[,LAST]]", aliases=("l", "li"), repeats="list", completes=("file",))
async def list_(shell: Shell, text: str) -> reports.Report:
    """Show source.

    PLACE is as for `break`, or a `FILE`; `.` is the selected frame, and `-` is what comes before
    the last listing. With no place, it goes on from there. A graph is shown as its nodes, along
    the flow.
    """
    return await listing.list_from(shell, text.replace('"', ""))


@GROUP.command("longlist", aliases=("ll",))
async def longlist(shell: Shell, text: str) -> reports.Report:
    """Show all of the selected frame's function or event."""
    thread = shell.require_stop()
    if (current := await shell.selected_frame()) is None:
        raise CommandError(f"thread {thread.number} is outside any script")
    return await listing.list_function(shell, current)


async def select_frame(shell: Shell, index: int | None) -> reports.Report:
    thread = shell.require_stop()
    sight = await shell.look_at(shell.view, index)
    return reports.Selection(
        thread=thread.number,
        thread_name=thread.name,
        focused=thread is shell.model.focus,
        frame=sight.frame,
        source=sight.source,
        inside=sight.inside,
        waiting_on=sight.waiting_on,
        nodes=sight.nodes,
    )


async def _move(shell: Shell, text: str, *, outwards: bool) -> reports.Report:
    count = arguments.number(text, "the count", default=1)
    stack, here = await shell.inspector.stack(shell.require_stop()), shell.view.frame
    ahead = stack[here + 1 :] if outwards else stack[:here][::-1]
    if not ahead:
        raise CommandError(f"this is the {'outermost' if outwards else 'innermost'} frame")
    stops = list(filter(shell.inspector.is_own, ahead)) or ahead
    return await select_frame(shell, stops[min(count, len(stops)) - 1].index)


async def _stacks(
    shell: Shell, text: str, *, everyone: bool = False, chosen: Collection[int] = ()
) -> reports.Report:
    """The stacks of all threads, or the chosen ones, or else the one that is viewed."""
    words = text.split()
    count = " ".join(word for word in words if word not in ("full", "raw"))
    limit = arguments.number(count, "the count", default=_FRAMES_SHOWN)
    await _pause_if_running(shell)
    selected = shell.require_stop().number
    if everyone or chosen:
        rows = await shell.session.settled_threads()
    else:
        rows, chosen = (await shell.ask(requests.GetThreads())).threads, [selected]
    shown = (row for row in rows if everyone or row.number in chosen)
    stacks = tuple([await _stack(shell, row, limit, full="full" in words) for row in shown])
    return reports.Stacks(
        selected=selected,
        selected_frame=shell.view.frame,
        stacks=stacks,
        folded=not ("raw" in words or shell.model.settings.step_into_libraries),
    )


async def _pause_if_running(shell: Shell) -> None:
    if shell.model.started and shell.model.stop is None and not shell.session.ended:
        shell.output.show([reports.Notice(text="pausing the program; `continue` resumes it")])
        shell.output.show([await pause(shell)])


async def _stack(shell: Shell, row: structs.ThreadRow, limit: int, *, full: bool) -> reports.Stack:
    try:
        frames = (await shell.ask(requests.GetStackDump(tid=row.tid))).frames
    except RequestError:
        if shell.model.thread(row.tid):
            raise
        frames = ()  # It was still running, and has ended since.
    detailed = range(min(len(frames), limit) if full else 0)
    return reports.Stack(
        thread=await shell.inspector.describe_thread(row),
        frames=describe.frames(frames[:limit]),
        omitted=max(0, len(frames) - limit),
        locals=tuple([await _locals(shell, row.tid, index) for index in detailed]),
    )


async def _locals(shell: Shell, tid: bytes, index: int) -> tuple[reports.Variable, ...]:
    request = requests.GetStackFrameVars(tid=tid, frame=index, scope="local")
    try:
        _, variables = await shell.session.client.variables(request)
    except RequestError:  # A native thread may have left the frame since.
        return ()
    return describe.variables(variables)
