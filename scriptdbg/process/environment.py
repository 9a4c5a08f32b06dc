"""The environment variables that make a new Python start the debugger before its program."""

from __future__ import annotations

import os

from scriptdbg.process import isolation

# `startup/sitecustomize.py` spells these two out, since an old Python cannot import this file.
LIBRARIES_VARIABLE = "_SCRIPTDBG_LIBRARIES"
OPTIONS_VARIABLE = "_SCRIPTDBG_OPTIONS"
"""Only the process that `scriptdbg run` becomes has it. One without it is a followed child."""
FAMILY_VARIABLE = "_SCRIPTDBG_FAMILY"
"""What followed children are named after."""
CHECKS_VARIABLE = "_SCRIPTDBG_CHECKS"
"""What they inherit of the parent's checks, as JSON."""
WAY_VARIABLE = "_SCRIPTDBG_WAY"
"""Which door they open, as JSON."""

_STARTUP_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")


def startup_variables() -> dict[str, str]:
    """What to add to this process's environment."""
    theirs = os.environ.get("PYTHONPATH")
    folders = theirs.split(os.pathsep) if theirs else []
    folders = [_STARTUP_FOLDER, *(each for each in folders if each != _STARTUP_FOLDER)]
    return {
        "PYTHONPATH": os.pathsep.join(folders),
        LIBRARIES_VARIABLE: os.pathsep.join(isolation.library_path()),
    }


def restore(python_path: str | None) -> None:
    """Take the variables out again, given what PYTHONPATH was before them."""
    del os.environ[LIBRARIES_VARIABLE], os.environ[OPTIONS_VARIABLE]
    if python_path is None:
        del os.environ["PYTHONPATH"]
    else:
        os.environ["PYTHONPATH"] = python_path
