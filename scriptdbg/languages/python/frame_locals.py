"""Reading and writing a frame's local variables."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Mapping
from types import FrameType


def read_locals(frame: FrameType) -> Mapping[str, object]:
    return dict(frame.f_locals)


def write_local(frame: FrameType, name: str, value: object) -> None:
    frame.f_locals[name] = value
    if sys.version_info < (3, 13):
        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), 0)


def prevent_write_back(frame: FrameType) -> None:
    """Before a thread parks in a trace function."""
