"""Deadlocks, races and warnings, as the editor shows them."""

from __future__ import annotations

from collections.abc import Iterator

from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.places import Places
from scriptdbg_editor.features.findings import title_of
from scriptdbg_editor.features.stacks import own_frames
from scriptdbg_protocol.findings import Finding, Party
from scriptdbg_protocol.structs import StackFrame

_FRAMES_A_PARTY = 20
_PARTIES_LINKED = 16


def print_finding(editor: Editor, places: Places, finding: Finding) -> None:
    """Each thread gets a line of its own, since a line can link to only one place."""

    def link(frame: StackFrame | None) -> Json:
        if frame is None:
            return {}
        return {"source": places.source(frame.path), "line": places.editor_line(frame.line)}

    wheres = [_where(party) for party in finding.parties[:_PARTIES_LINKED]]
    editor.print("console", f"{finding.text}\n", **link(next(filter(None, wheres), None)))
    for party, where in zip(finding.parties, wheres, strict=False):
        if where is not None:
            editor.print("console", f"  {_deed(party)}, in {where.function}\n", **link(where))


def as_exception(finding: Finding, places: Places, *, just_my_code: bool) -> Json:
    """An exception is the one thing that an editor explains right at the line."""
    lines = (line for party in finding.parties for line in _account(party, places, just_my_code))
    details = {
        "message": finding.text,
        "typeName": title_of(finding),
        "stackTrace": "".join(f"{line}\n" for line in lines),
    }
    return {
        "exceptionId": title_of(finding),
        "description": finding.text,
        "breakMode": "always",
        "details": details,
    }


def _account(party: Party, places: Places, just_my_code: bool) -> Iterator[str]:
    yield _deed(party)
    for held in party.holds:
        yield f"  holds {held.lock}" + (
            f", taken in {places.call(held.where)}" if held.where else ""
        )
    frames = own_frames(party.frames) if just_my_code else party.frames
    yield from (f"  at {places.call(frame)}" for frame in frames[:_FRAMES_A_PARTY])
    if len(frames) > _FRAMES_A_PARTY:
        yield f"  … {len(frames) - _FRAMES_A_PARTY} more"


def _deed(party: Party) -> str:
    return f"{party.name} #{party.number} {party.does}"


def _where(party: Party) -> StackFrame | None:
    """A thread that has ended has no stack, but it took its lock somewhere."""
    taken = (each.where for each in party.holds if each.where)
    return next(iter(own_frames(party.frames)), None) or next(taken, None)
