"""The console's prompt: the expressions and commands that the user types."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import ClientError, ConnectionLost, RequestError
from scriptdbg_editor.features.console import COMMAND_PREFIX, command_in
from scriptdbg_editor.features.names import names_like, prints_nothing, word_at_end
from scriptdbg_editor.model import PYTHON
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import Json, Panel, Refusal, View, command
from scriptdbg_editor.web.suggestions import suggestions
from scriptdbg_protocol import requests, structs
from scriptdbg_protocol.console import RunCommand

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_HISTORY_KEPT = 100
_CHILDREN_SHOWN = 10
_MOST_COMPLETIONS = 50


class Prompt(Panel):
    NAME = "prompt"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._history: list[str] = []
        self._evaluations: set[trio.CancelScope] = set()
        self._has_main_answered = False

    @property
    def is_evaluating(self) -> bool:
        return bool(self._evaluations)

    def view(self) -> View:
        return View(
            {"invitation": self._invitation(), "history": self._history, "busy": self.is_evaluating}
        )

    def _invitation(self) -> str:
        evaluating = self._invitation_to_evaluate()
        return evaluating and f"{evaluating}, or type {COMMAND_PREFIX} for a command"

    def _invitation_to_evaluate(self) -> str:
        stack, session = self.bench.stack, self.bench.session
        if stack.call and stack.call.frame:
            return f"Evaluate in {stack.call.frame.function}, thread {stack.number}"
        if stack.call:
            return "Evaluate on the idle thread"
        if not (session and session.model.started):
            return ""
        # No target says whether it has a frame loop, but these show that it does.
        has_frames = self.bench.scene.exists or self._has_main_answered
        return "Evaluate on main, between frames" if has_frames else "Pause to evaluate"

    async def greet(self, session: Session) -> None:
        self._has_main_answered = False

    @command
    async def evaluate(self, expression: str) -> None:
        """Or run one of the program's commands, if it begins like one."""
        line = command_in(expression)
        self._history = [*(each for each in self._history if each != expression), expression]
        del self._history[:-_HISTORY_KEPT]
        self.bench.console.echo(expression, is_command=line is not None)
        with trio.CancelScope() as scope:
            self._evaluations.add(scope)
            try:
                await (self._answer(expression) if line is None else self._run(line))
            except ConnectionLost:
                self.bench.console.answer("failure", "the program ended first")
            except ClientError as error:
                self.bench.console.answer("failure", str(error))
            finally:
                self._evaluations.remove(scope)
                self.bench.stack.edits += 1
        if scope.cancelled_caught:
            self.bench.console.answer("failure", "cancelled")

    @command
    async def cancel(self) -> None:
        for scope in self._evaluations:
            scope.cancel()

    @command
    async def complete(self, text: str) -> Json:
        """The names that the text may end in, and the text with as much as they have in common."""
        call, start = await self.bench.stack.require_call(), word_at_end(text)
        is_python = call.frame is not None and call.frame.language == PYTHON
        session = self.bench.require_session()
        names = await names_like(session, call.tid, call.level, start, is_python=is_python)
        common = os.path.commonprefix(names)  # noqa: RUF071 - these are no paths.
        return {
            "text": text.removesuffix(start) + (common or start),
            "names": [each.rpartition(".")[2] for each in sorted(names)[:_MOST_COMPLETIONS]],
        }

    @command
    async def suggest(self, text: str) -> Json:
        line = command_in(text)
        line = text if line is None else line
        return await suggestions(self.bench.require_session(), text.removesuffix(line), line)

    async def _run(self, line: str) -> None:
        session = self.bench.require_session()
        if not session.model.started:
            raise Refusal("the program has not started; F5 starts it")
        if text := (await session.ask(RunCommand(line=line))).text:
            self.bench.console.answer("result", text)

    async def _answer(self, expression: str) -> None:
        session = self.bench.require_session()
        value: structs.Value
        if session.model.stop is None:
            value = await session.ask(requests.EvaluateOnMain(expression=expression))
            self._has_main_answered = True
        else:
            call = await self.bench.stack.require_call()
            value = await session.ask(call.evaluation(expression, "repl"))
        if prints_nothing(expression, value.type):
            return
        children = await _first_children(session, value) if "…" in value.value else []
        self.bench.console.answer("result", value.value)
        for each in children:
            self.bench.console.answer("child", each)


async def _first_children(session: Session, value: structs.Value) -> list[str]:
    """A container's items, or else an object's members."""
    if not value.ref:
        return []
    total = value.items or value.size
    request = requests.GetChildren(ref=value.ref, start=value.size - total, count=_CHILDREN_SHOWN)
    try:
        children = (await session.ask(request)).children
    except RequestError:
        return []  # The preview is still an answer.
    lines = [f"  {each.name}: {each.value}" for each in children]
    return [*lines, f"  … {total - len(lines):,} more"] if total > len(lines) else lines
