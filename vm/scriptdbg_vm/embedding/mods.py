"""A host's mods."""

from __future__ import annotations

import math
import os
import sys
import threading
import traceback
from collections.abc import Callable as Function
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO, cast

from scriptdbg_vm.embedding import watching
from scriptdbg_vm.embedding.api import Api
from scriptdbg_vm.embedding.errors import ModError
from scriptdbg_vm.embedding.handles import Limit, Request, ScriptObject
from scriptdbg_vm.embedding.machine import Closed, ModMachine, Settings, checked_budget
from scriptdbg_vm.engine.state import FRAMES_PER_SECOND
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.syntax.source import script_stem
from scriptdbg_vm.tapes.tape import TapeError

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.taping.recorder import RecordedMachine

_MAIN_SCRIPTS = ("main.gd", "main.graph.json")
_TAPE_SUFFIX = ".tape"
_SEEDS = range(1 << 53)
_RANDOM_SEEDS = 1_000_000


class Mods:
    """The mods of a program, and what they may use of it. Iterating gives those that are loaded.

    The thread that makes it is the mods' main thread, which alone loads, reloads and unloads them
    and calls `frame`. Any thread may call a mod.

    `api` maps global names to functions, constants and exposed objects. `budget` limits the steps
    of each call, and of each mod's frame. `on_error` gets the errors that no call can raise, and
    by default prints them. Scripts print to `stdout`, and log warnings to `stderr`.
    """

    def __init__(
        self,
        api: Mapping[str, object] | None = None,
        *,
        budget: int | None = None,
        on_error: Function[[ModError], object] | None = None,
        stdout: TextIO | None = None,
        stderr: TextIO | None = None,
    ) -> None:
        if on_error is not None and not callable(on_error):
            raise TypeError(f"on_error must be callable, and is a {type(on_error).__name__}")
        self._settings = Settings(
            Api({} if api is None else api),
            checked_budget(budget),
            on_error or partial(_print_error, stderr),
            stdout,
            stderr,
            threading.get_ident(),
        )
        self._loaded: tuple[Mod, ...] = ()  # Replaced whole, so that any thread can read it.
        self._replaced: list[
            ModMachine
        ] = []  # By a reload, while calls were still running in them.
        self._in_frame = False

    def expose(
        self,
        cls: type,
        *,
        read: Iterable[str] = (),
        write: Iterable[str] = (),
        call: Iterable[str] = (),
        name: str | None = None,
    ) -> None:
        """Let mods hold instances of a class, and reach these attributes and methods of theirs."""
        if self._loaded:
            raise RuntimeError("expose classes before loading a mod")
        self._settings.api.expose(cls, name, read, write, call)

    def load(
        self,
        path: str | os.PathLike[str],
        *,
        record: str | os.PathLike[str] | None = None,
        seed: int | None = None,
    ) -> Mod:
        """Load and start a script or a graph, or a folder's main one. Raises `ModError`.

        `record` names a tape, which replays the mod with no host. `seed` then decides its luck and
        the order of its threads, and by default is random.
        """
        self._check_thread("load")
        if seed is not None and (record is None or type(seed) is not int or seed not in _SEEDS):
            raise ValueError(f"a seed needs `record`, and is an int from 0 to 2**53 - 1: {seed!r}")
        tape = None if record is None else Path(os.path.abspath(record))
        if tape is not None and tape.suffix != _TAPE_SUFFIX:
            raise ValueError(f"the name of a tape ends in {_TAPE_SUFFIX}, unlike {tape.name!r}")
        if tape is not None and any(each._tape == tape for each in self._loaded):
            raise ValueError(f"another mod is being recorded to {tape}")
        if tape is not None:
            _check_destination(tape)
        file = Path(os.path.abspath(path))
        mod = Mod(self, _main_script_in(file) if os.path.isdir(file) else file, tape, seed)
        self._loaded += (mod,)
        return mod

    def frame(self, delta: float = 1 / FRAMES_PER_SECOND) -> None:
        """Move every mod on by `delta` seconds, and poll the debugger if there is one."""
        self._check_thread("frame")
        if not 0 <= delta < math.inf:
            raise ValueError(f"delta must be the seconds since the last frame, not {delta!r}")
        if self._in_frame:
            raise RuntimeError("frame() cannot be called from within a frame")
        self._in_frame = True
        try:
            errors = [error for mod in self._loaded for error in mod._frame(float(delta))]
        finally:
            self._in_frame = False
        errors += self._close_replaced()
        watching.frame_ended()
        self._report(errors)

    def close(self) -> None:
        """Unload every mod, the newest first."""
        self._check_thread("close")
        errors: list[ModError] = []
        while self._loaded:
            errors += self._unload(self._loaded[-1])
        self._report(errors)

    def __iter__(self) -> Iterator[Mod]:
        return iter(self._loaded)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _unload(self, mod: Mod) -> list[ModError]:
        if mod not in self._loaded:
            return []
        self._loaded = tuple(each for each in self._loaded if each is not mod)
        doomed = [each for each in self._replaced if each.mod is mod]
        self._replaced = [each for each in self._replaced if each.mod is not mod]
        return [error for machine in (*doomed, mod._machine()) for error in machine.close()]

    def _close_replaced(self) -> list[ModError]:
        errors: list[ModError] = []
        waiting, self._replaced = self._replaced, []
        for machine in waiting:
            if (found := machine.close_if_idle()) is None:
                self._replaced.append(machine)
            errors += found or ()
        return errors

    def _report(self, errors: Iterable[ModError]) -> None:
        for error in errors:
            self._settings.on_error(error)

    def _check_thread(self, method: str) -> None:
        if threading.get_ident() != self._settings.main_thread:
            raise RuntimeError(f"{method}() is only for the thread that made the Mods")


