"""The methods of String that read or write it as something: a number, a name, a path, bytes."""

import hashlib
import posixpath
import re
import string
from collections.abc import Callable as Function
from urllib.parse import quote, unquote_plus

from scriptdbg_vm.library.hashing import hash_of
from scriptdbg_vm.library.strings import lower, strip_edges, upper
from scriptdbg_vm.values import color
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.containers import PackedByteArray, checked_size
from scriptdbg_vm.values.errors import LoggedError
from scriptdbg_vm.values.formatting import is_code_point
from scriptdbg_vm.values.numbers import parse_float, parse_int, wrap
from scriptdbg_vm.values.text import ESCAPES, fixed, float_text

METHODS = Table(constant=True)

_UNESCAPES = {escaped: chr(code) for code, escaped in ESCAPES.items()}
_DIGITS = string.digits + string.ascii_lowercase
_ROOT = re.compile(r"\w+://|[A-Za-z]:[/\\]|[/\\]|")
_WORD_BOUNDARY = re.compile(
    "(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])|(?<=[0-9])(?=[a-z]{2})|(?<=[A-Za-z])(?=[0-9])"
)


def _fits(pattern: str) -> Function[[str], bool]:
    return lambda text: re.fullmatch(pattern, text, re.ASCII) is not None


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")


