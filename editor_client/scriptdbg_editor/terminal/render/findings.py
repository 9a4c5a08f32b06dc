"""Deadlocks, races and locks."""

from __future__ import annotations

from scriptdbg_editor.features.findings import names_a_thread, time_waited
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
        rows = (
            [_title(each), styled(each.text.partition("\n")[0], _style(each))]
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
        yield from map(_holding, each.holds)
        if each.waiting_on is not None:
            yield _waiting(each, each.waiting_on)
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
    yield from map(_holding, party.holds)
    if not party.holds:
        yield styled("  holds no lock", "dim")
    yield from frame_rows(party.frames[:_FRAMES_A_PARTY], page)
    if (rest := len(party.frames) - _FRAMES_A_PARTY) > 0:
        yield styled(f"  … {rest} more", "dim")


def _who(locker: reports.Locker) -> Line:
    if locker.thread is None:
        return line("A thread that has ended")
    return thread_title(locker.thread, locker.thread_name or "ended")


def _holding(holding: reports.Holding) -> Line:
    taken = line(", taken", _at(holding.where)) if holding.where else ""
    return line("  holds ", styled(holding.lock, "bold"), taken)


def _waiting(locker: reports.Locker, what: str) -> Line:
    waits = "waits" if locker.seconds is None else f"has waited {time_waited(locker.seconds)}"
    if (others := locker.waiting_for) and not names_a_thread(what):
        what += f" (thread{'s' * (len(others) > 1)} {', '.join(map(str, others))})"
    return line(f"  {waits}", _at(locker.where), " for ", styled(what, "magenta"))


def _at(where: reports.Frame | None) -> Line:
    return line(f" in {where.function} at ", place(where)) if where else []
