"""Restarting the program free, seeded or from a tape, and handing its tape out."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import AsyncIterable, AsyncIterator
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.features.tapes import fetch_tape
from scriptdbg_editor.web.panel import Panel, Refusal, View, command
from scriptdbg_editor.web.program import Reruns
from scriptdbg_editor.web.uploads import Uploads
from scriptdbg_protocol.tape_names import SUFFIX

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_RANDOM_SEEDS = 1_000_000


class Recorder(Panel):
    NAME = "recorder"

    def __init__(self, bench: Workbench, reruns: Reruns | None) -> None:
        super().__init__(bench)
        self._reruns = reruns
        self._uploads = Uploads()
        self._reopening = trio.StrictFIFOLock()

    def view(self) -> View:
        link, reruns, state = self.bench.link, self._reruns, self.bench.tape.state
        why_not = self._why_not_restart()
        kind = link.program.kind if link.program and not why_not else state and state.kind
        fields = {
            "kind": kind,
            "no_import": why_not,
            "no_record": why_not or (reruns and reruns.why_not_live),
            "no_export": self._why_not_export(),
            "most_bytes": reruns and reruns.most_tape_bytes,
        }
        return View(fields)

    def is_python(self) -> bool:
        session, program = self.bench.session, self.bench.link.program
        if session:
            return session.client.hello.languages[:1] != ("gdscript",)
        return bool(program and program.has_streams)

    def can_reopen(self) -> bool:
        """Whether our run is over, and its tape can take its place."""
        link = self.bench.link
        is_over = link.state in ("ended", "lost")
        return link.awaits_tape() or (is_over and link.last_tape() is not None)

    async def run(self) -> None:
        try:
            await trio.sleep_forever()
        finally:
            self._uploads.clear()

    @command
    async def record(self, on: bool, seed: str = "") -> None:
        """Restart live: seeded, at random unless a seed is given, or else free."""
        reruns = self._require_reruns()
        if reruns.why_not_live:
            raise Refusal(reruns.why_not_live)
        program = reruns.seeded(_seed_meant(seed, reruns.most_seed)) if on else reruns.free()
        self.bench.link.program = program
        self.bench.link.launch(start=True)
        self._uploads.clear()

    async def export(self) -> tuple[str, bytes]:
        """A file's name and content."""
        await self.bench.link.let_run_end()
        if why := self._why_not_export():
            raise Refusal(why)
        link, state = self.bench.link, self.bench.tape.state
        seed = f"-seed{state.seed}" if state and state.kind == "seeded" else ""
        name = f"{os.path.splitext(link.name)[0]}{seed}{SUFFIX}"
        if self.bench.session:
            return name, (await fetch_tape(self.bench.session)).data
        try:
            return name, await trio.Path(link.last_tape() or "").read_bytes()
        except OSError as error:
            raise Refusal(f"cannot read the tape: {error.strerror}") from None

    async def import_tape(
        self, name: str, parts: AsyncIterable[bytes], *, start: bool = True
    ) -> None:
        self.bench.link.program = await self._uploads.take(name, parts, self._require_reruns())
        self.bench.link.launch(start=start)

    async def reopen(self) -> None:
        """If our run is over, have its tape ready in its place."""
        link = self.bench.link
        async with self._reopening:
            await link.let_run_end()
            if self.can_reopen() and link.program and link.program.kind == "tape":
                link.launch(start=False)
            elif self.can_reopen():
                name, data = await self.export()
                await self.import_tape(name, _whole(data), start=False)
            await self.bench.changes.until(lambda: link.state != "connecting")

    def _why_not_restart(self) -> str | None:
        link = self.bench.link
        if self.is_python():
            return "Python's own threads cannot be recorded or run backwards."
        if self._reruns is None or (self.bench.session and not link.is_ours):
            return "The editor did not launch this program, so it cannot restart it."
        return None

    def _why_not_export(self) -> str | None:
        if (self.bench.session and self.bench.tape.state) or self.can_reopen():
            return None
        if self.is_python():
            return "Python's own threads cannot be recorded."
        return "There is no tape: a flight recorder's ends with its program."

    def _require_reruns(self) -> Reruns:
        if why := self._why_not_restart():
            raise Refusal(why)
        assert self._reruns is not None
        return self._reruns


def _seed_meant(text: str, most: int) -> int:
    if not (text := text.strip()):
        return secrets.randbelow(_RANDOM_SEEDS)
    if not re.fullmatch("[0-9]{1,20}", text) or int(text) > most:
        raise Refusal(f"a seed is a whole number from 0 to {most}, not {text!r:.80}")
    return int(text)


async def _whole(data: bytes) -> AsyncIterator[bytes]:
    yield data
