"""The life of a process's target: its start, its end, and what a fork does to it.

All that the debugger will ever need is imported with this file, and nothing on the way to a stop,
when a parked thread may hold an import's lock.
"""

from __future__ import annotations

import atexit
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

import scriptdbg.server.handlers.scene
import scriptdbg.server.handlers.viewport
import scriptdbg.server.tcp
import scriptdbg.server.trio_transport  # noqa: F401
from scriptdbg.analysis.findings import EXIT_CODE, Findings
from scriptdbg.captures.registry import Captures
from scriptdbg.core import control, own_threads, switching
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.python import files
from scriptdbg.languages.python.host import PythonHost
from scriptdbg.process import (
    command_line,
    descriptors,
    environment,
    exit_codes,
    forks,
    isolation,
    plugins,
    target,
)
from scriptdbg.process.complaints import complain, give_up
from scriptdbg.process.startup_options import StartupOptions
from scriptdbg.process.target import Target
from scriptdbg.server.links import DoorError
from scriptdbg.server.listening import Server
from scriptdbg.server.profile_file import ProfileFile
from scriptdbg.server.ways import NOWHERE, Way
from scriptdbg_protocol.errors import BadMessage
from scriptdbg_protocol.schema import Struct
from scriptdbg_protocol.targets import USHER_VARIABLE

if TYPE_CHECKING:
    from scriptdbg.server.pair import Pair

CHILD_PATIENCE_SECONDS = 15.0
_CHECKED_FOR_RACES = ("scriptdbg_vm", "scriptdbg.game")
"""The second has the claims."""

_NewHost = Callable[[Debugger], PythonHost]

_family: str | None = None
"""What child processes are named after, if they are followed."""
_family_checks = Checks()
_family_way = Way()


def start_up() -> None:
    """The program has not begun, and runs when this returns."""
    if environment.OPTIONS_VARIABLE not in os.environ:
        inherited = Checks(*json.loads(os.environ.get(environment.CHECKS_VARIABLE, "[]")))
        way = Way(*json.loads(os.environ.get(environment.WAY_VARIABLE, "[]")))
        _follow_forks(
            os.environ.get(environment.FAMILY_VARIABLE, command_line.name()), inherited, way
        )
        if not command_line.is_multiprocessing_helper("forkserver") and (
            child := _start_as_child()
        ):
            _wait_for_start(child)
        return
    options = StartupOptions(*json.loads(os.environ[environment.OPTIONS_VARIABLE]))
    environment.restore(options.python_path)
    name, checks, way = (
        options.name or command_line.name(),
        Checks(*options.checks),
        Way(*options.way),
    )
    if options.follow_forks:
        _follow_forks(name, checks, way)
    new_host = PythonHost if options.debugpy_port is None else _start_debugpy(options.debugpy_port)
    try:
        started = _start(
            name,
            way,
            new_host,
            hold=options.wait,
            guest=options.guest_script,
            checks=checks,
        )
    except DoorError as error:
        if options.wait:
            give_up(str(error))
        complain(f"scriptdbg: {error}; running without the debugger")
        return
    _wait_for_start(started)


def listen(way: Sequence[str], *, wait: bool, follow_forks: bool, track_locks: bool) -> str:
    with target.changing():
        listening = target.current() or _start(command_line.name(), Way(*way), hold=wait)
        if listening.way.is_private:
            _open_beside(listening, Way(*way))
        if track_locks:
            listening.host.track_locks()
        if follow_forks or _family is not None:
            name = _family or listening.server.record.name
            _follow_forks(name, listening.debugger.checks, listening.way)
    if wait:
        listening.host.wait_for_client()
    return listening.server.record.address


def paired() -> tuple[Target, Pair]:
    """The process's target, which is started if need be, and its door for the program itself."""
    with target.changing():
        started = target.current() or _start(command_line.name(), Way(NOWHERE), hold=False)
        if started.pair is None:
            with started.host.inside():
                started.pair = isolation.load("scriptdbg.server.pair").Pair()
                started.server.add(started.pair)
        return started, started.pair


def _open_beside(started: Target, way: Way) -> None:
    with started.host.inside():
        with descriptors.low_numbers_reserved():
            door = isolation.call(way.open)
        started.way = way
        try:
            with descriptors.low_numbers_reserved():
                started.server.add(door)
        except DoorError as error:
            complain(f"scriptdbg: {error}")


def _start_debugpy(port: int) -> _NewHost:
    beside = isolation.load("scriptdbg.process.beside_debugpy")
    try:
        debugpy = beside.Debugpy(port)
    except beside.DebugpyError as error:
        give_up(str(error))
    return lambda debugger: beside.HostBesideDebugpy(debugger, debugpy)


