"""A tape of format 1 must replay for ever. If this fails, mend the code and not the fixture."""

import pytest

from tests.support.debuggee import scriptdbg
from tests.tapes.support import FORMAT_1, tape_command


def test_it_replays_with_its_output_hashes_and_exit_code():
    done = scriptdbg("tape", "replay", "--hashes", FORMAT_1 / "main.tape")
    assert done.stdout == (FORMAT_1 / "expected.txt").read_text()
    assert (done.returncode, done.stderr) == (7, "")


@pytest.mark.slow
def test_it_replays_alike_every_time():
    for _ in range(30):
        done = tape_command("diff", FORMAT_1 / "main.tape", FORMAT_1 / "expected.txt")
        assert done.output == "No frame differs, from 0 to 71.\n"
