import pytest

from tools.reference import PAGES, refreshed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_generated_tables_are_up_to_date(page):
    text = page.read_text("utf-8")
    assert all(f"<!-- generated: {part} -->" in text for part in PAGES[page])
    assert text == refreshed(page), "run `make reference`"
