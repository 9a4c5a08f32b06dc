"""Help, and leaving."""

from __future__ import annotations

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group

GROUP = Group("Session")


@GROUP.command("help", "[COMMAND]", aliases=("h", "?"), completes=("command",), offline=True)
async def help_(shell: Shell, text: str) -> reports.Report:
    """List the commands, or explain one."""
    commands = [shell.table.resolve(text)[0]] if text else shell.table.commands
    return reports.Help(topics=tuple(command.topic for command in commands))


@GROUP.command("detach")
async def detach(shell: Shell, text: str) -> reports.Report:
    """Leave, and let the program run on.

    With its last client go its breakpoints, and every thread resumes. A program that has not
    begun is started. `debug` then shows the program's output until it ends.
    """
    if not shell.model.started:
        await shell.session.start()
    shell.leaving = "detach"
    return reports.Done(message=f"Detached from {shell.model.name}.")


@GROUP.command("kill")
async def kill(shell: Shell, text: str) -> reports.Report:
    """Kill the program, and leave.

    It refuses a program that was attached to.
    """
    if not shell.launched:
        which = "may be on another machine" if shell.is_remote else f"is pid {shell.model.pid}"
        raise CommandError(f"only a program that `debug` launched is killed; this one {which}")
    shell.leaving = "quit"
    return reports.Done(message=f"Killed {shell.model.name}.")


@GROUP.command("quit", aliases=("q", "exit"), offline=True)
async def quit_(shell: Shell, text: str) -> reports.Report:
    """Leave, as Ctrl-D does.

    A program that `debug` launched is killed. One that was attached to runs on.
    """
    shell.leaving = "quit"
    return reports.Done(message="")
