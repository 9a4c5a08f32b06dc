"""Requests about threads, frames, values and sources."""

from __future__ import annotations

import ast
import warnings

from scriptdbg_editor.dap.arguments import Arguments, NotStopped, Refusal
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.debuggee import Debuggee
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.handlers.table import Turn, serves
from scriptdbg_editor.dap.stacks import Call
from scriptdbg_editor.dap.stops import FAILURES
from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.names import names_like, word_at_end
from scriptdbg_protocol import requests

_PYTHON = "python"


async def _call(debuggee: Debuggee, given: Arguments) -> Call:
    """The frame that a request names, or else the one where the program stopped."""
    if (frame_id := given.optional("frameId", int)) is not None:
        return debuggee.stacks.calls.find(frame_id)
    if (focus := debuggee.session.model.focus) is None:
        raise NotStopped
    return await debuggee.stacks.top(focus.number)


@serves("threads", Turn.SHARED)
async def _threads(conversation: Conversation, given: Arguments) -> Json:
    try:
        return {"threads": await conversation.debuggee.stacks.threads()}
    except (Refusal, ConnectionLost):  # Editors ask at any time.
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
    call = await _call(debuggee, given)
    if given.get("context", "") == "repl":
        result = await debuggee.variables.evaluate(call, expression, "repl")
        debuggee.catch_up()  # What it printed comes before its result.
        if result["type"] == "NoneType" and not _is_python_expression(expression):
            return {"result": "", "variablesReference": 0}
    else:
        result = await debuggee.variables.evaluate(call, expression, "watch")
    return {"result": result.pop("value"), **result}


def _is_python_expression(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text.strip(), mode="eval")
    except (SyntaxError, ValueError):
        return False
    return True


@serves("setVariable", Turn.SHARED, "supportsSetVariable")
async def _set_variable(conversation: Conversation, given: Arguments) -> Json:
    reference = given.need("variablesReference", int)
    name, value = given.need("name", str), given.need("value", str)
    return await conversation.debuggee.variables.assign_child(reference, name, value)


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
    line = "".join(lines[max(places.target_line(number) - 1, 0) if number else 0 :][:1])
    units = max(given.need("column", int) - places.first_column, 0)  # Columns count UTF-16 units.
    typed = line.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")
    call = await _call(debuggee, given)
    tid, frame = await debuggee.stacks.locate(call)
    try:
        names = await names_like(
            debuggee.session, tid, frame, word_at_end(typed), is_python=call.language == _PYTHON
        )
    except RequestError:  # What is before the dot means nothing yet.
        names = []
    return {"targets": [{"label": name.rpartition(".")[2]} for name in names]}


@serves("exceptionInfo", Turn.SHARED, "supportsExceptionInfoRequest")
async def _exception_info(conversation: Conversation, given: Arguments) -> Json:
    debuggee, number = conversation.debuggee, given.need("threadId", int)
    failure = debuggee.stops.failures.get(number) or debuggee.session.model.alerts.get(number)
    if failure is None or failure.reason not in FAILURES:
        raise Refusal(f"thread {number} is not stopped at an exception")
    frames = await debuggee.stacks.dump(number)
    while debuggee.stacks.just_my_code and len(frames) > 1 and frames[-1].library:
        frames = frames[:-1]  # How Python starts a thread or a module is of no interest.
    kind, message = "Deadlock" if failure.reason == "deadlock" else "Script error", failure.text
    details: Json = {}
    if frames and frames[0].language == _PYTHON:
        kind, _, message = failure.text.partition(": ")
        details = {"fullTypeName": kind, "evaluateName": "__exception__"}
    trace = "".join(
        f'  File "{it.path}", line {it.line}, in {it.function}\n' for it in frames[::-1]
    )
    details |= {"message": message, "typeName": kind.rpartition(".")[2], "stackTrace": trace}
    mode = "unhandled"
    if failure.reason == "exception":
        is_escaping = debuggee.session.model.settings.break_on_raise == "escaping"
        mode = "userUnhandled" if is_escaping else "always"
    return {"exceptionId": kind, "description": message, "breakMode": mode, "details": details}


@serves("source", Turn.SHARED)
async def _source(conversation: Conversation, given: Arguments) -> Json:
    places = conversation.places
    if reference := given.get("sourceReference", 0):
        path = places.referenced_path(reference)
    else:
        path = places.target_path(places.read_source(given.child("source")))
    source = await conversation.debuggee.session.ask(requests.GetSource(path=path))
    return {"content": source.text}
