"""Python's sources and values, as the core asks for them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.hits import CONDITION_SECONDS
from scriptdbg.core.language import Language, Preview, Site, Source, Variable
from scriptdbg.core.leash import Leash
from scriptdbg.languages.python import evaluation, files, interrupts, values
from scriptdbg.languages.python.files import File
from scriptdbg.languages.python.source import PythonSource, read_text

NAME = "python"
_SWITCH_SECONDS = 1e-4
_ROUNDING_SECONDS = 1e-7
"""Python rounds the interval down to a microsecond."""


class PythonLanguage(Language):
    name = NAME

    def __init__(self, debugger: Debugger, on_settled: Callable[[], None]) -> None:
        self.armed: set[Site] = set()
        self.scratch: dict[str, object] = {}
        """The names that evaluations have made. They go with the last client."""
        self._specs: dict[str, object] = {}
        self._debugger = debugger
        self._on_settled = on_settled
        self._roots = [Path(os.path.realpath(os.curdir))] if os.path.exists(os.curdir) else []
        files.forget_sources()

    def add_script(self, path: str) -> None:
        """The main script's folder is the project's."""
        file = files.named(os.path.join(os.getcwd(), path))
        file.is_own = True  # Wherever it lies.
        self._roots.insert(0, Path(file.real_path).parent)
        self.add_file(file)

    def add_file(self, file: File) -> None:
        file.is_known = True
        self._debugger.add_source(PythonSource(self, file))

    def add_files(self, running: list[str]) -> None:
        """These, and the modules that were imported or reloaded while nobody was looking."""
        modules = dict(_module_files())
        for name, spec in modules.items():
            if self._specs.get(name, spec) is not spec and files.named(name).is_own:
                files.named(name).is_known = False  # It has been reloaded.
        self._specs = modules
        names = [name for name in (*running, *modules) if not files.is_known(name)]
        if names:
            with _quick_switches():
                for file in map(files.named, names):
                    if not file.is_known:
                        self.add_file(file)

    def locate(self, spelling: str) -> Path | None:
        found = (root / spelling for root in self._roots if "://" not in spelling)
        return next(filter(os.path.isfile, found), None)

    def project_text(self, path: Path) -> str | None:
        is_inside = ".." not in path.parts and any(map(path.is_relative_to, self._roots))
        is_script = is_inside and path.suffix == ".py" and os.path.isfile(path)
        return read_text(str(path)) if is_script else None

    def unloaded_source(self, path: Path) -> Source | None:
        if self.project_text(path) is None:
            return None
        return PythonSource(self, File(str(path), str(path)))

    def arm(self, site: Site) -> None:
        self.armed.add(site)

    def disarm(self, site: Site) -> None:
        self.armed.discard(site)

    def settled(self) -> None:
        self._on_settled()

    def preview(self, value: object) -> Preview:
        return values.preview(value)

    def children(self, value: object, start: int, count: int) -> Sequence[Variable]:
        return values.children(value, start, count)

    def is_true(self, value: object) -> bool:
        if type(value) is bool:
            return value
        leash = Leash(self._debugger.new_parker(), CONDITION_SECONDS)
        return interrupts.run_leashed(lambda: evaluation.contained(bool, value), leash)

    def to_text(self, value: object) -> str:
        return values.to_text(value)


def _module_files() -> Iterator[tuple[str, object]]:
    for module in sys.modules.copy().values():
        if issubclass(type(module), ModuleType):  # `getattr` would set a lazy module loading.
            names = object.__getattribute__(module, "__dict__")
            if type(name := names.get("__file__")) is str and name.endswith(".py"):
                yield name, names.get("__spec__")


@contextmanager
def _quick_switches() -> Iterator[None]:
    """After each of hundreds of looks at the disk, a busy thread would keep the GIL for 5 ms."""
    theirs = sys.getswitchinterval()
    sys.setswitchinterval(min(theirs, _SWITCH_SECONDS))
    ours = sys.getswitchinterval()
    try:
        yield
    finally:
        if sys.getswitchinterval() == ours:
            sys.setswitchinterval(theirs + _ROUNDING_SECONDS)