def _start(
    name: str,
    way: Way,
    new_host: _NewHost = PythonHost,
    *,
    hold: bool,
    guest: str | None = None,
    checks: Checks | None = None,
) -> Target:
    debugger, captures = Debugger(hold, checks), Captures()
    with descriptors.low_numbers_reserved():
        server = Server(debugger, captures, name, isolation.call(way.open), threads=True)
    started = Target(debugger, captures, new_host(debugger), server, way)
    script = command_line.file()
    # An installed module, such as pytest, is a library even when it is the one that runs.
    if script and (not command_line.is_module() or files.is_own(os.path.realpath(script))):
        started.host.add_file(script)
    if guest is not None:
        started.host.language.add_guest_script(guest)
    if debugger.checks.profile is not None:
        with started.host.inside():
            debugger.feature(ProfileFile).begin(name)
        debugger.feature(ProfileFile).write_on_signals()
    target.set_current(started)
    try:
        with descriptors.low_numbers_reserved():
            server.start()
    except DoorError as error:
        if way.needs_record:
            _stop()
            raise
        complain(f"scriptdbg: {error}")
    return started


def _start_as_child() -> Target | None:
    """Gives the target if it is held for a client."""
    usher, deadline = os.environ.get(USHER_VARIABLE, ""), time.monotonic() + CHILD_PATIENCE_SECONDS

    def is_client_coming() -> bool:
        return os.path.exists(usher) and time.monotonic() < deadline

    is_expected = is_client_coming()
    try:
        name = f"{_family}-child-{os.getpid()}"
        started = _start(name, _family_way, hold=is_expected, checks=_family_checks)
    except DoorError as error:
        complain(f"scriptdbg: {error}; this child runs without the debugger")
        return None
    if not is_expected:
        return None
    with started.host.inside(), started.debugger.lock:
        control.start_if_neglected(started.debugger, is_client_coming)
    return started


def _wait_for_start(started: Target) -> None:
    try:
        started.host.wait_for_start()
    except KeyboardInterrupt:
        _stop(128 + signal.SIGINT)
        raise


def _stop(exit_code: int | None = None) -> None:
    if (ending := target.current()) is not None:
        known_code = ending.host.close()
        ending.debugger.finish()
        if ending.debugger.checks.races and sys.modules.keys().isdisjoint(_CHECKED_FOR_RACES):
            complain("scriptdbg: --races checked nothing: it is for GDScript, and none ran.")
        if exit_code is None and ending.debugger.feature(Findings).has_failed:
            known_code = EXIT_CODE
            exit_codes.replace_with(EXIT_CODE)
        target.set_current(None)
        # Ctrl-C ends the wait for a client that does not read. Our descriptors may be closed.
        with suppress(KeyboardInterrupt, OSError):
            ending.server.stop(known_code if exit_code is None else exit_code)
        ending.host.let_go()


def _follow_forks(name: str, checks: Checks, way: Way) -> None:
    """Children are reached, and checked for hangs, as their parent is."""
    global _family, _family_checks, _family_way
    _family_way = way.for_children()
    os.environ[environment.WAY_VARIABLE] = json.dumps(_family_way)
    _family_checks = Checks(
        dump_after=checks.dump_after,
        track_locks=checks.track_locks,
        ends_when_stuck=checks.ends_when_stuck,
    )
    os.environ[environment.CHECKS_VARIABLE] = json.dumps(_family_checks)
    _family = os.environ[environment.FAMILY_VARIABLE] = name.removesuffix(".py")
    os.environ.update(environment.startup_variables())


def _after_fork_in_child() -> None:
    """Only the thread that forked is here, and any lock may be held for ever."""
    own_threads.forget_all()
    switching.restore()
    forks.remove_warning_filter()
    if (inherited := target.current()) is not None:
        target.set_current(None)
        inherited.host.abandon()
        inherited.server.abandon()
        inherited.host.let_go()
    if _family is not None and not forks.is_about_to_exec(sys._getframe().f_back):
        child = _start_as_child()
        setattr(os, "_exit", _exit_child)  # noqa: B010
        if child is not None:
            child.host.wait_until_started(sys._getframe())


def _exit_child(status: int) -> NoReturn:
    """Stands for `os._exit`, which is how a forked child ends. That runs no exit handler."""
    if isinstance(status, int):
        _stop(status)
    os._exit(status)  # Ours is still the true one.


def _read_annotations(struct: type[Struct]) -> None:
    """A structure does so at its first use, which is too late if the program has a `typing.py`:
    from 3.14, making a union has C look for that name."""
    for each in struct.__subclasses__():
        with suppress(BadMessage):
            each.from_wire({}, each.__name__)
        _read_annotations(each)


if isolation.is_shadowed("typing"):
    _read_annotations(Struct)
plugins.watch_for_interpreters()
atexit.register(_stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=forks.hide_own_threads, after_in_child=_after_fork_in_child)
