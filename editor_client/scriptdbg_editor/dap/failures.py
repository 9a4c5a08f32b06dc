"""What the editor shows of the exception, script error or finding that a thread is stopped at."""

from __future__ import annotations

from contextlib import suppress

from scriptdbg_editor.dap.arguments import Refusal
from scriptdbg_editor.dap.debuggee import Debuggee
from scriptdbg_editor.dap.findings import as_exception
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.stacks import title_of
from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.stops import FAILURES
from scriptdbg_editor.model import PYTHON
from scriptdbg_protocol import replies, requests

_EXCEPTION = "__exception__"
_MOST_CAUSES = 5


async def describe_failure(debuggee: Debuggee, number: int) -> Json:
    model = debuggee.session.model
    failure = debuggee.stops.failures.get(number) or model.alerts.get(number)
    if failure is None or failure.reason not in FAILURES:
        raise Refusal(f"thread {number} is not stopped at an exception")
    if failure.finding_id in model.findings:
        finding = model.findings[failure.finding_id]
        return as_exception(finding, debuggee.places, just_my_code=debuggee.stacks.just_my_code)
    frames = list(await debuggee.stacks.dump(number))
    while debuggee.stacks.just_my_code and len(frames) > 1 and frames[-1].library:
        frames.pop()  # How Python starts a thread or a module is of no interest.
    trace = "".join(
        f'  File "{it.path}", line {it.line}, in {title_of(it)}\n' for it in frames[::-1]
    )
    kind, message = "Deadlock" if failure.reason == "deadlock" else "Script error", failure.text
    details: Json = {}
    if frames and frames[0].language == PYTHON:
        kind, _, message = failure.text.partition(": ")
        details = {"fullTypeName": kind, "evaluateName": _EXCEPTION}
        trace += await _causes(debuggee, failure.tid)
    details |= {"message": message, "typeName": kind.rpartition(".")[2], "stackTrace": trace}
    mode = "unhandled"
    if failure.reason == "exception":
        mode = "userUnhandled" if model.settings.break_on_raise == "escaping" else "always"
    return {"exceptionId": kind, "description": message, "breakMode": mode, "details": details}


async def _causes(debuggee: Debuggee, tid: bytes) -> str:
    """A line for each, as Python would chain them. Editors do not show `innerException`."""

    async def look(expression: str) -> replies.Evaluation:
        request = requests.Evaluate(tid=tid, frame=0, expression=expression, context="hover")
        return await debuggee.session.ask(request)

    path, lines = _EXCEPTION, ""
    with suppress(RequestError):
        for _ in range(_MOST_CAUSES):
            is_explicit = (await look(f"{path}.__suppress_context__")).value == "True"
            path += ".__cause__" if is_explicit else ".__context__"
            if (cause := await look(path)).type == "NoneType":
                break
            lines += f"{'Caused by' if is_explicit else 'While handling'} {cause.value}\n"
    return lines
