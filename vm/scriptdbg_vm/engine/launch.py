"""Compiles a program and checks that it can be started as the user asked. Runs none of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.engine.node_class import NODE
from scriptdbg_vm.engine.scene_tree import SCENE_TREE
from scriptdbg_vm.project.layout import Autoload
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.syntax.source import script_stem
from scriptdbg_vm.values.conversion import convert
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import Vector2, Vector2i, Vector3, Vector3i
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN
from scriptdbg_vm.values.types import Type

_Reader = Callable[[str], Value]


class UsageError(Exception):
    """The program cannot be started in the way that was asked for."""


@dataclass(frozen=True)
class Launch:
    main_class: ScriptClass
    autoloads: list[tuple[Autoload, ScriptClass]]
    scene_name: str
    call_arguments: tuple[Value, ...] = ()


def compile_launch(machine: Machine, file: Path) -> Launch:
    if not file.is_file():
        raise UsageError(f"{file} is a folder." if file.is_dir() else f"{file} does not exist.")
    loader = machine.loader
    try:
        cls = loader.compile(file).main_class
        autoloads = [(each, loader.compile_autoload(each).main_class) for each in loader.autoloads]
    except ScriptError as error:
        raise UsageError(error.text) from None
    for autoload, autoload_class in autoloads:
        if not autoload_class.inherits(NODE):
            raise UsageError(f"The autoload {autoload.name} ({autoload.path}) must extend Node.")
        check_constructible(autoload_class, autoload.path)
    return Launch(cls, autoloads, _scene_name(file))


def prepare_launch(machine: Machine, file: Path, call: str | None, args: Sequence[str]) -> Launch:
    launch = compile_launch(machine, file)
    cls = launch.main_class
    if call is None and not (cls.inherits(NODE) or cls.inherits(SCENE_TREE)):
        raise UsageError(
            f"{file} extends {cls.native.name}, and only a Node or a SceneTree runs by itself. "
            f"Use --call NAME to call one of its methods. {_methods_hint(cls)}"
        )
    check_constructible(cls, str(file))
    if call is None:
        return launch
    return replace(launch, call_arguments=_call_arguments(cls, call, args))


def _scene_name(file: Path) -> str:
    """`map_maker.gd` runs as the node `MapMaker`."""
    return "".join(word[:1].upper() + word[1:] for word in script_stem(file).split("_")) or "Main"


def check_constructible(cls: ScriptClass, name: str) -> None:
    if cls.abstract or not cls.native.instantiable:
        raise UsageError(f"Cannot make an instance of {name}, because it is abstract.")
    if "_init" in cls.functions and cls.functions["_init"].signature.required:
        raise UsageError(f"Cannot make an instance of {name}, because its _init needs arguments.")


def _methods_hint(cls: ScriptClass) -> str:
    names = [name for name in cls.functions if name[0] not in "_@"]
    return f"It has: {', '.join(names)}." if names else "It has no public ones."


def _call_arguments(cls: ScriptClass, name: str, args: Sequence[str]) -> tuple[Value, ...]:
    code = cls.visible.get(name)
    if not isinstance(code, Code):
        close = get_close_matches(name, cls.functions, n=1)
        hint = f'Did you mean "{close[0]}"?' if close else _methods_hint(cls)
        raise UsageError(f'The script has no method "{name}". {hint}')
    signature = code.signature
    parameters = signature.parameters
    if len(args) < signature.required or (len(args) > len(parameters) and not signature.variadic):
        names = ", ".join(parameter.name for parameter in parameters)
        raise UsageError(f"{name}({names}) cannot be called with {len(args)} argument(s).")
    pairs = zip(args, parameters, strict=False)
    named = [_argument(text, parameter.name, parameter.type) for text, parameter in pairs]
    return (*named, *args[len(parameters) :])


def _argument(text: str, name: str, declared: Type) -> Value:
    """An untyped parameter gets the text itself."""
    try:
        return convert(_READERS.get(declared.cls, str)(text), declared)
    except (ValueError, KeyError, ScriptError):
        raise UsageError(
            f'"{text}" is not a valid {declared} for the parameter "{name}".'
        ) from None


def _read_int(text: str) -> int:
    if not INT_MIN <= (value := int(text)) <= INT_MAX:
        raise ValueError(text)
    return value


def _vector_reader(
    vector: Callable[..., Value], size: int, axis: Callable[[str], Value]
) -> _Reader:
    def read(text: str) -> Value:
        axes = text.strip("()").split(",")
        if len(axes) != size:
            raise ValueError(text)
        return vector(*map(axis, axes))

    return read


_READERS: dict[type | None, _Reader] = {
    bool: {"true": True, "false": False}.__getitem__,
    int: _read_int,
    float: float,
    Vector2: _vector_reader(Vector2, 2, float),
    Vector3: _vector_reader(Vector3, 3, float),
    Vector2i: _vector_reader(Vector2i, 2, _read_int),
    Vector3i: _vector_reader(Vector3i, 3, _read_int),
}
