"""Starting, stepping and pausing."""

from __future__ import annotations

import functools
import math
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

import trio

from scriptdbg_editor.errors import ConnectionLost
from scriptdbg_editor.model import Thread
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments, places
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.stalls import explain_stall, show_journeys
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol import events, requests

GROUP = Group("Running")

_LEAVE_SECONDS = 1.0

Resuming = Callable[..., requests.Resume]
_GoesOn = Callable[[events.DebugEnterThread], Awaitable[bool]]
"""Says whether a command resumes again from a stop that it has come to."""


@GROUP.command("run", "[&]", aliases=("r",))
async def run(shell: Shell, text: str) -> reports.Report:
    """Start the program.

    Like each command that resumes, it waits for the next stop or the end, unless it ends in `&`.
    """
    background = _only_ampersand(text)
    _require_not_started(shell)
    if not background:
        _warn_of_frozen_world(shell)
    return await drive(shell, shell.session.start, background=background)


@GROUP.command("start")
async def start(shell: Shell, text: str) -> reports.Report:
    """Start, and stop at the first statement."""
    _require_not_started(shell)
    return await drive(shell, functools.partial(shell.session.start, stop_on_entry=True))


@GROUP.command("restart", offline=True)
async def restart(shell: Shell, text: str) -> reports.Report:
    """Kill the program, and launch it again.

    It reads its files anew, and waits for `run` or `start`. Settings, breakpoints, watchpoints on a
    class and traced files are set again, and numbered afresh; one on a graph's node goes by its id.
    Those that name a thread, a node of the scene or one object are not. The profiler, the console's
    filter, and the events that are logged, watched or tied stay as they were. It refuses a program
    that was attached to.
    """
    if not shell.launched:
        raise CommandError("only a program that `debug` launched can be restarted")
    shell.leaving = "restart"
    return reports.Done(message=f"Restarting {shell.model.name}.")


@GROUP.command("continue", "[COUNT] [&]", aliases=("c",), repeats="continue {}")
async def continue_(shell: Shell, text: str) -> reports.Report:
    """Resume, or go to the oldest alert.

    It starts a program that has not begun, and waits for one that is running. With a count it
    passes the breakpoint or watchpoint that it is at COUNT - 1 more times.
    """
    count, background = count_and_ampersand(text)
    if not background:
        _warn_of_frozen_world(shell)
    if shell.model.stop is None:
        begin = trio.lowlevel.checkpoint if shell.model.started else shell.session.start
        return await drive(shell, begin, background=background)
    return await resume(shell, requests.Continue, background, passing_this_breakpoint(shell, count))


@GROUP.command("next", "[COUNT] [&]", aliases=("n",), repeats="next {}")
async def next_(shell: Shell, text: str) -> reports.Report:
    """Run to the next statement, over calls.

    Steps move the focused thread, whichever one is viewed. The others run meanwhile, as `mode`
    says. Any other kind of stop ends a count early.
    """
    return await take_steps(shell, requests.Next, text)


@GROUP.command("step", "[COUNT] [&]", aliases=("s",), repeats="step {}")
async def step(shell: Shell, text: str) -> reports.Report:
    """Run to the next statement, into calls."""
    return await take_steps(shell, requests.Step, text)


@GROUP.command("finish", "[&]", aliases=("fin", "out"), repeats="finish {}")
async def finish(shell: Shell, text: str) -> reports.Report:
    """Run until the selected frame returns."""
    return await leave_frame(shell, requests.Out, text)


@GROUP.command("until", "PLACE [&]", aliases=("u", "advance"), completes=("file",))
async def until(shell: Shell, text: str) -> reports.Report:
    """Run the focused thread to a line or a node.

    PLACE is `[FILE:]LINE` or `[FILE]#ID`. Breakpoints on the way still stop it.
    """
    text, background = split_ampersand(text)
    shell.require_stop()
    place = await places.place(shell, text.replace('"', ""))
    if place is None:
        raise UsageError("give a line or a node")
    return await resume(shell, functools.partial(requests.RunTo, **place._asdict()), background)


@GROUP.command("libraries", "[on | off]", completes=("switch",))
async def libraries(shell: Shell, text: str) -> reports.Report:
    """Treat library code as your own.

    Steps and `catch` then stop in it, and stacks are not folded. It is off to begin with.
    Breakpoints in libraries stop either way.
    """
    if text:
        await shell.ask(requests.SetStepIntoLibraries(enabled=arguments.switch(text)))
    return describe.settings(shell.model)


@GROUP.command("interrupt", aliases=("pause",))
async def interrupt(shell: Shell, text: str) -> reports.Report:
    """Pause the program, as Ctrl-C does."""
    if not shell.model.started:
        shell.require_stop()
    return await pause(shell)


@GROUP.command("wait", "[SECONDS]", offline=True)
async def wait(shell: Shell, text: str) -> reports.Report:
    """Wait for a stop or the end.

    If the time runs out first, the program is left running. `continue &`, `wait 5` and `bt all`
    show where a program hangs.
    """
    seconds = _seconds(text)
    if not (shell.model.started or shell.session.ended):
        shell.require_stop()
    with shell.interruptible():
        with trio.move_on_after(seconds):
            await shell.session.until(lambda: shell.model.stop)
        is_running = shell.model.stop is None and not shell.session.ended
        return reports.Running() if is_running else await shell.outcome()
    return await pause(shell)


async def take_steps(shell: Shell, request: Resuming, text: str) -> reports.Report:
    count, background = count_and_ampersand(text)
    return await resume(shell, request, background, _counted(count, _is_step))


