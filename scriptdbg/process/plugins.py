"""Installs each language's adapter in a target, once the program has imported its interpreter."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import PathFinder
from operator import attrgetter

from scriptdbg import plugin
from scriptdbg.process import entry_points, isolation, target
from scriptdbg.process.complaints import complain
from scriptdbg.process.entry_points import EntryPoint
from scriptdbg.process.target import Target

Installer = Callable[[Target], object]


def watch_for_interpreters() -> None:
    """Call it once in a process."""
    installers: dict[str, Installer] = {"scriptdbg_vm": _install_gdscript}
    for name, adapter in entry_points.find([*sys.path, *isolation.library_path()]).items():
        if not name.startswith("."):  # That is a suffix.
            installers.setdefault(name, partial(_install_plugin, adapter))
    for interpreter, installer in installers.items():
        install = partial(_install, interpreter, installer)
        target.when_imported(interpreter, partial(target.when_started, install))


def _install(interpreter: str, installer: Installer, started: Target) -> None:
    with started.host.inside():
        try:
            installer(started)
        except (Exception, SystemExit) as error:
            why = f"{type(error).__name__}: {error}"
            complain(f"scriptdbg: cannot debug {interpreter}'s scripts; its plug-in raised {why}")


def _install_gdscript(started: Target) -> None:
    adapter = isolation.load("scriptdbg.languages.gdscript.embedded")
    adapter.install(started.debugger, started.captures)


def _install_plugin(adapter: EntryPoint, started: Target) -> None:
    package = adapter.module.partition(".")[0]
    is_only_ours = package not in sys.modules and isolation.find(package) is None
    if is_only_ours and (spec := PathFinder.find_spec(package, isolation.library_path())):
        isolation.instantiate(spec, package)
    install = attrgetter(adapter.attribute)(importlib.import_module(adapter.module))
    debugger = plugin.Debugger(started)
    try:
        install(debugger)
    except BaseException:
        debugger._withdraw()
        raise
