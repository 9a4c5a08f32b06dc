"""The arguments of `launch` and `attach`. They go by debugpy's names."""

from __future__ import annotations

import os
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass

from scriptdbg_editor.dap.arguments import Arguments, Refusal
from scriptdbg_protocol.address import LOOPBACK

_TERMINALS = {
    "internalConsole": None,
    "integratedTerminal": "integrated",
    "externalTerminal": "external",
}
_REDIRECTIONS = {"<", ">"}
_SHELL_SIGNS = set("<>|$`*?~")


@dataclass(frozen=True, kw_only=True)
class Configuration:
    stop_on_entry: bool
    just_my_code: bool
    redirect_output: bool
    """Whether the editor's console shows what the program prints somewhere else."""
    path_mappings: tuple[tuple[str, str], ...] = ()
    """Each a local folder, and what the target calls it."""


@dataclass(frozen=True, kw_only=True)
class Launch(Configuration):
    program: str
    """An absolute path, or a module's name."""
    is_module: bool
    args: tuple[str, ...]
    shell_words: str | None
    """In place of `args`, where they need a shell."""
    cwd: str
    env: dict[str, str | None]
    python: str | None
    python_args: tuple[str, ...]
    terminal: str | None
    """The kind that the editor is to run it in, if any."""
    sub_process: bool
    no_debug: bool
    call: str | None
    frames: int | None
    stubs: tuple[str, ...]
    no_threads: bool
    races: bool
    track_locks: bool
    dump_after: float | None
    profile: str | None
    seed: int | None
    record: str | None
    project: str | None
    new_scripts: bool


@dataclass(frozen=True, kw_only=True)
class Attach(Configuration):
    target: str | None
    token: str | None


def read_launch(given: Arguments) -> Launch:
    for name, value in given.fields.items():
        _check_passable(name, value)
    program, module, cwd = given.text("program"), given.text("module"), given.text("cwd")
    if bool(program) == bool(module):
        raise Refusal('give either "program", a file, or "module", the name of a Python module')
    if cwd is not None and not os.path.isdir(cwd):
        raise Refusal(f'"cwd" is {cwd}, and there is no such folder')
    if program is not None:
        program = os.path.abspath(os.path.join(cwd or "", program))
        if not os.path.exists(program):
            raise Refusal(f"the program {program} does not exist")
    if (console := given.get("console", "internalConsole")) not in _TERMINALS:
        raise Refusal(f'"console" must be one of {", ".join(_TERMINALS)}, not {console!r:.80}')
    cwd = os.path.abspath(cwd or os.path.dirname(program or ""))
    python, *python_args = _python(given) or [""]
    args, shell_words = _args(given, in_terminal=_TERMINALS[console] is not None)
    return Launch(
        stop_on_entry=given.get("stopOnEntry", False),
        just_my_code=given.get("justMyCode", True),
        program=program or module or "",
        is_module=module is not None,
        args=() if shell_words else tuple(args),
        shell_words=shell_words,
        cwd=cwd,
        env=_read_env_file(given.text("envFile"), cwd) | _env(given.child("env")),
        python=python or None,
        python_args=(*python_args, *given.words("pythonArgs")),
        terminal=_TERMINALS[console],
        redirect_output=given.get("redirectOutput", False),
        sub_process=given.get("subProcess", True),
        no_debug=given.get("noDebug", False),
        call=given.text("call"),
        frames=given.optional("frames", int),
        stubs=tuple(given.words("stubs")),
        no_threads=given.get("noThreads", False),
        races=given.get("races", False),
        track_locks=given.get("trackLocks", True),
        dump_after=given.seconds("dumpAfter"),
        profile=given.text("profile"),
        seed=given.optional("seed", int),
        record=given.text("record"),
        project=given.text("project"),
        new_scripts=given.get("newScripts", False),
    )


def read_attach(given: Arguments) -> Attach:
    if given.fields.get("listen") is not None:
        raise Refusal('"listen" is not supported: a program listens, and "connect" reaches it')
    where = given.child("connect") if given.fields.get("connect") is not None else given
    host, port = where.text("host") or LOOPBACK, where.text("port")
    address = port and (f"[{host.strip('[]')}]:{port}" if ":" in host else f"{host}:{port}")
    if where is not given and address is None:
        raise Refusal('"connect.port" is missing')
    targets = [each for each in (given.text("target"), given.text("processId"), address) if each]
    if len(targets) > 1:
        raise Refusal('give only one of "target", "processId" and "connect"')
    return Attach(
        stop_on_entry=given.get("stopOnEntry", False),
        just_my_code=given.get("justMyCode", True),
        redirect_output=given.get("redirectOutput", True),
        path_mappings=tuple(
            (each.need("localRoot", str), each.need("remoteRoot", str))
            for each in given.children("pathMappings")
        ),
        target=next(iter(targets), None),
        token=given.text("token"),
    )


def _check_passable(name: str, value: object) -> None:
    """A process cannot be given a NUL, or text that its file system cannot spell."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    for each in value if isinstance(value, list) else [value]:
        with suppress(UnicodeError):
            if not isinstance(each, str) or b"\0" not in os.fsencode(each):
                continue
        raise Refusal(f'"{name}" has {each!a:.80}, which cannot be passed to a program')


def _python(given: Arguments) -> list[str]:
    if type(given.fields.get("python")) is list:
        return given.words("python")
    python = given.text("python") or given.text("pythonPath")
    return [python] if python else []


def _args(given: Arguments, *, in_terminal: bool) -> tuple[list[str], str | None]:
    """The words, and the line that a shell must read instead, if one must."""
    has_shell = sys.platform != "win32"
    if type(line := given.fields.get("args")) is not str:
        words = given.words("args")
        if has_shell and in_terminal and not _REDIRECTIONS.isdisjoint(words):  # As VS Code has it.
            return words, " ".join(it if it in _REDIRECTIONS else shlex.quote(it) for it in words)
        return words, None
    try:
        words = shlex.split(line if has_shell else line.replace("\\", "\\\\"))
    except ValueError as error:
        raise Refusal(f'"args" cannot be split into words: {error}') from None
    return words, line if has_shell and not _SHELL_SIGNS.isdisjoint(line) else None


def _env(given: Arguments) -> dict[str, str | None]:
    if bad := [name for name in given.fields if not name or "=" in name]:
        raise Refusal(f'"env" has {bad[0]!r:.80}, which cannot name a variable')
    return {
        name: None if value is None else given.text(name) or ""
        for name, value in given.fields.items()
    }


def _read_env_file(path: str | None, cwd: str) -> dict[str, str | None]:
    """One that is missing is empty, since configurations name `.env` just in case."""
    if path is None:
        return {}
    from dotenv import dotenv_values  # Slow to import.

    try:
        values = dotenv_values(os.path.join(cwd, path), encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise Refusal(f'cannot read "envFile", {path}: {error}') from None
    _check_passable("envFile", values)
    return {name: value for name, value in values.items() if value is not None}
