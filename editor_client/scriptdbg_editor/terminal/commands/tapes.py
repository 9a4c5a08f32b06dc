"""Going back in a seeded run or a tape, and saving any run of GDScript as one."""

from __future__ import annotations

from functools import partial

from scriptdbg_editor.features.tapes import fetch_summary, frame_meant, save_tape
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import arguments, running
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import Group, UsageError
from scriptdbg_protocol import tape_names, tapes

GROUP = Group("Tapes and going back", yields_prefixes=True, yields_to_variables=True)


@GROUP.command(
    "reverse-next", "[COUNT] [&]", aliases=("rn", "step-back"), repeats="reverse-next {}"
)
async def reverse_next(shell: Shell, text: str) -> reports.Report:
    """Go back a statement, over calls.

    It follows the focused thread, and the others go back to where they were then. Breakpoints on
    the way do not count. Going back needs a tape, `--seed` or `--record`.
    """
    await _require_a_past(shell)
    return await running.take_steps(shell, partial(tapes.StepBack, kind="over"), text)


@GROUP.command("reverse-step", "[COUNT] [&]", aliases=("rs",), repeats="reverse-step {}")
async def reverse_step(shell: Shell, text: str) -> reports.Report:
    """Go back a statement, into calls."""
    await _require_a_past(shell)
    return await running.take_steps(shell, partial(tapes.StepBack, kind="into"), text)


@GROUP.command("reverse-finish", "[&]", aliases=("rf",), repeats="reverse-finish {}")
async def reverse_finish(shell: Shell, text: str) -> reports.Report:
    """Go back to the selected frame's call."""
    await _require_a_past(shell)
    return await running.leave_frame(shell, partial(tapes.StepBack, kind="out"), text)


@GROUP.command("reverse-continue", "[COUNT] [&]", aliases=("rc",), repeats="reverse-continue {}")
async def reverse_continue(shell: Shell, text: str) -> reports.Report:
    """Go back to the last stop, or the start.

    That is the last breakpoint, watchpoint or error of any thread. With a count it passes the
    breakpoint or watchpoint that it is at COUNT - 1 more times.
    """
    count, background = running.count_and_ampersand(text)
    await _require_a_past(shell)
    goes_on = running.passing_this_breakpoint(shell, count)
    return await running.resume(shell, tapes.ReverseContinue, background, goes_on)


@GROUP.command(
    "last-write",
    "[EXPRESSION] [&]",
    aliases=("lw",),
    repeats="last-write",
    completes=("variable",),
)
async def last_write(shell: Shell, text: str) -> reports.Report:
    """Go back to a value's last write.

    It is a variable, a member or an element, as the selected frame sees it. The stop is in the
    thread that wrote it, just before the write. If there was none, nothing moves. With no
    expression it goes on to the write before that one.
    """
    expression, background = running.split_ampersand(text)
    await _require_a_past(shell)
    tid, frame = shell.require_stop().tid, shell.view.frame
    request = partial(tapes.GoToWrite, expression=expression, tid=tid, frame=frame)
    return await running.resume(shell, request, background)


@GROUP.command("seek", "FRAME [&]", repeats="seek {}", completes=("moment",))
async def seek(shell: Shell, text: str) -> reports.Report:
    """Go to a frame, earlier or later.

    FRAME counts the frames that have ended, so 0 is just after `_ready`. It may also be `+N`, `-N`
    or `end`. Nothing on the way stops it but Ctrl-C. It needs no stop, and starts a program that
    has not begun.
    """
    text, background = running.split_ampersand(text)
    if not text:
        raise UsageError("the frame is missing")
    if shell.has_untold_stop or shell.session.ended:
        return await shell.outcome()
    request = tapes.Seek(frame=await frame_meant(shell.session, text))

    async def set_off() -> None:
        await shell.ask(request)
        await shell.session.sync()

    return await running.drive(shell, set_off, background=background)


@GROUP.command("tape", aliases=("info tape",))
async def tape(shell: Shell, text: str) -> reports.Report:
    """Show the seed, the frame and the input."""
    state, uses = await fetch_summary(shell.session)
    return reports.Tape(
        kind=state.kind,
        seed=state.seed,
        frame=state.frame,
        frames=state.frames,
        indexed=state.indexed,
        travelling=state.travelling,
        inexact=state.inexact,
        warnings=state.warnings,
        input=tuple(
            reports.Action(name=use.action, presses=use.presses, frames=use.frames) for use in uses
        ),
    )


@GROUP.command("tape save", "FILE", completes=(tape_names.SUFFIX,))
async def save(shell: Shell, text: str) -> reports.Report:
    """Save the run so far as a tape.

    A run that is not seeded gives what its flight recorder holds, and says why a replay may
    differ. It needs no stop. A tape of that name is replaced.
    """
    name = text.replace('"', "")
    arguments.check_file_name(name, tape_names.SUFFIX)
    path, saved = await save_tape(shell.session, name)
    return reports.SavedTape(path=path, frames=saved.frames, inexact=saved.inexact)


async def _require_a_past(shell: Shell) -> None:
    """Have a target that cannot go back say why, rather than send the user to stop it first."""
    if shell.model.tape is None and shell.model.stop is None:
        await shell.ask(tapes.StepBack())
