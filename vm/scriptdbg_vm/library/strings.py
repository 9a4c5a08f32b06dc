"""The methods of String that search, cut and join."""

import re
from collections.abc import Callable as Function
from functools import partial

from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.containers import (
    Array,
    Dictionary,
    PackedFloat64Array,
    PackedStringArray,
    checked_size,
)
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.numbers import parse_float
from scriptdbg_vm.values.text import Describe, scripted, to_text

METHODS = Table(constant=True)

_BLANKS = "".join(map(chr, range(33)))


def _recased(change: Function[[str], str], text: str) -> str:
    """Change the case letter by letter, so that indices into the result stay true."""
    if text.isascii():
        return change(text)
    return "".join(changed if len(changed := change(c)) == 1 else c for c in text)


lower = partial(_recased, str.lower)
upper = partial(_recased, str.upper)

METHODS.add("length() -> int", len)
METHODS.add("is_empty() -> bool", lambda text: not text)
METHODS.add("to_lower() -> String", lower)
METHODS.add("to_upper() -> String", upper)
METHODS.add("begins_with(text: String) -> bool", str.startswith)
METHODS.add("ends_with(text: String) -> bool", str.endswith)
METHODS.add("trim_prefix(prefix: String) -> String", str.removeprefix)
METHODS.add("trim_suffix(suffix: String) -> String", str.removesuffix)
METHODS.add("lstrip(chars: String) -> String", str.lstrip)
METHODS.add("rstrip(chars: String) -> String", str.rstrip)
METHODS.add("strip_escapes() -> String", lambda text: re.sub("[\0-\x1f]", "", text))
METHODS.add("reverse() -> String", lambda text: text[::-1])
METHODS.add("left(length: int) -> String", lambda text, length: text[:length])
METHODS.add("right(length: int) -> String", lambda text, length: text[-length:] if length else "")
METHODS.add("join(parts: PackedStringArray) -> String", lambda s, parts: s.join(parts.items.copy()))


def _find(text: str, what: str, start: int = 0) -> int:
    return text.find(what, start) if what and start >= 0 else -1


def _rfind(text: str, what: str, start: int) -> int:
    return text.rfind(what, 0, start + len(what) if start >= 0 else None) if what else -1


def _count(text: str, what: str, start: int, stop: int) -> int:
    return text.count(what, start, stop or None) if what and min(start, stop) >= 0 else 0


def _match(text: str, pattern: str) -> bool:
    # Each middle part is matched once, as early as it can be, so no pattern takes long.
    parts = [re.escape(part).replace(r"\?", "[^.]") for part in pattern.split("*")]
    middle = "".join(f"(?>.*?{part})" for part in parts[1:-1])
    regex = f"{parts[0]}{middle}.*{parts[-1]}" if len(parts) > 1 else parts[0]
    return bool(text) and re.fullmatch(regex, text, re.DOTALL) is not None


def _is_subsequence(text: str, other: str) -> bool:
    rest = iter(other)
    return all(character in rest for character in text)


def _compare(a: Value, b: Value) -> int:
    return int(a > b) - int(a < b)


def _natural_compare(a: str, b: str) -> int:
    def padded(text: str) -> str:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(len(a) + len(b)), text)

    return _compare(padded(a), padded(b))


def _add_with_caseless(names: tuple[str, str], rest: str, function: Function[..., Value]) -> None:
    """Add a method whose first argument is text, and its twin that ignores case."""
    METHODS.add(names[0] + rest, function)
    METHODS.add(names[1] + rest, lambda a, b, *args: function(lower(a), lower(b), *args))


_add_with_caseless(("find", "findn"), "(what: String, from: int = 0) -> int", _find)
_add_with_caseless(("rfind", "rfindn"), "(what: String, from: int = -1) -> int", _rfind)
_add_with_caseless(("count", "countn"), "(what: String, from: int = 0, to: int = 0) -> int", _count)
_add_with_caseless(
    ("contains", "containsn"), "(what: String) -> bool", lambda a, b: _find(a, b) >= 0
)
_add_with_caseless(("match", "matchn"), "(expr: String) -> bool", _match)
_add_with_caseless(
    ("is_subsequence_of", "is_subsequence_ofn"), "(text: String) -> bool", _is_subsequence
)
_add_with_caseless(("casecmp_to", "nocasecmp_to"), "(to: String) -> int", _compare)
_add_with_caseless(
    ("naturalcasecmp_to", "naturalnocasecmp_to"), "(to: String) -> int", _natural_compare
)


@METHODS.define("substr(from: int, len: int = -1) -> String")
def _substr(text: str, start: int, length: int) -> str:
    if start < 0 or length < -1:
        return ""
    return text[start:] if length == -1 else text[start : start + length]


@METHODS.define("insert(position: int, what: String) -> String")
def _insert(text: str, position: int, what: str) -> str:
    return text if position < 0 else text[:position] + what + text[position:]


@METHODS.define("erase(position: int, chars: int = 1) -> String")
def _erase(text: str, position: int, count: int) -> str:
    if position < 0 or count < 0:
        raise LoggedError("The position and the count of erase() cannot be negative.", "")
    return text[:position] + text[position + count :]


