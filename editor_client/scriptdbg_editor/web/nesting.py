"""Names that nest with `/`, as those of debug events and of the console's channels do."""

from __future__ import annotations

from itertools import accumulate


def parent_of(name: str) -> str:
    return name.rpartition("/")[0]


def lineage(name: str) -> list[str]:
    """`a`, `a/b` and `a/b/c`, for the last of those."""
    return [*accumulate(name.split("/"), "{}/{}".format)]


def tree_order(name: str) -> list[tuple[str, str]]:
    """A key that sorts each name just ahead of those below it."""
    return [(part.casefold(), part) for part in name.split("/")]
