"""`attach --listen` and `attach --mailbox`: debugging a target that comes to us."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

import trio

from scriptdbg_editor.connecting import connect, label_of
from scriptdbg_editor.errors import ConnectError, Unauthorized
from scriptdbg_editor.reception import Expectation, Reception
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_editor.terminal.output import Output
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_protocol.targets import TargetRecord

_NO_CONNECTION = 1

Converse = Callable[[Shell, Shell | None], Awaitable[None]]
"""Takes the user's commands, in a shell that goes on from another if one is given."""


async def debug_arrivals(
    expected: Expectation, output: Output, converse: Converse, *, again: bool
) -> int:
    """With `again`, it waits for the program each time that goes, until the user leaves."""
    host = _Host(expected, output, converse, again)
    async with host.reception.opened(host.tell):
        output.show(
            reports.Waiting(**vars(each), text="\n".join(each.lines))
            for each in host.reception.invitations
        )
        async with in_background(host.tell_of_others):
            return await host.debug()


class _Host:
    def __init__(
        self, expected: Expectation, output: Output, converse: Converse, again: bool
    ) -> None:
        self.reception = Reception(expected)
        self._expected = expected
        self._output = output
        self._converse = converse
        self._again = again
        self._shell: Shell | None = None
        self._told: list[TargetRecord] = []

    def tell(self, text: str) -> None:
        self._output.show([reports.Notice(text=text)])

    async def debug(self) -> int:
        complaint = ""
        record = await self._first()
        while True:
            self.reception.note_joining(record)
            try:
                shell = await self._visit(record)
            except ConnectError as error:
                if isinstance(error, Unauthorized) or not self._again:
                    raise
                self.reception.note_parting(is_final=False)
                if complaint != (complaint := str(error)):
                    self.tell(f"cannot join {record.name} yet: {error}")
            else:
                if not (self._again and shell.session.ended and shell.leaving is None):
                    return 0 if shell.session.lost is None else _NO_CONNECTION
                self._note_end(shell)
                if self.reception.candidate() in (None, record):
                    self.tell(f"waiting for {record.name} to come back; Ctrl-C leaves")
            record = await self.reception.next_target()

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
            with trio.CancelScope() as talking:
                async with in_background(*[give_way] * self._again):
                    await self._converse(shell, before)
            shell.tell_end()
        self._shell = shell
        return shell
