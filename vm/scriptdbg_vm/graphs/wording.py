"""How problems quote a graph's file."""

from __future__ import annotations

import json
from collections.abc import Collection
from difflib import get_close_matches
from itertools import islice

_LONGEST = 60
_MOST_LISTED = 12
_MOST_COMPARED = 300
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def shown(value: object) -> str:
    """A short piece of JSON, with no control characters."""
    text = _to_json(value)
    text = text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else "\ufffd" for char in text)


def listed(names: Collection[str]) -> str:
    text = ", ".join(map(shown, islice(names, _MOST_LISTED)))
    return text + (", …" if len(names) > _MOST_LISTED else "")


def suggestion(wrong: str, choices: Collection[str]) -> str:
    """What to add to a sentence that refuses a name."""
    few = list(islice(choices, _MOST_COMPARED))
    if close := get_close_matches(wrong[:_LONGEST].lower(), few, n=1):
        return f" Did you mean {shown(close[0])}?"
    return f" There is: {listed(few)}." if 0 < len(few) <= _MOST_LISTED else ""
