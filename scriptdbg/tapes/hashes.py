"""A line for each frame, with a hash of its scene and one of its picture."""

from __future__ import annotations

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from scriptdbg.tapes.lines import numbered_lines
from scriptdbg.tapes.scene import scene_of
from scriptdbg_vm.engine.picture import Picture
from scriptdbg_vm.engine.program import Program
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.tapes.tape import TapeError

_LINE = re.compile(r"frame ([0-9]{1,10}) state ([0-9a-f]{16}) draw ([0-9a-f]{16})")
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class FrameHash(NamedTuple):
    frame: int
    state: str
    draw: str

    def __str__(self) -> str:
        return f"frame {self.frame} state {self.state} draw {self.draw}"


class Hasher:
    """Use it on main, between frames."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._picture: Picture | None = None

    def frame(self, frames: int) -> FrameHash:
        return FrameHash(frames, self.state(), self.draw())

    def state(self) -> str:
        return _hash(scene_of(self._program))

    def draw(self) -> str:
        if (tree := engine_of(self._program.machine).tree) is None:
            return _hash(None)
        self._picture = picture = Picture(tree, self._picture)
        width, height, _ = picture.display
        return _hash([width, height, picture.background, picture.commands, picture.omitted])


def _hash(data: object) -> str:
    return hashlib.sha256(_encode(data).encode()).hexdigest()[:16]


def read_hashes(path: Path) -> list[FrameHash]:
    """Other lines are the program's own. Raises `TapeError`."""
    found: list[FrameHash] = []
    for number, line in numbered_lines(path):
        if match := _LINE.fullmatch(line.strip()):
            frame = int(match[1])
            if frame != len(found):
                raise TapeError(
                    f"{path}:{number} has the hashes of frame {frame}, where those of frame "
                    f"{len(found)} belong. It must hold the whole of one replay."
                )
            found.append(FrameHash(frame, match[2], match[3]))
    if not found:
        raise TapeError(
            f"{path} has no hashes. Make them with `scriptdbg tape replay TAPE --hashes`."
        )
    return found
