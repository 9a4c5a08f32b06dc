"""Why threads hang, and where they race."""

from __future__ import annotations

from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group
from scriptdbg_protocol.findings import GetLocks

GROUP = Group("Deadlocks and races", yields_prefixes=True)


@GROUP.command("findings", "[ID]", aliases=("info findings",), completes=("finding",), offline=True)
async def findings(shell: Shell, text: str) -> reports.Report:
    """List the deadlocks, races and warnings.

    With an ID it shows that one, with the stack and the locks that each thread had then.
    """
    found = shell.model.findings
    if not text:
        listed = tuple(describe.finding(shell.model, each) for each in found.values())
        return reports.Findings(findings=listed, in_full=False)
    if (wanted := arguments.number(text, "the finding's ID")) not in found:
        raise CommandError(f"there is no finding {wanted}; `findings` lists them")
    return reports.Findings(findings=(describe.finding(shell.model, found[wanted]),), in_full=True)


@GROUP.command("locks", aliases=("info locks",))
async def locks(shell: Shell, text: str) -> reports.Report:
    """Show who holds and waits for what.

    It says where each lock was taken, and how long each wait has lasted. It needs no stop.
    """
    reply = await shell.ask(GetLocks())
    lockers = (describe.locker(shell.model, each) for each in reply.threads)
    return reports.Locks(
        threads=tuple(sorted(lockers, key=lambda each: each.thread or 0)), note=reply.note
    )
