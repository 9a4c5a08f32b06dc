"""The bytes that an editor sends to the debug adapter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg_editor.dap.framing import Decoder, Garbled, Json, encode
from tools.fuzz.target import Target, pieces, shown
from tools.fuzz.tokens import Tokens

_SOUND = {"seq": 7, "type": "request", "command": "threads"}
_SEEDS = (
    encode(_SOUND),
    encode(_SOUND | {"arguments": {"text": "Content-Length: 2\r\n\r\n{}"}}) + encode({}),
    b'Content-Type: application/json\ncontent-length:11\n\n{"a": "\xc3\xa9"}',
)
_WORDS = "Content-Length:", "\r\n", "\r\n\r\n", "16777217", "9" * 900, "NaN", "1e999", '"\\ud800"'


def _decode(parts: Iterable[bytes]) -> list[Json | Garbled]:
    decoder = Decoder()
    found: list[Json | Garbled] = []
    for part in parts:
        decoder.feed(part)
        found += iter(decoder.next, None)
    return [*found, *iter(lambda: decoder.next(has_stalled=True), None)]


def _check(data: bytes) -> str | None:
    whole, split = _decode([data]), _decode(pieces(data))
    causes = [shown(each.cause) for each in (*whole, *split) if isinstance(each, Garbled)]
    if not causes:
        assert repr(whole) == repr(split), "where it is cut makes a difference"
        again = _decode(encode(each) for each in whole if isinstance(each, dict))
        assert repr(again) == repr(whole), "a message does not survive being sent"
    last = _decode([data, encode(_SOUND), encode(_SOUND)])[-1]
    assert last == _SOUND, "the decoder does not recover"
    return next(iter(causes), None)


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    covers = ["editor_client/scriptdbg_editor/dap/framing.py"]
    yield Target(_check, _SEEDS, Tokens(_SEEDS, _WORDS).mutate, covers)