def _check_destination(tape: Path) -> None:
    from scriptdbg_vm.tapes import files

    try:
        files.check_destination(tape)
    except TapeError as error:
        raise ValueError(str(error)) from None


def _main_script_in(folder: Path) -> Path:
    paths = [folder / name for name in _MAIN_SCRIPTS]
    return next(filter(os.path.lexists, paths), paths[0])


class Mod(ScriptObject):
    """A loaded mod, which `Mods.load` makes. It stands for the instance of its main script."""

    def __init__(self, mods: Mods, path: Path, tape: Path | None, seed: int | None) -> None:
        self.path = path
        """The main script."""
        self.name = path.parent.name if path.name in _MAIN_SCRIPTS else script_stem(path)
        self._mods = mods
        self._tape, self._seed = tape, seed
        self._current = self._new_machine(tape)
        self._current.start(path)

    def _new_machine(self, tape: Path | None) -> ModMachine:
        """`tape` is where its recording goes, if anywhere yet."""
        if self._tape is None:
            return ModMachine(self, self.path.parent, self._mods._settings)
        from scriptdbg_vm.embedding.taping.recorder import RecordedMachine

        seed = int.from_bytes(os.urandom(8)) % _RANDOM_SEEDS if self._seed is None else self._seed
        return RecordedMachine(self, self.path.parent, self._mods._settings, tape, seed)

    def save_tape(self, path: str | os.PathLike[str] | None = None) -> None:
        """Write the recording so far, by default to its own file. Raises `ModError`."""
        if self._tape is None:
            raise ModError(self, "The mod is not being recorded. Load it with `record`.")
        cast("RecordedMachine", self._current).save_tape(Path(self._tape if path is None else path))

    def reload(self) -> None:
        """Start afresh from the files. If that raises `ModError`, the old code runs on."""
        mods = self._mods
        mods._check_thread("reload")
        if self not in mods._loaded:
            raise ModError(self, "The mod has been unloaded.")
        fresh = self._new_machine(None)
        fresh.start(self.path)
        if self not in mods._loaded:  # Its start-up had the host unload it.
            mods._report(fresh.close())
            return
        if self._tape is not None:
            previous = self._tape.with_suffix(f".previous{_TAPE_SUFFIX}")
            cast("RecordedMachine", self._current).move_tape(previous)
            cast("RecordedMachine", fresh).move_tape(self._tape)
        mods._replaced.append(self._current)
        self._current = fresh
        mods._report(mods._close_replaced())

    def unload(self) -> None:
        """Free its tree and stop its threads. Calls that are under way raise `ModError`."""
        self._mods._check_thread("unload")
        self._mods._report(self._mods._unload(self))

    def _frame(self, delta: float) -> list[ModError]:
        return self._current.run_frame(delta)

    def _machine(self) -> ModMachine:
        return self._current

    def _instance(self, machine: ModMachine) -> Object | None:
        return machine.instance

    def _visit(self, request: Request, budget: Limit) -> Any:
        while True:
            machine = self._current
            try:
                return machine.call(request, budget)
            except Closed:
                if machine is self._current:  # Else a reload has just overtaken this call.
                    raise

    def __repr__(self) -> str:
        return f"<Mod {self.name}>"


def _print_error(stream: TextIO | None, error: ModError) -> None:
    traceback.print_exception(error, file=stream or sys.stderr)
