"""The places and threads that a finding's text names, so that the page can link them."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from scriptdbg_protocol.findings import Finding, Party
from scriptdbg_protocol.structs import StackFrame

_MENTION = re.compile(
    r"\b[Tt]hread (\d{1,9})\b|([^\s(]{1,255})(?::(\d{1,9})\b|#([^\s(),;:]{0,254}[^\s(),;:.]))"
)

Piece = tuple[str, StackFrame | Party | None]


def linked_lines(finding: Finding) -> list[list[Piece]]:
    """All lines but the first. Only the finding's own threads and files are linked."""
    parties = {str(each.number): each for each in finding.parties}
    files: dict[str, StackFrame | None] = {}
    for party in finding.parties:
        for frame in filter(None, (*party.frames, *(each.where for each in party.holds))):
            known = files.setdefault(name := os.path.basename(frame.path), frame)
            if known and known.path != frame.path:
                files[name] = None  # Two files have that name.

    def meaning(match: re.Match[str]) -> StackFrame | Party | None:
        if match[1]:
            return parties.get(match[1])
        frame = files.get(match[2])
        return frame and replace(frame, line=int(match[3] or 1), anchor=match[4])

    def pieces(line: str) -> Iterator[Piece]:
        done = 0
        for match in _MENTION.finditer(line):
            if meant := meaning(match):
                yield line[done : match.start()], None
                yield match[0], meant
                done = match.end()
        yield line[done:], None

    rest = textwrap.dedent(finding.text.partition("\n")[2])
    return [list(pieces(each)) for each in rest.split("\n") if each]
