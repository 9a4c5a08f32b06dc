"""`attach --listen` and `attach --mailbox`: debugging a target that comes to us."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from scriptdbg_editor.connection.connecting import connect, label_of
from scriptdbg_editor.errors import ConnectError, Unauthorized
from scriptdbg_editor.remote.waiting import Expectation, Reception
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_editor.terminal.output import Output
from scriptdbg_editor.terminal.script import LineReader, next_command, run_script
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError
from scriptdbg_protocol.targets import TargetRecord

RETURN_SECONDS = 10.0
"""How long a script waits after a break, with no `--timeout`. A target calls once a second."""

_NO_CONNECTION = 1

Converse = Callable[[Shell, Shell | None], Awaitable[None]]
"""Takes the user's commands, in a shell that goes on from another if one is given."""


async def debug_arrivals(
    expected: Expectation, output: Output, converse: Converse, scripts: list[LineReader] | None
) -> int:
    """A prompt waits for the program each time that goes, until the user leaves. `scripts` were
    written for one run, so they wait only when its connection breaks, and not for long."""
    host = _Host(expected, output, converse, scripts)
    async with host.reception.opened(host.tell):
        output.show(
            reports.Waiting(**vars(each), text="\n".join(each.lines))
            for each in host.reception.invitations
        )
        async with in_background(host.tell_of_others):
            return await host.debug()


class _Host:
    def __init__(
        self,
        expected: Expectation,
        output: Output,
        converse: Converse,
        scripts: list[LineReader] | None,
    ) -> None:
        self.reception = Reception(expected, follows_restarts=scripts is None)
        self._expected = expected
        self._output = output
        self._converse = converse
        self._scripts = scripts
        self._patience = RETURN_SECONDS if math.isinf(expected.patience) else expected.patience
        self._deadline = math.inf
        self._shell: Shell | None = None
        """The last that had all of the user's breakpoints."""
        self._told: list[TargetRecord] = []

    def tell(self, text: str) -> None:
        self._output.show([reports.Notice(text=text)])

    async def debug(self) -> int:
        complaint = ""
        record: TargetRecord | None = await self._first()
        while record is not None:
            self.reception.note_joining(record)
            try:
                shell = await self._visit(record)
            except ConnectError as error:
                if isinstance(error, Unauthorized) or (self._scripts and self._shell is None):
                    raise
                self.reception.note_parting(is_final=False)
                if complaint != (complaint := str(error)):
                    self.tell(f"cannot join {record.name} yet: {error}")
            else:
                has_gone = shell.session.lost is not None if self._scripts else shell.session.ended
                if shell.leaving is not None or not has_gone:
                    return 0 if shell.session.lost is None else _NO_CONNECTION
                self._note_end(shell)
                self._begin_waiting(shell, record)
            record = await (self._wait_briefly() if self._scripts else self.reception.next_target())
        await self._finish_scripts()
        return _NO_CONNECTION

    async def tell_of_others(self) -> None:
        roster = self.reception.roster
        while True:
            for each in roster.present:
                if each not in self._told and each is not self.reception.candidate():
                    command = f"`scriptdbg attach {each.address}`"
                    self.tell(f"{each.name} ({label_of(each)}) is here too; {command} debugs it")
            self._told = list(roster.present)
            await roster.changes.wait()

    def _note_end(self, shell: Shell) -> None:
        self.reception.note_parting(is_final=shell.session.lost is None)

    def _begin_waiting(self, shell: Shell, record: TargetRecord) -> None:
        if not self._scripts:
            if self.reception.candidate() in (None, record):
                self.tell(f"waiting for {record.name} to come back; Ctrl-C leaves")
        elif shell is self._shell:
            self._deadline = trio.current_time() + self._patience
            self.tell(f"waiting up to {self._patience:g} s for {record.name} to come back")

    async def _wait_briefly(self) -> TargetRecord | None:
        async def mind_the_input() -> None:
            if _is_farewell(await next_command(self._scripts or ())):
                waiting.cancel()

        with trio.move_on_at(self._deadline) as waiting:
            async with in_background(mind_the_input):
                return await self.reception.next_target()
        return None

    async def _finish_scripts(self) -> None:
        """Each command still gets its result, and some need no program."""
        assert self._shell is not None
        self._shell.awaits_return = False
        if trio.current_time() >= self._deadline:
            self.tell(f"{self._shell.model.name} has not come back")
        for script in self._scripts or ():
            await run_script(self._shell, script)

    async def _first(self) -> TargetRecord:
        with trio.move_on_after(self._expected.patience):
            return await self.reception.next_target()
        who = self._expected.target or "target"
        raise ConnectError(f"no {who} came within {self._expected.patience:g} s")

    async def _visit(self, record: TargetRecord) -> Shell:
        async def give_way() -> None:
            """The prompt may stay after the end, for the user to read what is left."""
            async with in_background(lambda: self.reception.note_bystanders(shell.session)):
                await shell.session.until(lambda: False)
            self._note_end(shell)
            await self.reception.next_target()
            talking.cancel()

        before = self._shell
        trace = before.trace if before else None
        async with connect(record.address, record.token) as client:
            shell = Shell(Session(client), TABLE, self._output, trace=trace)
            shell.awaits_return = True
            if before and self._scripts:
                self.tell(f"{record.name} is back")
            with trio.CancelScope() as talking:
                async with in_background(*([] if self._scripts else [give_way])):
                    await self._converse(shell, before)
            shell.tell_end()
        if before is None or shell.has_taken_over:
            self._shell = shell
        return shell


def _is_farewell(line: str | None) -> bool:
    with suppress(CommandError):
        return line is None or TABLE.resolve(line)[0].name in ("quit", "detach")
    return False
