"""The kinds of argument that several commands take."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scriptdbg_editor.model import Thread
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, UsageError
from scriptdbg_protocol.tape_names import SOURCE_SUFFIXES

_TOKEN = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?P<operator>\*\*|//|<<|>>|[-+*/%&|^@])=|[<>!=]=|."""
)


def is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


def is_function(text: str) -> bool:
    """Whether it is a name, perhaps dotted, and not a file's."""
    is_name = all(part.isidentifier() for part in text.split("."))
    return is_name and not text.endswith(SOURCE_SUFFIXES)


def number(
    text: str, what: str, *, least: int = 1, most: int | None = None, default: int | None = None
) -> int:
    if not text and default is not None:
        return default
    if not text:
        raise UsageError(f"{what} is missing")
    if not is_number(text) or int(text) < least or (most is not None and int(text) > most):
        limit = "up" if most is None else f"to {most}"
        raise UsageError(f"{what} must be a whole number from {least} {limit}, not {text!r}")
    return int(text)


def first_word(text: str) -> tuple[str, str]:
    """Split off a word, which may be in double quotes."""
    token, rest = first_token(text)
    return token.replace('"', ""), rest


def first_token(text: str) -> tuple[str, str]:
    """Split off a word with its quotes, which keep it from being a keyword or a number."""
    match = re.fullmatch(r'("[^"]*"\S*|\S*)\s*(.*)', text, re.DOTALL)
    assert match is not None
    return match[1], match[2]


def tokens(text: str) -> list[str]:
    found = []
    while text:
        token, text = first_token(text)
        found.append(token)
    return found


def unquoted(text: str) -> str:
    """Without double quotes that enclose all of it."""
    return text[1:-1] if re.fullmatch(r'"[^"]*"', text) else text


def first_expression(text: str) -> tuple[str, str]:
    """Split at the first space that is in no string or bracket."""
    for token in _outermost_tokens(text):
        if token[0].isspace():
            return text[: token.start()], text[token.end() :].lstrip()
    return text, ""


def check_file_name(name: str, suffix: str) -> None:
    """For a file to be written. A slip must not replace a script."""
    if not name:
        raise UsageError("the file is missing")
    if not name.lower().endswith(suffix):
        raise UsageError(f"the file's name must end in {suffix}, and {name!r} does not")


def switch(text: str) -> bool:
    if text not in ("on", "off"):
        raise UsageError(f"{text!r} is neither on nor off")
    return text == "on"


def assignment(text: str, *, compound: bool = False) -> tuple[str, str]:
    """Split `NAME = VALUE` at the first `=` that is in no string or bracket.

    With `compound`, `NAME += VALUE` and the like are spelled out as plain assignments.
    """
    for token in _outermost_tokens(text):
        name, value = text[: token.start()].strip(), text[token.end() :].strip()
        if name and value:
            if token[0] == "=":
                return name, value
            if compound and token["operator"]:
                return name, f"{name} {token['operator']} ({value})"
    raise UsageError("give a name, `=` and a value")


def _outermost_tokens(text: str) -> Iterator[re.Match[str]]:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if depth == 0:
            yield token


def thread(shell: Shell, text: str) -> Thread:
    wanted = number(text, "the thread")
    if wanted not in shell.model.threads:
        raise CommandError(f"there is no thread {wanted}; `threads` lists them")
    return shell.model.threads[wanted]
