"""The function that every kind of report adds itself to."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.text import (
    Line,
)
from scriptdbg_protocol import replies

Lines = Iterator[Line]


@dataclass(frozen=True)
class Page:
    """What rendering needs besides the report."""

    width: int
    sources: Mapping[str, replies.Source]
    has_python: bool


@functools.singledispatch
def render(report: reports.Report, page: Page) -> Lines:
    raise NotImplementedError(report.TYPE)
