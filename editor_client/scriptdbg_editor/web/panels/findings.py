"""Deadlocks, races and their kin: the list, and the chosen one's explanation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_editor.features.findings import headline_of, title_of
from scriptdbg_editor.features.hangs import standing_hangs, stuck_threads
from scriptdbg_editor.features.stacks import innermost_own, own_frames
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.cycles import Link, cycle_of
from scriptdbg_editor.web.mentions import Piece, linked_lines
from scriptdbg_editor.web.panel import Json, Refusal, Reveal, Tab, Tally, View, command
from scriptdbg_protocol import events
from scriptdbg_protocol.findings import Finding, Found, Holding, Party
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_MOST_FRAMES = 20
_MOST_PARTIES = 60
_MOST_LOCKS = 20


class Findings(Tab):
    """They stay until the next program connects."""

    NAME = "findings"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chosen: Finding | None = None
        """With none, the table of locks shows in its place."""
        self._found: list[Finding] = []
        self._is_choice_made = False
        self._reveal: Reveal | None = None
        self._session: Session | None = None

    def view(self) -> View:
        link, is_live = self.bench.link, self.bench.session is not None
        can_check = self._has_scripts() and (link.is_ours or not is_live)
        is_fixed = bool(link.program and link.program.always_checks_races)
        is_outdated = is_live and link.checks_races != link.is_checking_races
        fields = {
            "finding": self.chosen and self._explained(self.chosen),
            "races": (link.checks_races or is_fixed) if can_check else None,
            "fixed": is_fixed,
            "outdated": can_check and is_outdated and not is_fixed,
        }
        return View(fields, [None, *self._found], self._row, self._reveal)

    def tally(self) -> Tally:
        return Tally(len(self._found), "bad" if any(it.certain for it in self._found) else "warn")

    def explains(self, stop: events.DebugEnterThread) -> bool:
        return stop.finding_id is not None

    def standing(self) -> list[Finding]:
        return standing_hangs(self._session.model, self.bench.census.row) if self._session else []

    def stuck_threads(self) -> dict[int, Finding]:
        return stuck_threads(self._session.model, self.bench.census.row) if self._session else {}

    async def greet(self, session: Session) -> None:
        self.chosen, self._found, self._reveal = None, [], None
        self._is_choice_made, self._session = False, session
        for each in session.model.findings.values():
            self._add(each)
        if session.model.stop:
            self.hear(session.model.stop)

    def hear(self, event: Event | Frame) -> None:
        if self._session is None:
            return  # `greet` takes what came before it from the model.
        if isinstance(event, Found):
            self._add(event.finding)
        elif isinstance(event, events.DebugEnterThread) and event.finding_id is not None:
            self._show(self._session.model.findings.get(event.finding_id))

    def part(self) -> None:
        self._session = None

    @command
    async def choose(self, id: int | None) -> None:
        found = next((each for each in self._found if each.finding_id == id), None)
        if id is not None and found is None:
            raise Refusal("that finding was of an earlier run")
        self._show(found)

    @command
    async def check_races(self, on: bool) -> None:
        self.bench.link.check_races(on)

    def _has_scripts(self) -> bool:
        """Whether the program that we launch has any GDScript, in which races can be found."""
        link = self.bench.link
        if link.program is None:
            return False
        has_scripts = any(it.endswith((".gd", GRAPH_SUFFIX)) for it in self.bench.files.paths)
        return link.is_checking_races or has_scripts

    def _add(self, finding: Finding) -> None:
        self._found.append(finding)
        if self.chosen is None and not self._is_choice_made:
            self._show(finding)

    def _show(self, finding: Finding | None) -> None:
        self.chosen, self._is_choice_made = finding, True
        self._reveal = Reveal([None, *self._found].index(finding))

    def _row(self, finding: Finding | None) -> Json:
        if finding is None:
            return {"key": "locks", "id": None, "title": "Locks now", "chosen": not self.chosen}
        return {
            "key": finding.finding_id,
            "id": finding.finding_id,
            "title": title_of(finding),
            "subject": safe(finding.subject),
            "headline": headline_of(finding),
            "certain": finding.certain,
            "chosen": finding is self.chosen,
        }

    def _explained(self, finding: Finding) -> Json:
        parties, cycle = finding.parties, cycle_of(finding.parties)
        return {
            "id": finding.finding_id,
            "kind": finding.kind,
            "certain": finding.certain,
            "headline": headline_of(finding),
            "lines": [[self._piece(it) for it in line] for line in linked_lines(finding)],
            "cycle": [self._link(each) for each in cycle if len(cycle) <= _MOST_PARTIES],
            "parties": [self._party(each) for each in parties[:_MOST_PARTIES]],
            "more": len(parties[_MOST_PARTIES:]),
        }

    def _piece(self, piece: Piece) -> Json:
        text, meant = piece
        if isinstance(meant, Party):
            return {"text": safe(text), "who": self._who(meant)}
        return {"text": safe(text), "spot": self.bench.files.spot(meant)}

    def _link(self, link: Link) -> Json:
        party, frames = link.party, link.party.frames
        return {
            **self._who(party),
            "where": self.bench.files.spot(frames[innermost_own(frames)] if frames else None),
            "resource": safe(party.resource or ""),
            "holding": link.holding and self.holding(link.holding),
        }

    def _party(self, party: Party) -> Json:
        frames = own_frames(party.frames)[:_MOST_FRAMES]
        return {
            **self._who(party),
            "does": safe(party.does),
            "frames": [self.bench.files.spot(each) for each in frames],
            "deeper": len(party.frames) - len(frames),
            "holds": [self.holding(each) for each in party.holds[:_MOST_LOCKS]],
            "others": len(party.holds[_MOST_LOCKS:]),
        }

    def _who(self, party: Party) -> Json:
        is_live = self._session is not None and party.number in self._session.model.threads
        return {"number": party.number, "name": safe(party.name), "live": is_live}

    def holding(self, holding: Holding) -> Json:
        return {"lock": safe(holding.lock), "where": self.bench.files.spot(holding.where)}
