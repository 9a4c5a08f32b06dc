"""Every fenced block of the manual is run, or else checked. README.md here says how."""

import pytest

from tests.manual.checks import check, check_dialogue
from tests.manual.pages import PAGES, blocks
from tests.manual.reader import follow, is_run

BLOCKS = [block for page in PAGES for block in blocks(page)]


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: block.place)
def test_a_block_is_well_formed(block, tmp_path):
    check(block, tmp_path)
    if not is_run(block):
        check_dialogue(block.text)


@pytest.mark.slow
@pytest.mark.timeout(600)  # A page starts many processes, each of which has a limit of its own.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(map(is_run, blocks(page)))], ids=lambda page: page.name
)
def test_a_page_does_what_it_shows(page, tmp_path):
    if complaints := follow(page, tmp_path):
        pytest.fail("\n".join(complaints), pytrace=False)
