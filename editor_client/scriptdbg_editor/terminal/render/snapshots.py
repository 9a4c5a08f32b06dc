"""Snapshots."""

from __future__ import annotations

from collections.abc import Iterable

from scriptdbg_editor import snapshots
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import saved
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import line, styled

_STYLES = {
    "heading": "bold",
    "dim": "dim",
    "note": "yellow",
    "added": "green",
    "removed": "red",
    "changed": "cyan",
    "unmoved": "dim",
}


@render.register
def _snapshot(report: reports.Snapshot, page: Page) -> Lines:
    yield from _styled(snapshots.lines(report.snapshot))
    if report.number is not None:
        yield styled(f"That is snapshot {report.number}; `snapshot save FILE` keeps it.", "dim")


@render.register
def _diff(report: reports.SnapshotDiff, page: Page) -> Lines:
    yield styled(f"From snapshot {report.old} to {report.new}:", "dim")
    yield from _styled(snapshots.diff_lines(report.diff))


@render.register
def _saved(report: reports.SavedSnapshot, page: Page) -> Lines:
    yield line(f"Saved snapshot {report.number} to ", saved(report.path))


def _styled(lines: Iterable[snapshots.Line]) -> Lines:
    return (styled(each, _STYLES.get(each.kind, "")) for each in lines)