METHODS.add("hash() -> int", hash_of)
METHODS.add("to_int() -> int", parse_int)
METHODS.add("to_float() -> float", parse_float)
METHODS.add("is_valid_int() -> bool", _fits(r"[-+]?\d+"))
METHODS.add("is_valid_float() -> bool", _fits(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"))
METHODS.add("is_valid_identifier() -> bool", _fits(r"[A-Za-z_]\w*"))
METHODS.add("is_valid_ascii_identifier() -> bool", _fits(r"[A-Za-z_]\w*"))
METHODS.add("is_valid_unicode_identifier() -> bool", str.isidentifier)
METHODS.add("is_valid_html_color() -> bool", lambda text: color.from_html(text) is not None)
METHODS.add(
    "is_valid_hex_number(with_prefix: bool = false) -> bool",
    lambda text, with_prefix: _fits(f"[-+]?{'0x' * with_prefix}[0-9a-fA-F]+")(text),
)


def _parse_base(text: str, prefix: str, base: int) -> int:
    found = re.fullmatch(f"(-?)(?:{prefix})?([{_DIGITS[:base]}]*)", text.lower())
    if found is None:
        raise LoggedError(f'"{text}" is not a number in base {base}.', 0)
    return wrap(int(f"{found[1]}0{found[2]}", base))


METHODS.add("hex_to_int() -> int", lambda text: _parse_base(text, "0x", 16))
METHODS.add("bin_to_int() -> int", lambda text: _parse_base(text, "0b", 2))


@METHODS.define("static num(number: float, decimals: int = -1) -> String")
def _num(number: float, decimals: int) -> str:
    return float_text(number) if decimals < 0 else fixed(number, min(decimals, 32))


@METHODS.define(
    "static num_int64(number: int, base: int = 10, capitalize_hex: bool = false) -> String"
)
def _num_int64(number: int, base: int, capitals: bool) -> str:
    if not 2 <= base <= len(_DIGITS):
        raise LoggedError(f"Cannot convert to base {base}.", "")
    rest, text = abs(number), ""
    while rest or not text:
        rest, digit = divmod(rest, base)
        text = _DIGITS[digit] + text
    return "-" * (number < 0) + (text.upper() if capitals else text)


@METHODS.define("static chr(code: int) -> String")
def character(code: int) -> str:
    if not is_code_point(code):
        raise LoggedError(f"{code} is not a Unicode code point.", "\ufffd")
    return chr(code) if code else ""


@METHODS.define("pad_zeros(digits: int) -> String")
def _pad_zeros(text: str, digits: int) -> str:
    width = max(checked_size(digits), 0)
    return re.sub(r"^([^0-9.]*)([0-9][^.]*)", lambda m: m[1] + m[2].rjust(width, "0"), text)


@METHODS.define("pad_decimals(digits: int) -> String")
def _pad_decimals(text: str, digits: int) -> str:
    whole, _, fraction = text.partition(".")
    return f"{whole}.{fraction[:digits].ljust(checked_size(digits), '0')}" if digits > 0 else whole


def _separated(text: str) -> str:
    """Put a space between the words of a name in any style, and lower them."""
    return lower(re.sub(r"[\s_-]", " ", _WORD_BOUNDARY.sub(" ", text)))


def _capitalize(text: str) -> str:
    return " ".join(upper(word[0]) + word[1:] for word in strip_edges(_separated(text)).split())


def _to_pascal_case(text: str) -> str:
    return _capitalize(text).replace(" ", "")


def _to_camel_case(text: str) -> str:
    pascal = _to_pascal_case(text)
    return lower(pascal[:1]) + pascal[1:]


METHODS.add("capitalize() -> String", _capitalize)
METHODS.add("to_pascal_case() -> String", _to_pascal_case)
METHODS.add("to_camel_case() -> String", _to_camel_case)
METHODS.add("to_snake_case() -> String", lambda text: _separated(text).replace(" ", "_"))
METHODS.add("to_kebab_case() -> String", lambda text: _separated(text).replace(" ", "-"))
METHODS.add("validate_node_name() -> String", lambda text: re.sub('[.:@/"%]', "_", text))


def _split_root(path: str) -> tuple[str, str]:
    """Split `res://a/b` into `res://` and `a/b`. A relative path has an empty root."""
    found = _ROOT.match(path)
    assert found is not None
    return found[0], path[found.end() :]


def _get_file(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


@METHODS.define("get_base_dir() -> String")
def _get_base_dir(path: str) -> str:
    root, rest = _split_root(path)
    return root + rest.removesuffix(_get_file(rest))[:-1]


@METHODS.define("simplify_path() -> String")
def _simplify_path(path: str) -> str:
    root, rest = _split_root(path)
    simple = posixpath.normpath(rest.replace("\\", "/").lstrip("/"))
    return root if simple == "." else root + simple


@METHODS.define("path_join(path: String) -> String")
def _path_join(folder: str, name: str) -> str:
    joined_already = not folder or folder.endswith("/") or name.startswith("/")
    return folder + name if joined_already else f"{folder}/{name}"


METHODS.add("get_file() -> String", _get_file)
METHODS.add("get_basename() -> String", lambda path: re.sub(r"\.[^./\\]*\Z", "", path))
METHODS.add("get_extension() -> String", lambda p: "".join(_get_file(p).split(".")[1:][-1:]))
METHODS.add("is_absolute_path() -> bool", lambda path: bool(_split_root(path)[0]))
METHODS.add("is_relative_path() -> bool", lambda path: not _split_root(path)[0])

METHODS.add("c_escape() -> String", lambda text: text.translate(ESCAPES))
METHODS.add(
    "c_unescape() -> String",
    lambda text: re.sub(r"\\.", lambda found: _UNESCAPES.get(found[0], found[0]), text),
)
METHODS.add("uri_encode() -> String", lambda text: quote(_utf8(text), safe=""))
METHODS.add("uri_decode() -> String", unquote_plus)
METHODS.add("to_utf8_buffer() -> PackedByteArray", lambda text: PackedByteArray([*_utf8(text)]))
METHODS.add(
    "to_ascii_buffer() -> PackedByteArray",
    lambda text: PackedByteArray([ord(c) if c.isascii() else ord(" ") for c in text]),
)


def _add_digest(name: str) -> None:
    def digest(text: str) -> bytes:
        return hashlib.new(name, _utf8(text), usedforsecurity=False).digest()

    METHODS.add(f"{name}_text() -> String", lambda text: digest(text).hex())
    METHODS.add(f"{name}_buffer() -> PackedByteArray", lambda s: PackedByteArray([*digest(s)]))


_add_digest("md5")
_add_digest("sha1")
_add_digest("sha256")
