"""Running a Python program by becoming the Python that runs it.

Python itself then sets up argv, `__main__`, `sys.path`, the streams and the signals, and gives the
exit code and the traceback. The debugger gets in first, through `startup/sitecustomize.py`.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from scriptdbg.process import entry_points, environment
from scriptdbg.process.complaints import complain
from scriptdbg.process.startup_options import StartupOptions

_ENVIRONMENT_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX")
_PLACES_IN_AN_ENVIRONMENT = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")
_PROJECT_ENVIRONMENTS = (".venv", "venv")
_TOOL_RECEIPTS = ("pipx_metadata.json", "uv-receipt.toml")
_PYTHON_SUFFIXES = ("", ".py", ".pyc", ".pyw", ".pyz", ".zip")
_COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")
_SHUTS_US_OUT = re.compile(r"-[bBdiOPqRsuvx]*[EIS]")


class LaunchError(Exception):
    """Its text names the cause."""


def run(
    file: str,
    args: Sequence[str],
    *,
    is_module: bool,
    chosen_python: str | None,
    python_args: Sequence[str],
    options: StartupOptions | None,
) -> NoReturn:
    """With no options, it runs with no debugger."""
    python = _find_python(chosen_python)
    if options is not None and (word := next(filter(_SHUTS_US_OUT.match, python_args), None)):
        raise LaunchError(f"With {word}, Python would skip the start-up file of the debugger.")
    opening = ["-m"] if is_module else ["--"] if file.startswith("-") else []
    if not is_module and (found := _find_runner(file, python, may_use_ours=chosen_python is None)):
        python, runner = found
        call = f"import sys, {runner.module}; sys.exit({runner.module}.{runner.attribute}())"
        opening = ["-P", "-c", call]
        options = options and options._replace(name=os.path.basename(file), guest_script=file)
    _become([python, *python_args, *opening, file, *args], options)


def _find_python(chosen: str | None) -> str:
    """The one that was chosen, else the active environment's, else ours."""
    if chosen is None:
        # A conda environment need not have a Python.
        active = filter(None, map(os.environ.get, _ENVIRONMENT_VARIABLES))
        return next(filter(None, map(_python_in, active)), None) or _own_python()
    if found := shutil.which(chosen) or _python_in(chosen):
        return found
    if os.path.isdir(chosen):
        raise LaunchError(f"{chosen} is a folder, but not a virtual environment.")
    if os.path.exists(chosen):
        raise LaunchError(f"{chosen} is not executable.")
    raise LaunchError(f"There is no Python at {chosen!r}, nor one of that name on PATH.")


def _own_python() -> str:
    """An environment that pipx or uv made for us has none of the project's packages."""
    is_tool = any(os.path.exists(os.path.join(sys.prefix, each)) for each in _TOOL_RECEIPTS)
    if is_tool and (project := next(filter(_python_in, _PROJECT_ENVIRONMENTS), None)):
        complain(
            "scriptdbg: No environment is active, so this runs in scriptdbg's own. "
            f"To use {project}, activate it or give --python {project}."
        )
    return sys.executable


def _find_runner(
    file: str, python: str, *, may_use_ours: bool
) -> tuple[str, entry_points.EntryPoint] | None:
    """The plug-in that claims a file's suffix, and a Python that has it installed."""
    suffix = os.path.splitext(file)[1]
    if suffix in _PYTHON_SUFFIXES or not os.path.isfile(file):
        return None
    has_own_path = python != sys.executable or sys.flags.ignore_environment
    if has_own_path and (theirs := entry_points.find(_path_of(python)).get(suffix)):
        return python, theirs
    ours = entry_points.find(sys.path).get(suffix)
    if ours and not may_use_ours and python != sys.executable:
        raise LaunchError(f"{suffix} files are run by {ours.module}, which {python} does not have.")
    return ours and (sys.executable, ours)


def _path_of(python: str) -> list[str]:
    import subprocess

    command = [python, "-c", "import sys; print('\\n'.join(sys.path))"]
    try:
        listing = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    except OSError as error:
        raise LaunchError(f"Cannot run {python}: {error.strerror}.") from None
    return os.fsdecode(listing).splitlines()


def _become(command: list[str], options: StartupOptions | None) -> NoReturn:
    variables = _inherited_variables()
    if options is not None:
        options = options._replace(python_path=os.getenv("PYTHONPATH"))
        variables |= environment.startup_variables()
        variables[environment.OPTIONS_VARIABLE] = json.dumps(options)
    try:
        if sys.platform == "win32":  # It has no true exec.
            _run_as_child(command, variables)
        os.execve(command[0], command, variables)
    except OSError as error:
        raise LaunchError(f"Cannot run {command[0]}: {error.strerror}.") from None


def _python_in(folder: str) -> str | None:
    places = (os.path.abspath(os.path.join(folder, each)) for each in _PLACES_IN_AN_ENVIRONMENT)
    return next(filter(os.path.isfile, places), None)


def _inherited_variables() -> dict[str, str]:
    """The environment as we were given it.

    In the C locale, Python turns on UTF-8 mode and sets LC_CTYPE. A Python that inherited the
    second would not do the first.
    """
    variables = dict(os.environ)
    was_asked_for = variables.get("PYTHONUTF8") or "utf8" in sys._xoptions
    was_in_c_locale = sys.flags.utf8_mode and not was_asked_for and sys.version_info < (3, 15)
    if was_in_c_locale and variables.get("LC_CTYPE") in _COERCED_LOCALES:
        variables["LC_CTYPE"] = "C"
    return variables


def _run_as_child(command: Sequence[str], variables: dict[str, str]) -> NoReturn:
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # The console sends it to the child too.
    sys.exit(subprocess.call(command, env=variables))
