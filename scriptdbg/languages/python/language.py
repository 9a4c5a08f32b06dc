"""Python's sources and values, as the core asks for them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import FunctionType, ModuleType

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.hits import CONDITION_SECONDS
from scriptdbg.core.language import Language, Preview, Site, Source, Variable
from scriptdbg.core.leash import Leash
from scriptdbg.core.switching import quick_switches
from scriptdbg.languages.python import evaluation, files, interrupts, values
from scriptdbg.languages.python.files import File
from scriptdbg.languages.python.source import PythonSource, read_text
from scriptdbg.languages.python.values import static

NAME = "python"


class PythonLanguage(Language):
    name = NAME
    script_suffixes: tuple[str, ...] = (".py", ".gd", ".graph.json")
    """A mod's scripts are the project's too, before any of them is loaded."""

    def __init__(self, debugger: Debugger, on_settled: Callable[[], None]) -> None:
        self.armed: set[Site] = set()
        self.scratch: dict[str, object] = {}
        """The names that evaluations have made. They go with the last client."""
        self._specs: dict[str, object] = {}
        self._script: PythonSource | None = None
        self._debugger = debugger
        self._on_settled = on_settled
        self._roots = [Path(os.path.realpath(os.curdir))] if os.path.exists(os.curdir) else []
        files.forget_sources()

    def add_script(self, path: str) -> None:
        """The main script's folder is the project's."""
        file = files.named(os.path.join(os.getcwd(), path))
        file.is_own = True  # Wherever it lies.
        self._roots.insert(0, Path(file.real_path).parent)
        self._script = self.add_file(file, is_about_to_run=True)

    def add_guest_script(self, path: str) -> None:
        """Likewise, for a program in a language whose plug-in is yet to be loaded."""
        real_path = Path(os.path.realpath(path))
        self._roots.insert(0, real_path.parent)
        self.script_suffixes += (real_path.suffix or real_path.name,)

    def reread_script(self) -> None:
        """The user may have edited it while the program waited to start."""
        script = self._script
        if script is not None and read_text(script.file.real_path) != script.text:
            self._script = self.add_file(script.file, is_about_to_run=True)

    def add_file(self, file: File, *, is_about_to_run: bool = False) -> PythonSource:
        file.is_known = True
        source = PythonSource(self, file, is_about_to_run)
        self._debugger.add_source(source)
        return source

    def add_files(self, running: list[str]) -> None:
        """These, and the modules that were imported or reloaded while nobody was looking."""
        modules = dict(_module_files())
        for name, spec in modules.items():
            if self._specs.get(name, spec) is not spec and files.named(name).is_own:
                files.named(name).is_known = False  # It has been reloaded.
        self._specs = modules
        names = [name for name in (*running, *modules) if not files.is_known(name)]
        if names:
            with quick_switches():
                for file in map(files.named, names):
                    if not file.is_known:
                        self.add_file(file)

    def locate(self, spelling: str) -> Path | None:
        found = (root / spelling for root in self._roots if "://" not in spelling)
        return next(filter(os.path.isfile, found), None)

    def project_text(self, path: Path) -> str | None:
        is_inside = ".." not in path.parts and any(map(path.is_relative_to, self._roots))
        is_script = is_inside and path.name.endswith(self.script_suffixes) and os.path.isfile(path)
        return read_text(str(path)) if is_script else None

    def unloaded_source(self, path: Path) -> Source | None:
        if path.suffix != ".py" or self.project_text(path) is None:
            return None
        return PythonSource(self, File(str(path), str(path)))

    def project_folders(self) -> Sequence[Path]:
        return self._roots[:1]

    def script_defining(self, value: object) -> str | None:
        cls = type(value)
        module = sys.modules.get(static.module_name(cls))
        name = None if module is None else static.instance_dict(module).get("__file__")
        if type(name) is not str:  # A plug-in may be run with no entry in `sys.modules`.
            methods = (it for it in [*static.class_dict(cls).values()] if type(it) is FunctionType)
            name = next((each.__code__.co_filename for each in methods), "")
        file = files.named(name)
        return file.path if file.is_own else None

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
