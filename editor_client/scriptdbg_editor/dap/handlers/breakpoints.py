"""Requests about breakpoints. They can be made before there is a program."""

from __future__ import annotations

from typing import Literal

from scriptdbg_editor.dap.arguments import Arguments, Refusal
from scriptdbg_editor.dap.breakpoints import Wish
from scriptdbg_editor.dap.conversation import Conversation
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.handlers.table import Turn, serves
from scriptdbg_protocol import requests

_BY_CLASS = {
    "supportsCondition": True,
    "conditionDescription": "Only these classes, as in: KeyError, queue.Empty",
}
_FILTERS: list[Json] = [
    {
        "filter": "raised",
        "label": "Raised Exceptions",
        "description": "Stop where a Python exception is raised, even if it will be handled.",
        **_BY_CLASS,
    },
    {
        "filter": "uncaught",
        "label": "Uncaught Exceptions",
        "description": "Stop at an exception that ends a thread, and at a script's errors.",
        "default": True,
    },
    {
        "filter": "userUnhandled",
        "label": "Exceptions Leaving Your Code",
        "description": "Stop as an exception passes to a library, such as a thread pool or pytest.",
        **_BY_CLASS,
    },
]
_RAISES: dict[str, Literal["always", "escaping"]] = {
    "raised": "always",
    "userUnhandled": "escaping",
}


def _wish(place: int | str, given: Arguments) -> Wish:
    texts = (given.text(name) or "" for name in ("condition", "hitCondition", "logMessage"))
    return Wish(place, *texts)


@serves(
    "setBreakpoints",
    Turn.SOLE,
    "supportsConditionalBreakpoints",
    "supportsHitConditionalBreakpoints",
    "supportsLogPoints",
)
async def _set(conversation: Conversation, given: Arguments) -> Json:
    places = conversation.places
    wanted = given.children("breakpoints")
    if given.fields.get("breakpoints") is None:
        wanted = [Arguments({"line": each}, "lines") for each in given.get("lines", list[object]())]
    wishes = [_wish(places.target_line(each.need("line", int)), each) for each in wanted]
    file = places.read_source(given.child("source"))
    return {"breakpoints": await conversation.breakpoints.replace(file, wishes)}


@serves("setFunctionBreakpoints", Turn.SOLE, "supportsFunctionBreakpoints")
async def _set_functions(conversation: Conversation, given: Arguments) -> Json:
    wishes = [_wish(each.need("name", str).strip(), each) for each in given.children("breakpoints")]
    return {"breakpoints": await conversation.breakpoints.replace(None, wishes)}


@serves(
    "setExceptionBreakpoints",
    Turn.SOLE,
    "supportsExceptionFilterOptions",
    exceptionBreakpointFilters=_FILTERS,
)
async def _set_exceptions(conversation: Conversation, given: Arguments) -> Json:
    chosen = [(name, "") for name in given.words("filters")]
    for each in given.children("filterOptions"):
        chosen.append((each.need("filterId", str), each.get("condition", "")))
    faults = [_fault_in_filter(*each) for each in chosen]
    sound = dict(each for each, fault in zip(chosen, faults, strict=True) if fault is None)
    breakpoints = conversation.breakpoints
    breakpoints.break_on_error = requests.SetBreakOnError(enabled="uncaught" in sound)
    breakpoints.break_on_raise = requests.SetBreakOnRaise(when="never")
    if name := next((each for each in _RAISES if each in sound), None):
        types = _class_names(sound[name])
        for index, (other, _) in enumerate(chosen):
            if types and other in _RAISES and other != name:
                faults[index] = "it cannot go with raised exceptions that have a condition"
        breakpoints.break_on_raise = requests.SetBreakOnRaise(when=_RAISES[name], types=types)
    await breakpoints.send_exception_filters()
    states = ({"verified": False, "message": it} if it else {"verified": True} for it in faults)
    return {"breakpoints": list(states)}


def _class_names(condition: str) -> tuple[str, ...]:
    return tuple(condition.replace(",", " ").split())


def _fault_in_filter(name: str, condition: str) -> str | None:
    if all(each["filter"] != name for each in _FILTERS):
        return f"there is no exception filter named {name!r:.80}"
    for each in _class_names(condition):
        if not all(part.isidentifier() for part in each.split(".")):
            return f"{each!r:.80} is not the name of a class"
    return None


@serves("breakpointLocations", Turn.SHARED, "supportsBreakpointLocationsRequest")
async def _locations(conversation: Conversation, given: Arguments) -> Json:
    places, line = conversation.places, given.need("line", int)
    first, last = places.target_line(line), places.target_line(given.get("endLine", line))
    path = places.target_path(places.read_source(given.child("source")))
    try:
        session = conversation.debuggee.session
    except Refusal:  # Editors ask whenever they draw a breakpoint.
        return {"breakpoints": []}
    found = await session.ask(requests.GetLines(path=path, first=first, last=last))
    return {"breakpoints": [{"line": places.editor_line(each)} for each in found.lines]}
