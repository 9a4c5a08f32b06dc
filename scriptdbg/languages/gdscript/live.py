"""A VM's `Live`, filled from `Instruments`. This loads none of the debugger."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from scriptdbg.instruments.callbacks import Callback
from scriptdbg.instruments.console.commands import Commands
from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.listeners import Listeners
from scriptdbg.instruments.problems import Misuse
from scriptdbg.languages.gdscript.callbacks import OwnCallback, ScriptCallback
from scriptdbg.languages.gdscript.sections import ScriptSections
from scriptdbg.languages.gdscript.supply import dedicate
from scriptdbg_vm.engine.live import LISTENER, MATCHER, is_absent, live_of, place_of
from scriptdbg_vm.engine.outlet import Key, Outlet
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.values import color as colors
from scriptdbg_vm.values.containers import Dictionary
from scriptdbg_vm.values.errors import Value

_WHITE = colors.Color(1.0, 1.0, 1.0)


class ScriptOutlet(Outlet):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._owner = self if machine.is_confined else None
        self._ends_frames = not machine.has_host and machine.hooks.instruments is None
        self._instruments = kit = self._find_instruments()
        # Its own, because a mod's listeners belong to that mod's frame, thread and budget.
        self._listeners = Listeners(kit.events, kit.problems)
        self._sections = ScriptSections(machine, kit.profiler, self.report)
        self._tellers: dict[str, Callable[..., object]] = {
            "emit": partial(kit.events.emit, by_mod=machine.is_confined),
            "set_time": self._set_time,
            "say": self._say,
            "write": kit.takers.write,
        }

    def _find_instruments(self) -> Instruments:
        machine = self._machine
        if machine.has_host:
            from scriptdbg.instruments.shared import instruments

            return instruments
        if not self._ends_frames:
            return cast(Instruments, machine.hooks.instruments)
        own = Instruments()
        dedicate(own, machine)
        return own

    def report(self, text: str, place: str) -> None:
        self._instruments.problems.report(text.replace("a NoneType", "null"), place)

    def begin_frame(self) -> None:
        if self._ends_frames:
            self._instruments.statistics.vitals.begin_work()

    def end_frame(self) -> None:
        if self._ends_frames:
            self._instruments.end_frame()
        self._listeners.deliver()

    def close(self) -> None:
        self._listeners.drop(self._owner)
        self._instruments.drop(self._owner)

    # Calls

    def tell(self, context: Context, method: str, arguments: Sequence[Value]) -> None:
        try:
            if method == "begin":
                self._sections.begin(context, *arguments)
            elif method == "end":
                self._sections.end(context, *arguments)
            else:
                self._tellers[method](*arguments)
        except Misuse as misuse:
            self.report(str(misuse), place_of(context))

    def _say(self, text: Value, channel: Value, verbosity: Value, color: Value) -> None:
        self._instruments.console.say(text, channel, verbosity, _spelled(color))

    def _set_time(self, seconds: Value) -> None:
        if self._machine.is_confined:
            raise Misuse("a mod cannot set the clock of the statistics, which is its host's")
        self._instruments.statistics.set_time(seconds)

    def ask(self, context: Context, method: str, arguments: Sequence[Value]) -> Value:
        try:
            if method == "graph":
                return self._instruments.statistics.lines(*arguments)
            if method == "messages":
                return [*map(_message, self._instruments.console.newest(*arguments))]
            commands = self._own_commands(context)
            if method == "complete":
                return commands.completed_lines(*arguments)
            return commands.answer(*arguments)
        except Misuse as misuse:
            self.report(str(misuse), place_of(context))
            return None

    def _own_commands(self, context: Context) -> Commands:
        """Made from the scripts' registrations alone, so that no host or client has a say."""
        view = copy.copy(self._instruments)
        view.is_on_main = lambda: context.is_main
        commands, registrations = Commands(view), live_of(self._machine).ordered()
        for key, (arguments, place, _) in registrations:
            callback = partial(OwnCallback, context, key, place)
            try:
                _set_in(commands, key, arguments, callback, None)
            except Misuse:  # It was reported when it was registered.
                continue
        return commands

    # Registrations

    def update(self, key: Key, arguments: Sequence[Value] | None, place: str) -> None:
        kit, owner, name = self._instruments, self._owner, key.name
        callback = partial(ScriptCallback, self._machine, key, place, owner)
        try:
            if key.method == LISTENER:  # In a run that can be replayed, the VM calls it.
                is_ours = arguments is not None and not live_of(self._machine).keeps_events
                self._listeners.set(name, callback("listener") if is_ours else None, owner)
            elif key.method == "set_taker":
                kit.takers.set(name, callback("taker") if arguments else None, owner)
            elif key.method == "set_always_on":
                is_on = arguments[1] if arguments else False
                kit.statistics.set_always_on(name, is_on, owner, by_mod=self._machine.is_confined)
            elif key.method == "tie":
                _, text, channel, verbosity, color = arguments or (name, "", "", 0, "")
                kit.console.tie(name, text, channel, verbosity, _spelled(color), owner)
            else:
                _set_in(kit.console.commands, key, arguments, callback, owner)
        except Misuse as misuse:
            self.report(str(misuse), place)


def _set_in(
    commands: Commands,
    key: Key,
    arguments: Sequence[Value] | None,
    callback: Callable[[str], Callback],
    owner: ScriptOutlet | None,
) -> None:
    """It passes over what is not about commands."""
    if key.method == MATCHER:
        commands.set_matcher(callback("matcher") if arguments else None, owner)
    elif key.method == "set_default_command":
        commands.set_default(callback("handler") if arguments else None, owner)
    elif key.method == "set_command":
        _, _, help, completer = arguments or (None, None, "", None)
        handler = callback("handler") if arguments else None
        asked = None if is_absent(completer) else callback("completer")
        commands.set(key.name, handler, help, asked, owner)


def _spelled(color: Value) -> Value:
    return f"#{color.to_bytes()[:3].hex()}" if isinstance(color, colors.Color) else color


def _message(fields: dict[Any, Any]) -> Dictionary:
    color = colors.from_text(fields["color"])
    return Dictionary({**fields, "color": _WHITE if color is None else color})