@METHODS.define("replace(what: String, forwhat: String) -> String")
def _replace(text: str, what: str, replacement: str, count: int = -1) -> str:
    return text.replace(what, replacement, count) if what else text


@METHODS.define("replacen(what: String, forwhat: String) -> String")
def _replace_caseless(text: str, what: str, replacement: str) -> str:
    return re.sub(re.escape(what), lambda _: replacement, text, flags=re.I) if what else text


@METHODS.define("remove_chars(chars: String) -> String")
def _remove_chars(text: str, characters: str) -> str:
    return text.translate(dict.fromkeys(map(ord, characters)))


@METHODS.define("repeat(count: int) -> String")
def _repeat(text: str, count: int) -> str:
    if count < 0:
        raise LoggedError("Parameter count should be a positive number.", "")
    checked_size(len(text) * count)
    return text * count


@METHODS.define("unicode_at(at: int) -> int")
def _unicode_at(text: str, index: int) -> int:
    if not 0 <= index < len(text):
        raise LoggedError(f"Index {index} is out of bounds (length = {len(text)}).", 0)
    return ord(text[index])


@METHODS.define("strip_edges(left: bool = true, right: bool = true) -> String")
def strip_edges(text: str, left: bool = True, right: bool = True) -> str:
    return text.lstrip(_BLANKS * left).rstrip(_BLANKS * right)


@METHODS.define('lpad(min_length: int, character: String = " ") -> String')
def _lpad(text: str, length: int, filler: str) -> str:
    return _repeat(filler, max(length - len(text), 0)) + text


@METHODS.define('rpad(min_length: int, character: String = " ") -> String')
def _rpad(text: str, length: int, filler: str) -> str:
    return text + _repeat(filler, max(length - len(text), 0))


@METHODS.define("indent(prefix: String) -> String")
def _indent(text: str, prefix: str) -> str:
    return "\n".join(line and prefix + line for line in text.split("\n"))


@METHODS.define("dedent() -> String")
def _dedent(text: str) -> str:
    first = re.search(r"^([ \t]*)\S", text, re.MULTILINE)
    margin = "".join(f"{blank}?" for blank in first[1]) if first else ""
    return re.sub(f"^{margin}", "", text, flags=re.MULTILINE)


def _parts(text: str, delimiter: str, allow_empty: bool, splits: int) -> list[str]:
    parts = text.split(delimiter) if delimiter else list(text) or [""]
    kept = [index for index, part in enumerate(parts) if part or allow_empty]
    if 0 < splits < len(kept):
        return [*(parts[i] for i in kept[:splits]), delimiter.join(parts[kept[splits] :])]
    return [parts[index] for index in kept]


_SPLIT = (
    '(delimiter: String = "", allow_empty: bool = true, maxsplit: int = 0) -> PackedStringArray'
)


@METHODS.define("split" + _SPLIT)
def _split(text: str, delimiter: str, allow_empty: bool, splits: int) -> PackedStringArray:
    if delimiter and allow_empty:
        return PackedStringArray(text.split(delimiter, splits or -1))
    return PackedStringArray(_parts(text, delimiter, allow_empty, splits))


@METHODS.define("rsplit" + _SPLIT)
def _rsplit(text: str, delimiter: str, allow_empty: bool, splits: int) -> PackedStringArray:
    mirrored = _parts(text[::-1], delimiter[::-1], allow_empty, splits)
    return PackedStringArray([part[::-1] for part in reversed(mirrored)])


@METHODS.define("split_floats(delimiter: String, allow_empty: bool = true) -> PackedFloat64Array")
def _split_floats(text: str, delimiter: str, allow_empty: bool) -> PackedFloat64Array:
    return PackedFloat64Array(list(map(parse_float, _parts(text, delimiter, allow_empty, 0))))


@METHODS.define("get_slice(delimiter: String, slice: int) -> String")
def _get_slice(text: str, delimiter: str, index: int) -> str:
    parts = text.split(delimiter) if delimiter else []
    if len(parts) == 1 and index >= 0:
        return text
    return parts[index] if 0 <= index < len(parts) else ""


@METHODS.define("get_slice_count(delimiter: String) -> int")
def _get_slice_count(text: str, delimiter: str) -> int:
    return text.count(delimiter) + 1 if text and delimiter else 0


@METHODS.define('format(values, placeholder: String = "{_}") -> String', calls_back=True)
def _format(template: str, values: Value, placeholder: str) -> Value:
    if type(values) is Dictionary:
        pairs: list[Value] = values.pairs()
    elif type(values) is Array:
        pairs = [_keyed(index, item) for index, item in enumerate(values.items.copy())]
    else:
        raise LoggedError("String.format() needs an Array or a Dictionary.", template)

    def render(describe: Describe) -> str:
        text = template
        for key, value in pairs:
            marker = placeholder.replace("_", to_text(key, describe))
            text = _replace(text, marker, to_text(value, describe), -1 if "_" in placeholder else 1)
        return text

    return scripted(render)


def _keyed(index: int, item: Value) -> list[Value]:
    """An item of `format`'s array is known by its index, unless it is a [key, value] pair."""
    pair = item.items[:3] if type(item) is Array else []
    return pair if len(pair) == 2 else [index, item]
