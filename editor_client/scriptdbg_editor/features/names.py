"""The names of values: those that reach one, and those that can end what the user is typing."""

from __future__ import annotations

import builtins
import re
import sys
from typing import Literal

from scriptdbg_editor.session import Session
from scriptdbg_protocol import requests, structs

Scope = Literal["local", "member", "global"]
SCOPE_TITLES: dict[Scope, str] = {"local": "Locals", "member": "Members", "global": "Globals"}

BUILT_INS = [name for name in vars(builtins) if not name.startswith("_")]

NOT_RUN = "<not run>"
"""What a Python property shows until its name is evaluated."""

_MOST = 1000
_PATH = re.compile(r"""[^\W\d]\w*(\.\w+|\[(-?\w+|'[^'\\]*'|"[^"\\]*")\])*""")


def as_path(expression: str) -> str | None:
    """Evaluating anything else again could give another object, or do harm."""
    return expression.strip() if _PATH.fullmatch(expression.strip()) else None


def path_of_child(parent: str | None, child: structs.Variable) -> str | None:
    """The expression that reaches it, if one is sure to. A scope's own path is empty."""
    return None if parent is None or child.access is None else parent + child.access


def prints_nothing(expression: str, result_type: str) -> bool:
    """As in Python's console, unless a name was typed to see what it holds."""
    return result_type == "NoneType" and as_path(expression) is None


def word_at_end(text: str) -> str:
    """A name, or names with dots between them."""
    return re.split(r"[^\w.]", text)[-1]


async def names_like(
    session: Session, tid: bytes, frame: int, start: str, *, is_python: bool
) -> list[str]:
    """Those that begin as `start` does. What is before its last dot is evaluated, if it has no
    call or subscript in it."""
    owner, dot, wanted = start.rpartition(".")
    if dot and not all(part.isidentifier() for part in owner.split(".")):
        return []

    async def children_of(expression: str) -> tuple[structs.Variable, ...]:
        request = requests.Evaluate(tid=tid, frame=frame, expression=expression, context="hover")
        if not (ref := (await session.ask(request)).ref):
            return ()
        return (await session.ask(requests.GetChildren(ref=ref, count=_MOST))).children

    if is_python:
        listed = (each.value.strip("'") for each in await children_of(_listing(owner, wanted)))
        found = [name for name in listed if wanted or not name.startswith("_")]
        found += [] if found or dot else BUILT_INS
    elif dot:
        found = [each.name for each in await children_of(owner) if each.name.isidentifier()]
    else:
        request = requests.GetStackFrameVars(tid=tid, frame=frame)
        found = [each.name for each in (await session.client.variables(request))[1]]
    return [owner + dot + name for name in dict.fromkeys(found) if name.startswith(wanted)]


def _listing(owner: str, wanted: str) -> str:
    """Python lists them: scopes leave out modules and functions, and would format every value."""
    built_in = "__import__('builtins')"  # The program may have a `dir` of its own.
    names = f"{built_in}.dir({owner})" if owner else "[*locals(), *globals()]"
    # A comprehension would have a scope of its own. These two bounds select by prefix.
    for test in (f"{wanted!r}.__le__", f"{wanted + chr(sys.maxunicode)!a}.__gt__"):
        names = f"{built_in}.filter({test}, {names})"
    return f"[*{names}]"
