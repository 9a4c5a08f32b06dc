"""What the checks have found."""

from __future__ import annotations

from scriptdbg.analysis.findings import Finding, Holding, Party
from scriptdbg.server import convert
from scriptdbg.server.spellings import Spellings
from scriptdbg_protocol import findings


@convert.tells(Finding)
def _found(news: Finding, spellings: Spellings) -> findings.Found:
    finding = findings.Finding(
        finding_id=news.id,
        kind=news.kind,
        certain=news.is_certain,
        subject=convert.bounded(news.subject),
        text=convert.bounded(news.text),
        parties=tuple(_party(each, spellings) for each in news.parties),
    )
    return findings.Found(finding=finding)


def holding_struct(held: Holding, spellings: Spellings) -> findings.Holding:
    where = convert.stack_frame(held.where, spellings) if held.where else None
    return findings.Holding(lock=convert.bounded(held.lock), lock_id=held.lock_id, where=where)


def _party(party: Party, spellings: Spellings) -> findings.Party:
    return findings.Party(
        tid=convert.tid(party.thread),
        number=party.thread,
        name=convert.bounded(party.name),
        does=convert.bounded(party.does),
        frames=tuple(convert.stack_frame(each, spellings) for each in party.stack),
        holds=tuple(holding_struct(each, spellings) for each in party.holds),
        waits_for=None if party.waits_for is None else convert.tid(party.waits_for),
        resource=party.resource,
        ended=party.has_ended,
    )
