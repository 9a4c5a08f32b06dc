"""Setting watchpoints from what a user wrote."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.session import Session
from scriptdbg_protocol.watching import AddWatchpoint, Watchpoint

_SCRIPT = r"\S+\.(gd|graph\.json)"
_CLASS_MEMBER = re.compile(rf"({_SCRIPT}|[^\W\d][\w/-]*)(\.[^\W\d]\w*)+")
_SURELY_A_CLASS = re.compile(rf"{_SCRIPT}\.|(^|\.)_*[A-Z]\w*\.\w+$")


def is_member_of_class(text: str) -> bool:
    """Whether it has the form of `Class.member`. A script's path may stand for its class."""
    return _CLASS_MEMBER.fullmatch(text) is not None


async def add_watchpoint(session: Session, request: AddWatchpoint) -> Watchpoint:
    """What means nothing in the request's frame may yet be a class that the frame cannot see."""
    try:
        return (await session.ask(request)).watchpoints[0]
    except RequestError:
        anywhere = replace(request, tid=None, frame=None)
        if request.frame is None or not await _names_class(session, anywhere):
            raise
    return (await session.ask(anywhere)).watchpoints[0]


async def _names_class(session: Session, request: AddWatchpoint) -> bool:
    """Any name may be a class that is yet to load, but a mistyped variable must not wait as one."""
    if is_member_of_class(request.target):
        with suppress(RequestError):
            (found,) = (await session.ask(replace(request, dry_run=True))).watchpoints
            return found.state != "pending" or bool(_SURELY_A_CLASS.search(request.target))
    return False
