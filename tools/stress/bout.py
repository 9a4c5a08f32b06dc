"""From rest to rest: clients come, send commands, meet with mishaps, and all go."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from random import Random

from tools.stress.client import Client
from tools.stress.commands import Commands
from tools.stress.crowd import Crowd
from tools.stress.failure import Failure
from tools.stress.subjects import Subject
from tools.stress.witnesses import Witnesses

MOST_CLIENTS = 5
MISHAP_CHANCE = 0.02
PROCESS_CHANCE = 0.12
MOST_UNANSWERED = 24
MOST_NUDGES = 10_000
STOP_SECONDS = 0.006
"""How long to hope for a stop, before sending a command without one."""


class Bout:
    def __init__(self, crowd: Crowd, subject: Subject, random: Random, tally: Counter[str]) -> None:
        self._crowd, self._random, self._tally = crowd, random, tally
        self._keeper = self._join()
        """It stays to the end and always reads, so its view is the one to go by."""
        self._view = view = self._keeper.view
        settings = view.settings
        is_set = settings["frozen"] or settings["skip_breakpoints"] or settings["mode"] != "barrier"
        if view.stop or view.breakpoints or view.watchpoints or is_set:
            raise Failure(f"left behind: a first client finds {vars(view)}")
        self._witnesses = Witnesses(crowd, self._keeper, subject, random)
        self._commands = Commands(subject, random, view, self._witnesses.ids)
        self._largest_file = subject.plays[-1]

    def play(self, commands: int) -> None:
        """Every other bout is abandoned: its clients go with no care for what they leave set."""
        crowd, target, tally = self._crowd, self._crowd.target, self._tally
        rests, rounds, is_abandoned = target.rests, target.rounds, tally["bouts"] % 2
        tally["bouts"] += 1
        reckless = commands // 8 if is_abandoned else 0
        target.type("play")
        self._storm(commands - reckless)
        self._see_answers()
        if is_abandoned:
            self._witnesses.retire()
            self._storm(reckless)
            tally["bouts abandoned during a stop"] += bool(self._view.stop)
            self._all_go()
            target.type("rest")
            crowd.wait(lambda: target.rests > rests, "the program going on with no client")
        else:
            self._let_run(lambda: target.rounds > rounds, "the end of a round")
            target.type("rest")
            self._let_run(lambda: target.rests > rests, "the program coming to rest")
            self._witnesses.check_totals()
            self._all_go()
        tally["passes checked"] += self._witnesses.passes
        tally["stops"] = max(tally["stops"], self._view.last_stop)
        tally["threads born"] = max(tally["threads born"], self._view.newest_thread)

    def _storm(self, commands: int) -> None:
        crowd, random = self._crowd, self._random
        for _ in range(commands):
            if random.random() < MISHAP_CHANCE:
                self._mishap()
            if not self._view.stop and random.random() < 0.6:
                crowd.wait_at_most(STOP_SECONDS, lambda: self._view.stop)
            client = random.choice([each for each in crowd.clients if self._has_room(each)])
            name, fields = self._commands.choose()
            if len(client.patient) >= MOST_UNANSWERED and ":" in name:
                name, fields = "cancel", {}
            crowd.send(client, name, fields)
            self._tally["commands"] += 1
            # Mostly one at a time, or few would still make sense when their turn came.
            if random.random() < 0.7 and not (name == "evaluate" and "timeout" in fields):
                crowd.wait(self._are_all_answered, "an answer")

    def _has_room(self, client: Client) -> bool:
        return not client.is_stalled or len(client.prompt) < MOST_UNANSWERED

    def _are_all_answered(self) -> bool:
        return not any(each.prompt for each in self._crowd.clients if not each.is_stalled)

    def _see_answers(self) -> None:
        """Every request is owed one, and a stalled client all that it has missed."""
        clients = self._crowd.clients
        for client in clients:
            client.set_stalled(False)
        self._let_run(lambda: not any(it.prompt or it.patient for it in clients), "every answer")

    def _let_run(self, is_over: Callable[[], bool], what: str) -> None:
        """A program must get on with no more help than thawing, `barrier` mode and continuing.

        The last is for Python, where a step may wait for a held thread that nobody can name."""
        crowd, view, keeper = self._crowd, self._view, self._keeper
        for _ in range(MOST_NUDGES):
            if is_over():
                return
            if view.settings["frozen"]:
                crowd.send(keeper, "thaw", {"tid": view.settings["frozen"][0]})
            elif view.settings["mode"] != "barrier":
                crowd.send(keeper, "set_mode", {"mode": "barrier"})
            elif view.stop:
                crowd.send(keeper, "continue", {"stop": view.last_stop})
            else:
                before = view.settings
                crowd.wait(lambda: is_over() or view.stop or view.settings is not before, what)  # noqa: B023
            crowd.wait(lambda: not keeper.prompt, "an answer")
        raise Failure(f"hang: stop after stop came, without {what}")

    def _mishap(self) -> None:
        crowd, random = self._crowd, self._random
        visitors, roll = crowd.clients[1:], random.random()
        if roll < 0.05:
            stranger = crowd.connect()
            stranger.send_part("hello", crowd.hello(), random.random())
            stranger.close(resets=random.random() < 0.5)
        elif roll < 0.1:
            rounds = crowd.target.rounds
            self._let_run(lambda: crowd.target.rounds > rounds, "the end of a round")
        elif random.randrange(MOST_CLIENTS - 1) >= len(visitors):
            self._join()
        elif roll < 0.6:
            self._go(random.choice(visitors))
        else:
            self._toggle_stall(random.choice(visitors))

    def _join(self) -> Client:
        self._tally["clients"] += 1
        return self._crowd.join(has_process=self._random.random() < PROCESS_CHANCE)

    def _toggle_stall(self, client: Client) -> None:
        self._crowd.history.append((client.number, "stalls", {"on": not client.is_stalled}))
        client.set_stalled(not client.is_stalled)
        if client.is_stalled:
            self._tally["stalls"] += 1
            if self._random.random() < 0.2:  # Enough to fill the system's buffers.
                for _ in range(MOST_UNANSWERED):
                    client.send("get_source", {"path": self._largest_file})

    def _go(self, client: Client) -> None:
        if self._random.random() < 0.4:
            client.send_part(*self._commands.choose(), self._random.random())
            self._tally["cuts in a frame"] += 1
        self._tally["processes killed"] += client.has_process
        self._crowd.drop(client, resets=self._random.random() < 0.5)

    def _all_go(self) -> None:
        for client in self._random.sample(self._crowd.clients, len(self._crowd.clients)):
            self._go(client)
