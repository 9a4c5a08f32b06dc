"""Listing threads, choosing one, and saying what the others do."""

from __future__ import annotations

import typing

from scriptdbg_editor.model import PYTHON, Thread
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.commands.running import hand_over
from scriptdbg_editor.terminal.commands.stack import select_frame
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import Group, UsageError
from scriptdbg_protocol import requests

GROUP = Group("Threads")

MODES: tuple[typing.Any, ...] = typing.get_args(typing.get_type_hints(requests.SetMode)["mode"])


@GROUP.command("threads", aliases=("info threads",))
async def threads(shell: Shell, text: str) -> reports.Report:
    """List the threads and what they wait for.

    `*` marks the focus, and `>` another thread that is viewed. At a stop it first waits, for up to
    2 seconds, until no thread is still running.
    """
    listed = await shell.inspector.describe_threads()
    viewed = shell.view.thread
    return reports.Threads(selected=viewed.number if viewed else None, threads=listed)


@GROUP.command("thread", "[THREAD]", aliases=("t",), completes=("thread",))
async def thread(shell: Shell, text: str) -> reports.Report:
    """Give a thread the focus, to step it.

    A running program is paused on that thread. With no number, it shows the current stop again.
    A blocked or native Python thread could take the focus only if the others ran, so it is
    viewed, and takes the focus when you step it.
    """
    if not text or not shell.model.started:
        shell.require_stop()
    wanted = arguments.thread(shell, text) if text else shell.model.focus
    if wanted is not None and wanted is not shell.model.focus:
        if shell.model.stop is not None and await _is_native_python(shell, wanted):
            shell.view.thread, shell.view.steps = wanted, True
            return await select_frame(shell, None)
        await hand_over(shell, wanted)
    return await shell.outcome()


@GROUP.command("view", "[THREAD]", completes=("thread",))
async def view(shell: Shell, text: str) -> reports.Report:
    """Look at a thread; the focus stays.

    Until the next stop, `bt`, `frame`, `locals`, `print` and the like are about that thread. With
    no number, it goes back to the focused one.
    """
    shell.require_stop()
    await shell.session.settled_threads()
    shell.view.thread = arguments.thread(shell, text) if text else shell.model.focus
    shell.view.steps = False
    return await select_frame(shell, None)


@GROUP.command("freeze", "[THREAD]", completes=("thread",))
async def freeze(shell: Shell, text: str) -> reports.Report:
    """Keep a thread parked while others run.

    With no number, it is the thread that is viewed.
    """
    chosen = arguments.thread(shell, text) if text else shell.require_stop()
    await shell.ask(requests.Freeze(tid=chosen.tid))
    return describe.settings(shell.model)


@GROUP.command("thaw", "[THREAD | all]", completes=("thread",))
async def thaw(shell: Shell, text: str) -> reports.Report:
    """Undo `freeze`."""
    if text == "all":
        tids = shell.model.settings.frozen
    else:
        tids = ((arguments.thread(shell, text) if text else shell.require_stop()).tid,)
    for tid in tids:
        await shell.ask(requests.Thaw(tid=tid))
    return describe.settings(shell.model)


@GROUP.command("mode", "[MODE]", completes=("mode",))
async def mode(shell: Shell, text: str) -> reports.Report:
    """Choose what the other threads do.

    In `barrier`, the default, they park at each stop and run during a step. In `run` they park
    only for a reason of their own. In `lockstep` each takes one step with the focused thread. In
    `hold` they stay parked during a step.
    """
    if text:
        matches = [each for each in MODES if each.startswith(text)]
        if len(matches) != 1:
            raise UsageError(f"the modes are {', '.join(MODES)}")
        await shell.ask(requests.SetMode(mode=matches[0]))
    return describe.settings(shell.model)


async def _is_native_python(shell: Shell, wanted: Thread) -> bool:
    # Until a running thread has checked in, handing it the focus would let the others run.
    for row in await shell.session.settled_threads():
        if row.number == wanted.number:
            return row.state == "native" and row.where is not None and row.where.language == PYTHON
    return False
