"""Requests about threads, frames, values and sources."""

from __future__ import annotations

from collections.abc import Iterable

from scriptdbg_editor.dap.arguments import Arguments
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.debuggee import Debuggee
from scriptdbg_editor.dap.failures import describe_failure
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.handlers.table import Turn, serves
from scriptdbg_editor.dap.handlers.tapes import CONSOLE_COMMAND, run_command
from scriptdbg_editor.dap.places import Places
from scriptdbg_editor.dap.stacks import Call
from scriptdbg_editor.errors import ClientError, RequestError
from scriptdbg_editor.features.console import COMMAND_PREFIX, command_in
from scriptdbg_editor.features.names import names_like, prints_nothing, word_at_end
from scriptdbg_editor.model import PYTHON
from scriptdbg_protocol import console, requests

_UTF_16 = "utf-16-le"  # Columns count its units.


async def _call(debuggee: Debuggee, given: Arguments) -> Call:
    return await debuggee.stacks.chosen(given.optional("frameId", int))


@serves("threads", Turn.SHARED)
async def _threads(conversation: Conversation, given: Arguments) -> Json:
    try:
        return {"threads": await conversation.debuggee.threads()}
    except ClientError:  # Editors ask at any time, even as the program ends.
        return {"threads": []}


@serves("stackTrace", Turn.SHARED, "supportsDelayedStackTraceLoading")
async def _stack_trace(conversation: Conversation, given: Arguments) -> Json:
    start, levels = given.count("startFrame"), given.count("levels")
    return await conversation.debuggee.stacks.trace(given.need("threadId", int), start, levels)


@serves("scopes", Turn.SHARED)
async def _scopes(conversation: Conversation, given: Arguments) -> Json:
    debuggee = conversation.debuggee
    call = debuggee.stacks.calls.find(given.need("frameId", int))
    return {"scopes": await debuggee.variables.scopes(call)}


@serves("variables", Turn.SHARED)
async def _variables(conversation: Conversation, given: Arguments) -> Json:
    reference, kind = given.need("variablesReference", int), given.get("filter", "")
    start, count = given.count("start"), given.count("count")
    variables = conversation.debuggee.variables
    return {"variables": await variables.children(reference, kind, start, count)}


@serves("evaluate", Turn.SHARED, "supportsEvaluateForHovers")
async def _evaluate(conversation: Conversation, given: Arguments) -> Json:
    debuggee, expression = conversation.debuggee, given.need("expression", str)
    is_typed = given.get("context", "") == "repl"
    if is_typed and (command := CONSOLE_COMMAND.fullmatch(expression)):
        text = await run_command(conversation, command, given.optional("frameId", int))
        return {"result": text, "variablesReference": 0}
    if is_typed and (line := command_in(expression)) is not None:
        return {"result": await _run_console_line(debuggee, line), "variablesReference": 0}
    call = await _call(debuggee, given)
    if is_typed:
        result = await debuggee.variables.evaluate(call, expression, "repl")
        debuggee.catch_up()  # What it printed comes before its result.
        if prints_nothing(expression, result["type"]):
            return {"result": "", "variablesReference": 0}
    else:
        result = await debuggee.variables.evaluate(call, expression, "watch")
    return {"result": result.pop("value"), **result}


async def _run_console_line(debuggee: Debuggee, line: str) -> str:
    if not line.strip():
        commands = (await debuggee.session.ask(console.GetCommands())).commands
        listed = (f"{COMMAND_PREFIX}{each.pattern}  {each.help}".rstrip() for each in commands)
        return "\n".join(listed) or "The program has registered no command."
    try:
        return (await debuggee.session.ask(console.RunCommand(line=line))).text
    finally:
        debuggee.catch_up()
        debuggee.console.flush()
        if debuggee.session.model.stop:
            debuggee.invalidations.values_changed()


@serves("setVariable", Turn.SHARED, "supportsSetVariable")
async def _set_variable(conversation: Conversation, given: Arguments) -> Json:
    reference = given.need("variablesReference", int)
    name, value = given.need("name", str), given.need("value", str)
    debuggee = conversation.debuggee
    result = await debuggee.variables.assign_child(reference, name, value)
    debuggee.invalidations.values_changed()  # So have the previews of all that hold it.
    return result


@serves("setExpression", Turn.SHARED, "supportsSetExpression")
async def _set_expression(conversation: Conversation, given: Arguments) -> Json:
    debuggee = conversation.debuggee
    target, value = given.need("expression", str), given.need("value", str)
    return await debuggee.variables.assign(await _call(debuggee, given), target, value)


@serves("completions", Turn.SHARED, "supportsCompletionsRequest", completionTriggerCharacters=["."])
async def _completions(conversation: Conversation, given: Arguments) -> Json:
    debuggee, places = conversation.debuggee, conversation.places
    lines = given.need("text", str).split("\n")
    number = given.optional("line", int)
    index = max(places.target_line(number) - 1, 0) if number else 0
    line = "".join(lines[index:][:1]).encode(_UTF_16, "replace")
    column = max(given.need("column", int) - places.first_column, 0)
    typed = "\n".join([*lines[:index], line[: 2 * column].decode(_UTF_16, "ignore")])
    if (command := command_in(typed)) is not None:
        found = await debuggee.session.ask(console.CompleteCommand(line=command))
        return _targets(found.words, "keyword", typed, command[found.start :], places)
    call = await _call(debuggee, given)
    tid, frame = await debuggee.stacks.locate(call)
    try:
        names = await names_like(
            debuggee.session, tid, frame, word_at_end(typed), is_python=call.language == PYTHON
        )
    except RequestError:  # What is before the dot means nothing yet.
        names = []
    labels = (name.rpartition(".")[2] for name in names)
    return _targets(labels, "variable", typed, word_at_end(typed).rpartition(".")[2], places)


def _targets(labels: Iterable[str], kind: str, typed: str, ending: str, places: Places) -> Json:
    """Each label replaces the `ending` of what was typed."""
    length = _units(ending)
    replaced = {"start": _units(typed) - length + places.first_column, "length": length}
    return {"targets": [{"label": label, "type": kind, **replaced} for label in labels]}


def _units(text: str) -> int:
    return len(text.encode(_UTF_16, "replace")) // 2


@serves("exceptionInfo", Turn.SHARED, "supportsExceptionInfoRequest")
async def _exception_info(conversation: Conversation, given: Arguments) -> Json:
    return await describe_failure(conversation.debuggee, given.need("threadId", int))


@serves("source", Turn.SHARED)
async def _source(conversation: Conversation, given: Arguments) -> Json:
    places = conversation.places
    if reference := given.get("sourceReference", 0):
        path = places.referenced_path(reference)
    else:
        path = places.target_path(places.read_source(given.child("source")))
    source = await conversation.debuggee.session.ask(requests.GetSource(path=path))
    return {"content": source.text}
