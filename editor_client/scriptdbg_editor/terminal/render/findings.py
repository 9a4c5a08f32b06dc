"""Deadlocks, races and locks."""

from __future__ import annotations

from collections.abc import Iterator

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import place
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.render.threads import frame_rows, thread_title
from scriptdbg_editor.terminal.text import Line, clipped, columns, line, paragraph, styled, wrapped

_FRAMES_A_PARTY = 50


@render.register
def _found(report: reports.Found, page: Page) -> Lines:
    yield from _explanation(report.finding, page)


@render.register
def _findings(report: reports.Findings, page: Page) -> Lines:
    if not report.findings:
        yield styled("No findings.", "dim")
    elif report.in_full:
        for finding in report.findings:
            yield from _explanation(finding, page)
            for party in finding.parties:
                yield []
                yield from _party(party, page)
    else:
        rows: Iterator[list[str | Line]] = (
            [
                _title(each),
                styled(each.kind.replace("_", " "), _style(each)),
                each.text.partition("\n")[0],
            ]
            for each in report.findings
        )
        yield from (clipped(row, page.width) for row in columns(rows))
        yield styled("`findings ID` shows one, with its stacks and locks.", "dim")


@render.register
def _locks(report: reports.Locks, page: Page) -> Lines:
    if not report.threads:
        yield styled("No thread holds a lock or waits.", "dim")
    for each in report.threads:
        yield _who(each)
        yield from columns([*map(_holding, each.holds), *_waiting(each)])
    if report.note:
        yield from paragraph(f"note: {report.note}", "yellow")


def _title(finding: reports.Finding) -> Line:
    return styled(f"Finding {finding.id}", "bold")


def _style(finding: reports.Finding) -> str:
    return "red" if finding.certain else "yellow"


def _explanation(finding: reports.Finding, page: Page) -> Lines:
    first, *rest = finding.text.split("\n")
    yield from wrapped(line(_title(finding), ": "), first, _style(finding), page.width)
    for text in rest:
        indent = " " * max(2, len(text) - len(text.lstrip(" ")))
        yield from wrapped(line(indent), text.lstrip(" "), "", page.width)


def _party(party: reports.Party, page: Page) -> Lines:
    ended = styled(" (it has ended)", "dim") if party.ended and "ended" not in party.does else ""
    yield line(thread_title(party.thread, party.thread_name), f" {party.does}", ended)
    yield from columns(map(_holding, party.holds))
    if not party.holds:
        yield styled("  holds no lock", "dim")
    yield from frame_rows(party.frames[:_FRAMES_A_PARTY], page)
    if (rest := len(party.frames) - _FRAMES_A_PARTY) > 0:
        yield styled(f"  … {rest} more", "dim")


def _who(locker: reports.Locker) -> Line:
    if locker.thread is None:
        return line("A thread that has ended")
    return thread_title(locker.thread, locker.thread_name or "ended")


def _holding(holding: reports.Holding) -> list[str | Line]:
    return [line("  holds ", styled(holding.lock, "bold")), _at("taken", holding.where)]


def _waiting(locker: reports.Locker) -> Iterator[list[str | Line]]:
    if locker.waiting_on is not None:
        since = "" if locker.seconds is None else f"for {_duration(locker.seconds)}"
        yield [styled(f"  waits for {locker.waiting_on}", "magenta"), _at(since, locker.where)]


def _at(lead: str, where: reports.Frame | None) -> Line:
    if where is None:
        return line("" if lead == "taken" else lead)
    return line(f"{lead} in {where.function} at ".lstrip(), place(where))


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds // 60:.0f} min {int(seconds % 60)} s"
