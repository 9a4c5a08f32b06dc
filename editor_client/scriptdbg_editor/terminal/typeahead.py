"""Keys that the line editor has read past the end of a line, and keeps for the next."""

from __future__ import annotations

from prompt_toolkit.input import create_input
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyPress


def take() -> list[KeyPress]:
    return get_typeahead(create_input())


def put_back(keys: list[KeyPress]) -> None:
    store_typeahead(create_input(), keys)
