"""Looking at Python values. The work is bounded whatever their size, and the only code of the
program's that runs is a `__repr__` or a `__str__`, on a thread of ours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from scriptdbg.core.language import Preview, Variable
from scriptdbg.languages.python.values import attributes, forms, static, text
from scriptdbg.languages.python.values.items import Items, items_of, of_dict
from scriptdbg.languages.python.values.reprs import forget_slow_types

__all__ = [
    "children",
    "describe_exception",
    "forget_slow_types",
    "members",
    "preview",
    "to_text",
]

PREVIEW_CHARACTERS = 200
STRING_CHARACTERS = 1000
"""A string has no children to page through, so more of it is shown."""
KEY_CHARACTERS = 60


def preview(value: Any) -> Preview:
    cls = type(value)
    if cls is attributes.NotRun:
        return Preview(value.kind, text.show(value, PREVIEW_CHARACTERS), 0, False)
    name = text.cut(static.name(cls), KEY_CHARACTERS)
    string = next((base for base in (str, bytes, bytearray) if issubclass(cls, base)), None)
    shown = text.show(value, STRING_CHARACTERS if string else PREVIEW_CHARACTERS)
    count = sum(section.size for section in _sections(value))  # After, as a `repr` may cache.
    return Preview(name, shown, count or (string.__len__(value) if string else 0), count > 0)


def children(value: object, start: int, count: int) -> Sequence[Variable]:
    """Its attributes, and then its items."""
    return _page(_sections(value), start, start + count)


def members(value: object) -> list[Variable]:
    """All of its attributes, and its fields if it is a named tuple."""
    sections = _attribute_sections(value, is_container=items_of(value) is not None)
    size = sum(section.size for section in sections) + len(forms.field_names(value))
    return _page(_sections(value), 0, size)


def to_text(value: object) -> str:
    """As a log message shows it, which is as `str` would."""
    return text.show_as_str(value, STRING_CHARACTERS)


def describe_exception(error: BaseException) -> str:
    """As the last line of a traceback does."""
    cls = type(error)
    is_bare = static.module_name(cls) == "__main__"
    name = text.cut(static.qualname(cls) if is_bare else static.full_name(cls), PREVIEW_CHARACTERS)
    message = static.attribute(error, "msg", None) if issubclass(cls, SyntaxError) else None
    message = to_text(error if message is None else message)
    return f"{name}: {message}" if message else name


def _sections(value: object) -> list[Items]:
    """Its children, as runs of variables."""
    items = items_of(value)
    sections = _attribute_sections(value, is_container=items is not None)
    return sections if items is None else [*sections, _named(items, forms.field_names(value))]


def _attribute_sections(value: object, *, is_container: bool) -> list[Items]:
    own = of_dict(attributes.own_dict(value))

    def own_page(start: int, stop: int) -> list[Variable]:
        return [Variable(_attribute_name(name), held) for name, held in own.page(start, stop)]

    fields = forms.field_names(value)  # Those are listed as items.
    stored = attributes.stored_attributes(value, is_container=is_container)
    inherited = attributes.class_attributes(value, is_container=is_container)
    taken = {*fields, *(each.name for each in stored)}
    return [
        _of_variables([each for each in stored if each.name not in fields]),
        Items(own.size, own_page),
        _of_variables([each for each in inherited if each.name not in taken]),
    ]


def _of_variables(variables: list[Variable]) -> Items:
    def page(start: int, stop: int) -> list[Variable]:
        return [Variable(_attribute_name(name), held) for name, held in variables[start:stop]]

    return Items(len(variables), page)


def _attribute_name(name: object) -> str:
    if type(name) is str:
        return text.cut(name, PREVIEW_CHARACTERS)
    return text.show(name, KEY_CHARACTERS)


def _named(items: Items, fields: tuple[str, ...]) -> Items:
    def page(start: int, stop: int) -> list[Variable]:
        found = items.page(start, stop)
        if items.is_keyed:
            return [Variable(text.show(key, KEY_CHARACTERS), held) for key, held in found]
        return [
            Variable(fields[index] if fields else str(index), held)
            for index, held in enumerate(found, start)
        ]

    return Items(items.size, page)


def _page(sections: list[Items], start: int, stop: int) -> list[Variable]:
    found: list[Variable] = []
    for section in sections:
        if start < section.size and stop > 0:
            found += section.page(max(start, 0), min(stop, section.size))
        start, stop = start - section.size, stop - section.size
    return found
