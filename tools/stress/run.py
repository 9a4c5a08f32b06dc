"""One language's run: its bouts, the measurements between them, and the report of a failure."""

from __future__ import annotations

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tools.stress.bout import Bout
from tools.stress.crowd import HANG_SECONDS, Crowd
from tools.stress.failure import Failure
from tools.stress.growth import Usage
from tools.stress.subjects import SUBJECTS
from tools.stress.target import SLOW_SECONDS, Target

BOUT_COMMANDS = 100, 900
WARM_UP_SHARE = 0.3
SETTLE_SECONDS = 10.0
"""For the target to give back what its last clients and threads had."""

Progress = Callable[[Counter[str]], None]


@dataclass(frozen=True)
class Summary:
    tally: Counter[str]
    obeyed: Counter[str]
    refused: Counter[str]
    warm: Usage
    last: Usage


def stress(
    language: str, seed: int, commands: int, planted: str = "", tell: Progress = lambda tally: None
) -> Summary:
    """Raises `Failure`, with the whole report as its text. `planted` is code for the target to run
    as it starts, with which a test can prove that a check works. `tell` follows each bout."""
    with (
        tempfile.TemporaryDirectory(prefix="stress-") as folder,
        closing(Target(SUBJECTS[language], Path(folder), planted)) as target,
        closing(Crowd(target)) as crowd,
    ):
        run = _Run(crowd, language, seed, tell)
        try:
            return run.play(commands)
        except Failure as failure:
            raise Failure(f"{failure}\n\n{run.report(commands)}") from None


class _Run:
    def __init__(self, crowd: Crowd, language: str, seed: int, tell: Progress) -> None:
        self._tell = tell
        self._crowd, self._target = crowd, crowd.target
        self._language, self._seed = language, seed
        self._random = Random(f"{language} {seed}")
        self._tally: Counter[str] = Counter()
        self._own_sockets = 0

    def play(self, commands: int) -> Summary:
        crowd, target = self._crowd, self._target
        if not crowd.wait_at_most(SLOW_SECONDS, lambda: target.rests):
            raise Failure("hang: the program did not start")
        first = crowd.join()
        self._own_sockets = target.sockets() - 1
        crowd.drop(first)
        self._see_clients_gone()
        warm_up = int(commands * WARM_UP_SHARE)
        self._play_up_to(warm_up)
        warm = target.usage()
        self._play_up_to(commands)
        last = self._check_growth(warm, warm_up)
        target.finish()
        self._tally["rounds"] = target.rounds
        return Summary(self._tally, crowd.obeyed, crowd.refused, warm, last)

    def _play_up_to(self, commands: int) -> None:
        while (left := commands - self._tally["commands"]) > 0:
            bout = Bout(self._crowd, SUBJECTS[self._language], self._random, self._tally)
            bout.play(min(left, self._random.randint(*BOUT_COMMANDS)))
            self._see_clients_gone()
            self._target.check_stderr()
            self._tell(self._tally)

    def _see_clients_gone(self) -> None:
        crowd, target, own = self._crowd, self._target, self._own_sockets
        if not crowd.wait_at_most(HANG_SECONDS, lambda: target.sockets() <= own):
            raise Failure(
                f"growth in descriptors: {target.sockets() - own} sockets outlive clients"
            )

    def _check_growth(self, warm: Usage, warm_up: int) -> Usage:
        """A thread that has been joined, or a timer's last job, may take a moment to go."""
        crowd, last = self._crowd, self._target.usage()
        deadline = time.monotonic() + SETTLE_SECONDS
        while (growth := last.growth_since(warm, warm_up)) and time.monotonic() < deadline:
            crowd.listen(0.2)
            last = self._target.usage()
        if growth:
            raise Failure(growth)
        return last

    def report(self, commands: int) -> str:
        crowd = self._crowd
        again = f"--language {self._language} --seed {self._seed} --commands {commands}"
        history = [f"client {number} {what} {fields}" for number, what, fields in crowd.history]
        unanswered = [f"client {it.number}: {it.prompt | it.patient}" for it in crowd.clients]
        parts = {
            f"After {self._tally['commands']} commands of": f"python -m tools.stress {again}",
            "Python": sys.version,
            "The last commands": "\n".join(history),
            "Unanswered": "\n".join(unanswered),
            "The interpreter's stacks": self._target.stacks(),
            "The program's threads": self._threads(),
            "Its stderr": self._target.stderr(),
        }
        return "\n\n".join(f"{title}:\n{text}" for title, text in parts.items() if text)

    def _threads(self) -> str:
        """As a new client sees them, while the old ones keep things as they are."""
        with closing(Crowd(self._target)) as crowd:
            try:
                client = crowd.join()
                rows = crowd.ask(client, "get_threads")["threads"]
                groups = crowd.ask(client, "get_stacks")["groups"]
            except (Failure, OSError, ValueError) as error:
                return f"They cannot be read: {error}"
        stacks = {tid: group["frames"] for group in groups for tid in group["tids"]}
        lines = [str(client.view.settings)]
        for row in rows:
            lines.append(str({key: value for key, value in row.items() if key != "where"}))
            frames = stacks.get(row["tid"], ())
            lines += [f"  {it['function']} at {it['path']}:{it['line']}" for it in frames]
        return "\n".join(lines)
