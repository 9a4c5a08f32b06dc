"""The random commands. None changes what the program computes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

from tools.stress.subjects import Fields, Subject
from tools.stress.view import View

MOST_BREAKPOINTS = 4
"""Of each kind, beside the witnesses."""

_PLAIN = (
    *("self.mark(-1)", "[self, 1 + 1]", "self.total", "token", "1 + 1", "[[1, 2], {3: 4}]"),
    *("str(5)", "nope", "self.mark([])[0]", "("),
)
_CONDITIONS = (None, None, "1 > 2", "self.total % 2 == 0", "self.mark(0)", "nope")


class Command(NamedTuple):
    name: str
    fields: Fields


class Commands:
    """Chooses by what one client knows, which may be out of date by the time that it arrives."""

    def __init__(self, subject: Subject, random: Random, view: View, spared: set[int]) -> None:
        """While any breakpoints are `spared`, no command touches them or skips their hits."""
        self._subject, self._random, self._view, self._spared = subject, random, view, spared
        # With their weights during a stop, and otherwise.
        kinds: dict[Callable[[], Command], tuple[float, float]] = {
            self._resume: (24, 1),
            self._read: (24, 1),
            self._evaluate: (10, 1),
            self._survey: (8, 4),
            self._focus: (3, 1),
            self._pause: (1, 4),
            self._freeze: (2, 4),
            self._configure: (4, 3),
            self._breakpoint: (4, 2),
            self._watchpoint: (2, 1),
            self._instrument: (4, 2),
            self._capture: (4, 2),
        }
        self._kinds = list(kinds)
        self._stopped, self._running = (
            [*accumulate(it)] for it in zip(*kinds.values(), strict=True)
        )

    def choose(self) -> Command:
        weights = self._stopped if self._view.stop else self._running
        return self._random.choices(self._kinds, cum_weights=weights)[0]()

    def _resume(self) -> Command:
        stop = {"stop": self._view.last_stop or None if self._chance(0.9) else None}
        name = self._any(
            *["continue"] * 7, *["step", "next"] * 3, "out", "out", "run_to", "release"
        )
        if name == "release":
            return Command(name, stop | {"tid": self._thread()})
        if name == "continue":
            return Command(name, stop)
        goal = self._any(*self._subject.places) if name == "run_to" else {}
        return Command(name, stop | goal | {"alone": self._chance(0.15)})

    def _read(self) -> Command:
        if self._view.refs and self._chance(0.3):
            return Command("get_children", {"ref": self._any(*self._view.refs), "count": 20})
        if self._chance(0.5):
            return Command("get_stack_dump", {"tid": self._thread()})
        scope = self._any(None, "local", "local", "member")
        return Command("get_stack_frame_vars", self._frame() | {"scope": scope})

    def _evaluate(self) -> Command:
        roll = self._random.random()
        if roll < 0.1:
            return Command("cancel", {})
        if roll < 0.2:
            return Command("set_variable", self._frame() | {"name": "self.scratch", "value": "7"})
        fields = self._frame() | {"context": self._any("repl", "watch", "hover")}
        if roll < 0.24:
            slow = self._any("self.spin()", "self.linger()", "self.linger()")
            return Command("evaluate", fields | {"expression": slow, "timeout": 0.02})
        return Command("evaluate", fields | {"expression": self._any(*_PLAIN)})

    def _survey(self) -> Command:
        path = self._any(*self._subject.files)
        return self._one_of(
            *[("get_threads", {}), ("get_stacks", {"depth": 8}), ("get_locks", {})] * 4,
            ("get_breakpoints", {}),
            ("get_watchpoints", {}),
            ("get_watch_log", {"count": 5}),
            ("get_source", {"path": path}),
            ("get_lines", {"path": path, "first": 1, "last": 40}),
            ("get_diagram", {"path": path}) if self._chance(0.2) else ("get_tape", {}),
            ("get_changed_sources", {"paths": [path]}),
            ("get_sources", {"own": True}),
            ("get_source_hashes", {}),
        )

    def _focus(self) -> Command:
        return Command("thread", {"tid": self._thread(), "at_once": self._chance(0.3)})

    def _pause(self) -> Command:
        return Command("break", {"tid": self._thread() if self._chance(0.5) else None})

    def _freeze(self) -> Command:
        if (frozen := self._view.settings.get("frozen")) and self._chance(0.85):
            return Command("thaw", {"tid": self._any(*frozen)})
        return Command("freeze", {"tid": self._thread()})

    def _configure(self) -> Command:
        mode = self._any("barrier", "barrier", "run", "run", "lockstep", "hold")
        return self._one_of(
            *[("set_mode", {"mode": mode})] * 5,
            ("set_skip_breakpoints", {"skip": not self._spared and self._chance(0.5)}),
            ("set_break_on_error", {"enabled": self._chance(0.5)}),
            ("set_break_on_raise", {"when": self._any("never", "never", "escaping", "always")}),
            ("set_step_into_libraries", {"enabled": self._chance(0.3)}),
            ("set_batching", {"enabled": self._chance(0.5)}),
        )

    def _breakpoint(self) -> Command:
        options = {
            "condition": self._any(*_CONDITIONS),
            "hit_condition": self._any(None, None, "%4", "<3"),
            "log": self._any(None, None, "total {self.total}"),
            "tid": self._thread() if self._chance(0.2) else None,
            "enabled": self._chance(0.9),
        }
        if command := self._edit("breakpoint", self._view.breakpoints, options):
            return command
        place = self._any(*self._subject.places)
        if self._chance(0.2) and not (self._spared and place["path"] in self._subject.plays):
            at = {key: value for key, value in place.items() if key != "path"}
            wanted = [at | options] * self._any(0, 1)
            return Command("set_breakpoints", {"path": place["path"], "breakpoints": wanted})
        if self._chance(0.2):
            place = {"function": self._any("note", "play", "work", "nowhere")}
        return Command("add_breakpoint", place | options | {"temporary": self._chance(0.3)})

    def _watchpoint(self) -> Command:
        options = {
            "on": self._any("write", "change", "read", "access"),
            "condition": self._any(None, None, "new % 2 == 0", "nope"),
            "hit_condition": self._any(None, "%3"),
            "logs": self._chance(0.5),
        }
        if command := self._edit("watchpoint", self._view.watchpoints, options):
            return command
        member = self._any("total", "passes")
        target = self._any(
            {"target": f"Play.{member}"}, {"target": f"self.{member}"} | self._frame()
        )
        return Command("add_watchpoint", target | options)

    def _edit(self, kind: str, known: Iterable[int], options: Fields) -> Command | None:
        """Change or remove one, the more likely the more there are."""
        ours = [each for each in known if each not in self._spared]
        if not self._chance(len(ours) / MOST_BREAKPOINTS):
            return None
        which = {f"{kind}_id": self._any(*ours)}
        if self._chance(0.3):
            return Command(f"change_{kind}", which | options)
        return Command(f"remove_{kind}", which)

    def _instrument(self) -> Command:
        events = self._some(("stress", "frame_time", "sections", "connection"))
        console = {"filter": {"channels": [], "muted": [], "verbosity": 9, "text": ""}}
        return self._one_of(
            *[("set_trace", {"paths": self._some(self._subject.files)})] * 2,
            ("set_trace", {"node_ids": self._some(self._view.nodes)}),
            ("set_profiling", {"sections": self._chance(0.5), "functions": self._chance(0.3)}),
            ("get_profile", {}),
            ("reset_profile", {}),
            ("take_readings", {"frames": self._any(1, 2), "timeout": 0.05}),
            ("get_debug_events", {}),
            ("log_debug_events", {"names": events}),
            ("watch_series", {"names": events, "span": self._any(None, "second")}),
            ("get_series", {"names": events}),
            ("watch_console", console if self._chance(0.5) else {}),
            ("get_console", {"count": 5}),
            ("tie_event", {"name": "stress/round", "text": self._any(None, "a round is over")}),
            ("get_commands", {}),
            ("complete_command", {"line": "dou"}),
        )

    def _capture(self) -> Command:
        nodes = self._view.nodes or [1]
        node = {"node_id": self._any(*nodes, nodes[-1], nodes[-1])}  # The last is the game.
        drawn = [("viewport:watch", {"enabled": self._chance(0.5)})]
        drawn += [("viewport:request_draw_list", {}), ("viewport:highlight", node)]
        return self._one_of(
            ("scene:request_scene_tree", {}),
            ("scene:poll_tree", {}),
            ("scene:inspect_object", node),
            ("scene:set_object_property", node | {"property": "scratch", "value": 3}),
            ("scene:evaluate", node | {"expression": self._any(*_PLAIN)}),
            ("scene:request_instances", {"path": self._subject.plays[-1]}),
            ("console:run", {"line": self._any("double 4", "nonsense")}),
            ("stress:echo", {"data": [1, "two"]}),
            *([] if self._subject.is_python else drawn),
        )

    def _thread(self) -> bytes | None:
        return self._any(*self._view.threads or [None])  # type: ignore[no-any-return]

    def _frame(self) -> Fields:
        return {
            "tid": self._thread() if self._chance(0.35) else None,
            "frame": self._any(0, 0, 0, 1),
        }

    def _one_of(self, *commands: tuple[str, Fields]) -> Command:
        return Command(*self._random.choice(commands))

    def _any(self, *choices: Any) -> Any:
        return self._random.choice(choices)

    def _some(self, choices: Collection[Any]) -> list[Any]:
        return [each for each in choices if self._chance(0.3)]

    def _chance(self, share: float) -> bool:
        return self._random.random() < share
