"""What the fronts share."""

from dataclasses import replace

import pytest

from scriptdbg_editor.features.tapes import Cautions
from scriptdbg_editor.features.watchpoints import is_member_of_class
from scriptdbg_protocol.events import Notice
from scriptdbg_protocol.tapes import TapeState

SEEDED = TapeState(
    kind="seeded", frame=0, frames=0, indexed=0, travelling=False, inexact=(), warnings=()
)


def test_only_the_reason_that_a_notice_gave_is_left_out():
    cautions = Cautions()
    cautions.hear(Notice(text="a variable was set, so exact replay ends here"))
    state = replace(SEEDED, inexact=("a variable was set in frame 3", "it is too long"))
    assert cautions.new_in(state) == ["a replay may differ: it is too long"]
    assert cautions.new_in(state) == []
    assert len(Cautions().new_in(state)) == 2  # One who joins later has heard no notice.


@pytest.mark.parametrize(
    "owner", ["Player", "game.units.Player", "boat.gd", "game/boat.gd", "res://2d-boat.gd"]
)
def test_a_class_goes_by_its_name_or_its_file(owner):
    assert is_member_of_class(f"{owner}.hp")


@pytest.mark.parametrize("text", ["hp", "items[0].hp", "make().hp", "Player.", "a + b.hp", "1.5"])
def test_what_needs_a_frame_is_no_member_of_a_class(text):
    assert not is_member_of_class(text)
