"""Breakpoints and a watchpoint whose hits must match the program's own count, round by round."""

from __future__ import annotations

from collections import Counter
from random import Random

from tools.stress.client import Client
from tools.stress.crowd import Crowd
from tools.stress.failure import Failure
from tools.stress.subjects import Fields, Subject

EVERY = 3


class Witnesses:
    """A round's line follows all of its hits and precedes the next round's, in one stream."""

    def __init__(self, crowd: Crowd, keeper: Client, subject: Subject, random: Random) -> None:
        """Make it with the program at rest. The `keeper` is a client that never stalls."""
        self.passes = 0
        self._crowd, self._keeper = crowd, keeper
        self._seen: Counter[str] = Counter()
        condition = random.choice([None, "token >= 0", "self.mark(1) == 1"])
        self._stopping = {self._add(**place, condition=condition) for place in subject.marks}
        self._logging = {self._add(**place, log="each {token}") for place in subject.marks}
        self._counting = self._add(function="mark", log="some", hit_condition=f"%{EVERY}")
        added = crowd.ask(keeper, "add_watchpoint", target="Play.passes", logs=True)
        self._watching = added["watchpoints"][0]["watchpoint_id"]
        self.ids = {*self._stopping, *self._logging, self._counting, self._watching}
        keeper.on_message = self._hear

    def check_totals(self) -> None:
        """The target's own counts, once the program is at rest again."""
        breakpoints = self._crowd.ask(self._keeper, "get_breakpoints")["breakpoints"]
        watchpoints = self._crowd.ask(self._keeper, "get_watchpoints")["watchpoints"]
        hits = {each["breakpoint_id"]: each.get("hits", 0) for each in breakpoints}
        hits |= {each["watchpoint_id"]: each.get("hits", 0) for each in watchpoints}
        for what, ids in {
            "hits of the breakpoint": self._stopping,
            "hits of the log point": self._logging,
            "hits of the function": {self._counting},
            "hits of the watchpoint": {self._watching},
        }.items():
            self._compare(what, sum(hits[each] for each in ids), self.passes)

    def retire(self) -> None:
        """From now on, commands may skip or remove them."""
        self._keeper.on_message = lambda name, fields: None
        self.ids.clear()

    def _add(self, **fields: object) -> int:
        (added,) = self._crowd.ask(self._keeper, "add_breakpoint", **fields)["breakpoints"]
        return int(added["breakpoint_id"])

    def _hear(self, name: str, fields: Fields) -> None:
        if name == "debug_enter_thread":
            self._seen["stop"] += len(self._stopping & {*fields.get("breakpoint_ids", ())})
        for entry in fields["entries"] if name == "output" else ():
            word, *rest = entry["text"].split()
            if entry["kind"] == "log":
                self._seen[word] += 1
            elif word == "round":
                self.passes += int(rest[0])
                self._compare("stops", self._seen["stop"], self.passes)
                self._compare("log lines", self._seen["each"], self.passes)
                self._compare(f"log lines of %{EVERY}", self._seen["some"], self.passes // EVERY)

    def _compare(self, what: str, count: int, wanted: int) -> None:
        if count != wanted:
            raise Failure(f"lost hit: {count} {what}, and not {wanted}, in {self.passes} passes")
