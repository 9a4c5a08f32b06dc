"""Looking at Python values. The work is bounded whatever their size, and the only code of the
program's that runs is a `__repr__` or a `__str__`, on a thread of ours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from scriptdbg.core.language import Preview, Variable
from scriptdbg.languages.python.values import access, attributes, forms, static, text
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
    cls = type(value := static.real_lock(value))
    if cls is attributes.NotRun:
        return Preview(value.kind, text.show(value, PREVIEW_CHARACTERS), 0, False)
    name = text.cut(static.name(cls), KEY_CHARACTERS)
    string = next((base for base in (str, bytes, bytearray) if issubclass(cls, base)), None)
    shown = text.show(value, STRING_CHARACTERS if string else PREVIEW_CHARACTERS)
    sections = _sections(value)  # After, as a `repr` may cache.
    count = sum(section.size for section in sections)
    size = count or (string.__len__(value) if string else 0)
    return Preview(name, shown, size, count > 0, sum(it.size for it in sections if it.is_indexed))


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
    """Its children, as runs of variables. The run of a container's items is marked as indexed."""
    items = items_of(value := static.real_lock(value))
    sections = _attribute_sections(value, is_container=items is not None)
    return sections if items is None else [*sections, _named(items, value)]


def _attribute_sections(value: object, *, is_container: bool) -> list[Items]:
    own = of_dict(attributes.own_dict(value))

    def own_page(start: int, stop: int) -> list[Variable]:
        return [
            _as_attribute(
                Variable(name, held, "" if access.is_shadowed(type(value), name) else None)
            )
            for name, held in own.page(start, stop)
        ]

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
        return [_as_attribute(each) for each in variables[start:stop]]

    return Items(len(variables), page)


def _as_attribute(stored: Variable) -> Variable:
    name: object = stored.name  # An instance's dict can have any key.
    if type(name) is not str:
        return Variable(text.show(name, KEY_CHARACTERS), stored.value)
    shown = text.cut(name, PREVIEW_CHARACTERS)
    reached = access.to_attribute(shown) if stored.access is None else None
    return Variable(shown, stored.value, reached)


def _named(items: Items, owner: object) -> Items:
    fields = forms.field_names(owner)

    def page(start: int, stop: int) -> list[Variable]:
        found, is_plain = items.page(start, stop), access.has_plain_subscripts(type(owner))
        if items.is_keyed:
            return [
                Variable(
                    text.show(key, KEY_CHARACTERS), held, access.to_key(key) if is_plain else None
                )
                for key, held in found
            ]
        if fields:
            return [_as_attribute(Variable(*it)) for it in zip(fields[start:], found, strict=False)]
        return [
            Variable(str(index), held, f"[{index}]" if items.is_indexed and is_plain else None)
            for index, held in enumerate(found, start)
        ]

    return Items(items.size, page, is_indexed=not fields)


def _page(sections: list[Items], start: int, stop: int) -> list[Variable]:
    found: list[Variable] = []
    for section in sections:
        if start < section.size and stop > 0:
            found += section.page(max(start, 0), min(stop, section.size))
        start, stop = start - section.size, stop - section.size
    return found