async def leave_frame(shell: Shell, step_out: Resuming, text: str) -> reports.Report:
    background = _only_ampersand(text)
    thread, frame = shell.require_stop(), shell.view.frame
    if not (thread is shell.model.focus or shell.view.steps) or frame == 0:
        return await resume(shell, step_out, background)
    if background:
        raise UsageError("`&` goes only with the innermost frame")
    selected, *outer = (await shell.inspector.stack(thread))[frame:]

    def depth(stack: Iterable[reports.Frame]) -> int:
        # Awaiting frames come and go with the frame on top, so they are no measure of the others.
        return sum(selected.awaiting or not each.awaiting for each in stack)

    async def still_inside(stop: events.DebugEnterThread) -> bool:
        focus = shell.model.focus
        if focus is None or not _is_step(stop):
            return False
        return depth(await shell.inspector.stack(focus)) > depth(outer)

    return await resume(shell, step_out, background, still_inside)


def passing_this_breakpoint(shell: Shell, count: int) -> _GoesOn:
    """Or this watchpoint."""

    def causes(stop: events.DebugEnterThread | None) -> set[int | None]:
        return {*stop.breakpoint_ids, stop.watchpoint_id} - {None} if stop else set()

    here = causes(shell.model.stop)
    return _counted(count, lambda stop: not here.isdisjoint(causes(stop)))


async def resume(
    shell: Shell,
    request: Resuming,
    background: bool,
    goes_on: _GoesOn | None = None,
) -> reports.Report:
    if shell.has_untold_stop or shell.session.ended:
        return await shell.outcome()
    viewed = shell.require_stop()
    is_step = request is not requests.Continue
    stepper = viewed if shell.view.steps else shell.model.focus

    async def leave_stops() -> None:
        if is_step and shell.view.steps and not await _take_over(shell, viewed, request):
            return
        while stop := shell.model.stop:
            await _leave(shell, stop, request(stop=stop.stop))
            if background or goes_on is None:
                return
            await shell.session.until(lambda: shell.model.stop)
            if not (shell.model.stop and await goes_on(shell.model.stop)):
                return

    return await drive(
        shell, leave_stops, background=background, stepper=stepper if is_step else None
    )


async def hand_over(shell: Shell, thread: Thread) -> None:
    """Ask for the focus to go to a thread, and wait until this stop is over."""
    before = shell.model.stop
    await shell.ask((requests.Thread if before else requests.Break)(tid=thread.tid))
    await shell.session.until(lambda: shell.model.stop is not before)


async def _take_over(shell: Shell, thread: Thread, step: Resuming) -> bool:
    """Give the focus to a thread that was native. Says whether it still has the step to take."""
    was_native = await shell.inspector.native_row(thread) is not None
    await hand_over(shell, thread)
    await shell.session.until(lambda: shell.model.stop)
    stop = shell.model.stop
    if stop is None or stop.reason != "focus" or shell.model.focus is not thread:
        return False
    if was_native and step in (requests.Next, requests.Step):
        # To take the focus it has run to a statement, which is a step unless that is a library's.
        return not any(map(shell.inspector.is_own, (await shell.inspector.stack(thread))[:1]))
    return True


async def _leave(shell: Shell, stop: events.DebugEnterThread, request: requests.Resume) -> None:
    def is_over() -> bool:
        return shell.model.stop is not stop

    try:
        await shell.ask(request)
        await shell.session.until(is_over)
    except trio.Cancelled:
        # The request has gone out, so Ctrl-C must not take this stop for its own pause.
        with trio.move_on_after(_LEAVE_SECONDS, shield=True):
            await shell.session.until(is_over)
        raise


async def drive(
    shell: Shell,
    go: Callable[[], Awaitable[None]],
    *,
    background: bool = False,
    stepper: Thread | None = None,
) -> reports.Report:
    """Set the program going and wait for what comes of that. Ctrl-C pauses it."""
    with shell.interruptible():
        async with in_background(
            lambda: explain_stall(shell, stepper.number if stepper else None),
            lambda: show_journeys(shell),
        ):
            with suppress(ConnectionLost):  # The end may overtake the reply.
                await go()
            if background and not shell.session.ended:
                return reports.Running()
            return await shell.outcome()
    return await pause(shell)


async def pause(shell: Shell) -> reports.Report:
    with suppress(ConnectionLost):
        await shell.ask(requests.Break())
    return await shell.outcome()


def _counted(count: int, counts: Callable[[events.DebugEnterThread], bool]) -> _GoesOn:
    async def goes_on(stop: events.DebugEnterThread) -> bool:
        nonlocal count
        count -= 1
        return count > 0 and counts(stop)

    return goes_on


def _is_step(stop: events.DebugEnterThread) -> bool:
    return stop.reason == "step"


def _warn_of_frozen_world(shell: Shell) -> None:
    if shell.world.frozen:
        text = "the world is frozen, so a stop may never come; Ctrl-C pauses, for `world thaw`"
        shell.output.show([reports.Notice(text=text)])


def _require_not_started(shell: Shell) -> None:
    if shell.model.started:
        raise CommandError("the program has already begun; `continue` resumes it")


def split_ampersand(text: str) -> tuple[str, bool]:
    return text.removesuffix("&").rstrip(), text.endswith("&")


def _only_ampersand(text: str) -> bool:
    if text not in ("", "&"):
        raise UsageError(f"{text!r} is not expected here")
    return bool(text)


def count_and_ampersand(text: str) -> tuple[int, bool]:
    text, background = split_ampersand(text)
    count = arguments.number(text, "the count", default=1)
    if background and count > 1:
        raise UsageError("a count cannot go with `&`")
    return count, background


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if (seconds := float(text) if text else math.inf) >= 0:
            return seconds
    raise UsageError(f"{text!r} is not a number of seconds")
