"""Variables and expressions."""

from __future__ import annotations

import functools
from typing import Literal

from scriptdbg_editor.model import PYTHON
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments, scene
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, Group, UsageError
from scriptdbg_protocol import requests, structs

GROUP = Group("Data")

_VARIABLES_A_PAGE = 50
_CHILDREN_A_PAGE = 20


@GROUP.command("locals", aliases=("info locals", "info args"))
async def locals_(shell: Shell, text: str) -> reports.Report:
    """Show the frame's arguments and locals."""
    return await _scope_page(shell, "local", 0)


@GROUP.command("members", aliases=("info members",))
async def members(shell: Shell, text: str) -> reports.Report:
    """Show the members of `self`.

    No getter is run.
    """
    return await _scope_page(shell, "member", 0)


@GROUP.command("globals", aliases=("info globals",))
async def globals_(shell: Shell, text: str) -> reports.Report:
    """Show the globals that the frame sees."""
    return await _scope_page(shell, "global", 0)


@GROUP.command(
    "print", "EXPRESSION", aliases=("p", "pp", "call", "whatis"), completes=("variable",)
)
async def print_(shell: Shell, text: str) -> reports.Report:
    """Evaluate in the selected frame.

    A container or an object also shows its first 20 children. If the evaluation lasts half a
    second, the other threads run until it ends. Ctrl-C cancels it, and so do 10 seconds. While
    a GDScript program runs, main evaluates it between two frames, with the entry script's instance
    as `self`, and no children are shown.
    """
    if not text:
        raise UsageError("the expression is missing")
    if shell.has_engine and _is_running(shell):
        with scene.waiting_for_main():
            value = await shell.ask(requests.EvaluateOnMain(expression=text))
        return await _value_page(shell, text, value, 0)
    return await _value_page(shell, text, await _evaluate(shell, text), 0)


@GROUP.command("python", "CODE", aliases=("!",), completes=("variable",))
async def python(shell: Shell, text: str) -> reports.Report:
    """Run Python in the selected frame.

    CODE is statements or an expression, whose value is shown unless it is `None`. In a Python
    frame, a line that is an assignment or names no command is run in this way.
    """
    if not text:
        raise UsageError("the code is missing")
    shell.require_stop()
    if shell.language != PYTHON:
        raise CommandError("the selected frame is not Python's; `print` and `set` work in any")
    value = await _evaluate(shell, text)
    if value.type == "NoneType":
        return reports.Done(message="")
    return await _value_page(shell, text, value, 0)


@GROUP.command("more")
async def more(shell: Shell, text: str) -> reports.Report:
    """Show the next page of a value or a scope.

    Right after a page, Enter does the same.
    """
    if shell.view.next_page is None:
        raise CommandError("there is no more to show")
    return await shell.view.next_page()


@GROUP.command("set", "NAME = VALUE", aliases=("set var", "set variable"), completes=("variable",))
async def set_(shell: Shell, text: str) -> reports.Report:
    """Assign in the selected frame.

    NAME is anything assignable, such as `hp`, `items[2]` or `position.x`, and VALUE is an
    expression. `NAME += VALUE` and the like stand for `NAME = NAME + (VALUE)`.
    """
    name, expression = arguments.assignment(text, compound=True)
    tid, frame = shell.require_stop().tid, shell.view.frame
    value = await shell.ask(requests.SetVariable(tid=tid, frame=frame, name=name, value=expression))
    return await _value_page(shell, name, value, 0)


def _is_running(shell: Shell) -> bool:
    return shell.model.started and shell.model.stop is None and not shell.session.ended


async def _evaluate(shell: Shell, text: str) -> structs.Value:
    tid = shell.require_stop().tid
    return await shell.ask(requests.Evaluate(tid=tid, frame=shell.view.frame, expression=text))


async def _scope_page(
    shell: Shell, scope: Literal["local", "member", "global"], start: int
) -> reports.Report:
    thread = shell.require_stop()
    if not await shell.inspector.stack(thread):
        raise CommandError(f"thread {thread.number} is outside any script, so it has no variables")
    request = requests.GetStackFrameVars(
        tid=thread.tid,
        frame=shell.view.frame,
        scope=scope,
        start=start,
        count=_VARIABLES_A_PAGE,
    )
    head, variables = await shell.session.client.variables(request)
    end = start + len(variables)
    rest = functools.partial(_scope_page, shell, scope, end)
    shell.view.next_page = rest if end < head.total else None
    return reports.Variables(
        scope=scope,
        variables=describe.variables(variables),
        start=start,
        total=max(head.total, end),
        live=head.live,
    )


async def _value_page(shell: Shell, name: str, value: structs.Value, start: int) -> reports.Report:
    children: tuple[structs.Variable, ...] = ()
    total = 0
    if value.ref:
        request = requests.GetChildren(ref=value.ref, start=start, count=_CHILDREN_A_PAGE)
        page = await shell.ask(request)
        children, total = page.children, page.total
    end = start + len(children)
    rest = functools.partial(_value_page, shell, name, value, end)
    shell.view.next_page = rest if end < total else None
    return reports.Value(
        value=describe.variable(name, value),
        children=describe.variables(children),
        start=start,
        total=total,
    )
