"""What values need to know of objects, callables and signals. The runtime subclasses these."""

from __future__ import annotations

from typing import TYPE_CHECKING


class Object:
    """Anything with an identity and a class. Once freed it is false, and equal to null."""

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def freed(self) -> bool: ...

    def is_a(self, object_class: object) -> bool:
        """Tell whether this is an instance of a native class, given by name, or of a script."""
        raise NotImplementedError

    def type_name(self) -> str:
        """Name the class, for messages."""
        raise NotImplementedError

    def describe(self) -> str:
        """Return the printed form of a live object, without running script."""
        raise NotImplementedError

    def to_string_method(self) -> Callable | None:
        """Return the script's `_to_string`, if it has one."""
        return None

    def __bool__(self) -> bool:
        return not self.freed


class _NullObject(Object):
    """The null that a native method returns in place of an object. It prints differently."""

    __slots__ = ()
    freed = True

    def is_a(self, object_class: object) -> bool:
        return False

    def type_name(self) -> str:
        return "null instance"

    def describe(self) -> str:
        return "<Object#null>"


class Callable:
    """A function as a value. Subclasses compare and hash by content; the base is the null one."""

    __slots__ = ()

    def is_null(self) -> bool:
        return True

    def describe(self) -> str:
        return "null::null"

    def __bool__(self) -> bool:
        return not self.is_null()


class Signal:
    """A signal as a value. Subclasses compare and hash by content; the base is the null one."""

    __slots__ = ()

    def is_null(self) -> bool:
        return True

    def describe(self) -> str:
        return "null::[signal]"

    def __bool__(self) -> bool:
        return not self.is_null()


NULL_OBJECT: Object = _NullObject()
NULL_CALLABLE = Callable()
NULL_SIGNAL = Signal()
