"""Tapes."""

from __future__ import annotations

from scriptdbg_editor.features.tapes import as_caution, position
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import saved
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import columns, line, paragraph, styled, titles


@render.register
def _tape(report: reports.Tape, page: Page) -> Lines:
    yield line(position(report.kind, report.seed, report.frame, report.frames))
    if report.travelling:
        yield line("It is on its way to another moment.")
    if report.kind == "tape" and report.frames:
        yield styled(f"A seek is quick up to frame {report.indexed}.", "dim")
    for text in (*map(as_caution, report.inexact), *report.warnings):
        yield from paragraph(f"note: {text}", "yellow")
    if report.input:
        rows = ([each.name, str(each.presses), str(each.frames)] for each in report.input)
        yield from columns([titles("Action", "Presses", "Frames held"), *rows])
    else:
        yield styled("No action has been pressed.", "dim")


@render.register
def _saved(report: reports.SavedTape, page: Page) -> Lines:
    frames = "1 frame" if report.frames == 1 else f"{report.frames} frames"
    yield line(f"Saved a tape of {frames} to ", saved(report.path))
    for reason in report.inexact:
        yield from paragraph(f"note: {as_caution(reason)}", "yellow")
