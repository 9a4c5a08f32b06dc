"""The methods of StringName and NodePath."""

from copy import copy

from scriptdbg_vm.library.hashing import hash_of
from scriptdbg_vm.values.builtins import Builtin, Table
from scriptdbg_vm.values.errors import LoggedError
from scriptdbg_vm.values.names import NodePath, StringName


def string_name_methods(string_methods: Table) -> Table:
    """A StringName has the methods of its String."""
    table = Table()
    table.update({name: _on_name(each) for name, each in string_methods.items() if not each.static})
    return table


def _on_name(method: Builtin) -> Builtin:
    # Without `str`, a method that has nothing to change would hand back the StringName itself.
    adapted = copy(method)
    adapted.function = lambda name, *args: method.function(str(name), *args)
    return adapted


def _part(parts: tuple[str, ...], index: int) -> StringName:
    if not 0 <= index < len(parts):
        raise LoggedError(f"Index {index} is out of bounds (size = {len(parts)}).", StringName())
    return StringName(parts[index])


NODE_PATH_METHODS = _PATH = Table(constant=True)
_PATH.add("is_empty() -> bool", lambda path: not path)
_PATH.add("is_absolute() -> bool", lambda path: path.absolute)
_PATH.add("hash() -> int", hash_of)
_PATH.add("get_name_count() -> int", lambda path: len(path.names))
_PATH.add("get_subname_count() -> int", lambda path: len(path.subnames))
_PATH.add("get_name(idx: int) -> StringName", lambda path, index: _part(path.names, index))
_PATH.add("get_subname(idx: int) -> StringName", lambda path, index: _part(path.subnames, index))
_PATH.add("get_concatenated_names() -> StringName", lambda p: StringName(p.text.partition(":")[0]))
_PATH.add("get_concatenated_subnames() -> StringName", lambda p: StringName(":".join(p.subnames)))
_PATH.add("get_as_property_path() -> NodePath", lambda p: NodePath(":" + p.text.lstrip("/")))
