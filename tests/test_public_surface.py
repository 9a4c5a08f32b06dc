import importlib

import pytest

from tools import surface
from tools.surface import python_names


def test_the_surface_is_the_recorded_one():
    recorded, current = surface.from_text(surface.RECORD.read_text("utf-8")), surface.current()
    assert list(surface.breaks(recorded, current)) == []
    assert current == recorded, "if this is to be promised for good, run `make reference`"


@pytest.mark.parametrize("module", python_names.MODULES)
def test_the_manual_names_all_that_is_exported(module):
    exported = set(importlib.import_module(module).__all__)
    assert exported - python_names.words_in_manual(module) == set()


def released(path, line=1, *, wait=False): ...


def grown(path="", line=1, column=0, *, wait=False, quiet=True): ...


def reordered(path, column=0, line=1, *, wait=False): ...


def demanding(path, line=1, *, wait=False, token): ...


def with_another_default(path, line=1, *, wait=True): ...


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (grown, []),
        (reordered, ["open has lost 1:line"]),
        (demanding, ["open now requires token"]),
        (with_another_default, ["open has lost wait=False"]),
        (None, ["open is gone"]),
    ],
)
def test_a_change_is_a_break_only_if_an_old_call_could_fail(later, expected):
    old = surface.from_text(surface.to_text({"open": set(python_names.parameters(released))}))
    new = {"open": set(python_names.parameters(later))} if later else {}
    assert list(surface.breaks(old, new)) == expected
