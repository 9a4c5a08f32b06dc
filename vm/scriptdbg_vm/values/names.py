"""The two string-like types."""


class StringName(str):
    """Equal to its String and hashed like it, so that the two are one dictionary key."""

    __slots__ = ()


class NodePath:
    """A path such as `/root/Player:position:x`: node names, then property names."""

    __slots__ = ("absolute", "names", "subnames", "text")

    def __init__(self, text: str = "") -> None:
        nodes, *properties = text.split(":")
        self.absolute = text.startswith("/")
        self.names = tuple(filter(None, nodes.split("/")))
        self.subnames = tuple(filter(None, properties))
        self.text = "/" * self.absolute + ":".join(["/".join(self.names), *self.subnames])

    def __bool__(self) -> bool:
        return bool(self.text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NodePath) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"NodePath({self.text!r})"
