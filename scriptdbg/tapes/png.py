"""One frame of a replay as a picture."""

from __future__ import annotations

from scriptdbg_editor import ClientError, files
from scriptdbg_editor.features.picture import to_png
from scriptdbg_protocol.structs import DrawList
from scriptdbg_vm.engine.picture import Picture
from scriptdbg_vm.engine.program import Program
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.tapes.tape import TapeError


def save_png(program: Program, name: str) -> None:
    """Call it on main, between frames. Raises `TapeError`."""
    engine = engine_of(program.machine)
    if engine.tree is None:
        raise TapeError("the replay has no scene to draw")
    picture = Picture(engine.tree)
    draw_list = DrawList(
        frame=engine.frame,
        width=picture.display.width,
        height=picture.display.height,
        background=picture.background,
        commands=picture.commands,
    )
    try:
        files.save(name, to_png(draw_list))
    except ClientError as error:
        raise TapeError(str(error)) from None
