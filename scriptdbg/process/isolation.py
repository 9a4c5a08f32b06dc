"""Keeps the debugger's imports and the program's apart, in one interpreter.

Our packages load under their true names, so a program that imports them shares our one debugger.
They get a copy of the builtins whose `__import__` decides what each name means to us:

    a library of ours (trio, msgpack)      a private copy, from our own library path
    what such a library imports            the same, unless it is in the standard library
    the standard library                   the program's module, so that its classes are ours too
      unless the program shadows the name  a private copy
      or it is in `_NEVER_SHARED`          a private copy
      or it is in `_REMADE`                a second instance
      or it is in `_VIEWED`                a view of the program's, which no patch changes

Private copies live under `_scriptdbg_private`, and get those builtins too. `sys.path` never
changes, since the program's threads may be running.

This file runs before any of that holds, so it imports only what Python loads for itself.
"""

from __future__ import annotations

import _thread
import builtins
import os
import sys
from _frozen_importlib import BuiltinImporter, FrozenImporter, ModuleSpec, module_from_spec
from _frozen_importlib_external import PathFinder, SourceFileLoader

from scriptdbg.process.stand_ins import Hollow, View, detach_generics

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any, TypeVar

    _T = TypeVar("_T")

PRIVATE = "_scriptdbg_private"

PACKAGES = ("scriptdbg", "scriptdbg_protocol", "scriptdbg_vm")
_LIBRARIES = ("trio", "msgpack", "wsproto")
_NEVER_SHARED = (
    *("genericpath", "hashlib", "hmac", "logging", "ntpath", "posixpath", "queue", "random"),
    *("secrets", "selectors", "socket", "subprocess", "tempfile"),
)
"""These have state that the program would notice, or are patched from within, as by gevent."""
_REMADE = ("select", "time")
"""These are all C, and may have been patched before we came."""
_VIEWED = ("_thread", "os", "threading")
"""These are patched too, but a second copy of one would do harm."""
_FOUND_BY_NAME = ("copyreg", "typing")
"""Python's C code looks for these in `sys.modules`, as our classes are being made."""
_UNUSED = ("ctypes.util", "idna", "logging", "shutil", "ssl", "subprocess")
"""Private modules import these for parts that we never use, at the cost of megabytes."""
_UNUSED_PARTS = (
    *("attr.converters", "attr.validators", "attrs.converters", "attrs.validators"),
    *("sortedcontainers", "trio._dtls", "trio._file_io", "trio._path", "trio._signals"),
    *("trio._ssl", "trio._subprocess", "trio._unix_pipes", "trio._highlevel_serve_listeners"),
    *("trio._highlevel_open_tcp_listeners", "trio._highlevel_open_tcp_stream"),
    *("trio._highlevel_open_unix_stream", "trio._highlevel_ssl_helpers"),
    *("trio._highlevel_generic", "trio._highlevel_socket", "trio._socket", "trio.socket"),
    *("trio._channel", "trio._threads", "trio.from_thread", "trio.to_thread"),
    *("trio._core._mock_clock", "wsproto.extensions"),
)
"""Likewise, of the libraries themselves. trio sorts only the tasks that wait in a test."""
_WITHHELD = "_hashlib"
"""OpenSSL is larger still, and `hashlib` and `hmac` do all that we need without it."""


def library_path() -> list[str]:
    """Where our packages and libraries are to be found, by this Python or another."""
    if _importer is not None:
        return _importer.library_path
    specs = (getattr(sys.modules.get(name), "__spec__", None) or find(name) for name in PACKAGES)
    homes = [
        os.path.dirname(os.path.dirname(each.origin)) for each in specs if each and each.origin
    ]
    # The program's own folder comes first on `sys.path`, and may hold an `outcome.py`.
    folders = sorted(filter(os.path.isdir, sys.path), key=lambda each: not _has_installs(each))
    return list(dict.fromkeys(map(os.path.abspath, homes + folders)))


def begin(libraries: Sequence[str], program_folder: str | None = None) -> None:
    """Isolate each module of ours that is imported from now on. One thread at a time.

    `program_folder` is what Python has yet to put at the front of `sys.path`.
    """
    global _importer
    if _importer is None:
        _importer = _Importer(libraries, program_folder)
        sys.meta_path.insert(0, _importer)


def load(name: str) -> Any:
    """Import a module of ours, and keep the program's modules from all that it brings in."""
    assert _importer is not None
    return _importer.import_past_shadows(name)


def call(function: Callable[[], _T]) -> _T:
    """As `load`, for a function of ours that imports what it needs."""
    assert _importer is not None
    return _importer.call_past_shadows(function)


def load_early(*names: str) -> None:
    """As `load`, whether or not isolation has begun. It does not begin it."""
    importer = _importer or _Importer((), None, packages=())
    is_passing = importer is not _importer
    if is_passing:
        sys.meta_path.append(importer)
    try:
        for name in names:
            importer.import_past_shadows(name)
    finally:
        # A private copy may import more when it is called.
        if is_passing and not any(each.startswith(f"{PRIVATE}.") for each in sys.modules.copy()):
            sys.meta_path.remove(importer)
            del sys.modules[PRIVATE]


def is_shadowed(name: str) -> bool:
    return _importer is not None and _importer.is_shadowed(name)


def find(
    name: str, path: Sequence[str] | None = None, skipping: object = None
) -> ModuleSpec | None:
    """What an import would load, were it not loaded already."""
    finders = (
        each for each in sys.meta_path if each is not skipping and hasattr(each, "find_spec")
    )
    return next(filter(None, (finder.find_spec(name, path) for finder in finders)), None)


def instantiate(spec: ModuleSpec, *names: str) -> ModuleType:
    """Load a module, and list it in `sys.modules` under these names."""
    module = module_from_spec(spec)
    sys.modules.update(dict.fromkeys(names, module))
    try:
        assert spec.loader is not None
        spec.loader.exec_module(module)
    except BaseException:
        for name in names:
            del sys.modules[name]
        raise
    return module


def _has_installs(folder: str) -> bool:
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(folder))
    except OSError:
        return False


def _standard_path() -> list[str]:
    home = os.path.dirname(os.__file__)
    others = ("lib-dynload", "DLLs", "python{}{}.zip".format(*sys.version_info))
    return [home, *(each for each in sys.path if os.path.basename(each) in others)]


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, our_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = our_builtins

    def exec_module(self, module: ModuleType) -> None:
        if self.name.removeprefix(f"{PRIVATE}.") in _UNUSED_PARTS:
            vars(module)["__getattr__"] = Hollow().__getattr__
            return
        if self.name == f"{PRIVATE}.importlib":
            # Only Python's own instances of these are set up. It would load a second of each.
            for part in ("", "_external"):
                frozen = sys.modules[f"_frozen_importlib{part}"]
                sys.modules[f"{self.name}._bootstrap{part}"] = frozen
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


class _Importer:
    """The finder of our modules and the private ones, and their `__import__`."""

    def __init__(
        self,
        libraries: Sequence[str],
        program_folder: str | None,
        packages: Sequence[str] = PACKAGES,
    ) -> None:
        self._packages = packages
        self.library_path = list(libraries)
        self._standard_path = _standard_path()
        self._front_path = [] if program_folder is None else [program_folder]
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._plain_import = builtins.__import__
        self._shadowed: dict[str, bool] = {}
        self._stand_ins: dict[str, object] = {}
        root = module_from_spec(ModuleSpec(PRIVATE, None, is_package=True))
        sys.modules.setdefault(PRIVATE, root)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package != PRIVATE and package not in self._packages:
            return None
        is_standard = package == PRIVATE and inner.partition(".")[0] in sys.stdlib_module_names
        path = path or (self._standard_path if is_standard else self.library_path)
        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self._builtins)
        elif spec.origin and not is_standard and inner != "_cffi_backend":  # Windows needs that.
            # It may be built for another Python, be loaded already, or turn the GIL on.
            raise ModuleNotFoundError(f"{name} is an extension module", name=name)
        return spec

    def import_past_shadows(self, name: str) -> ModuleType:
        self.call_past_shadows(lambda: self._plain_import(name))
        return sys.modules[name]

    def call_past_shadows(self, function: Callable[[], _T]) -> _T:
        """Shared modules import with the program's builtins, and `inspect` must not be given its
        `token.py`. So for the length of this call, this thread's imports pass through us."""
        theirs, thread = builtins.__import__, _thread.get_ident()

        def redirect(name: str, /, *args: Any, **options: Any) -> Any:
            is_ours = _thread.get_ident() == thread and len(args) == 4 and args[3] == 0
            if is_ours and self.is_shadowed(name.partition(".")[0]):
                return self._import(name, *args)
            return theirs(name, *args, **options)

        vars(builtins)["__import__"] = redirect
        displaced = {it: sys.modules.get(it) for it in _FOUND_BY_NAME if self.is_shadowed(it)}
        try:
            for each in displaced:
                self._lend(each)
            return function()
        finally:
            for each, module in displaced.items():
                if module is None:
                    sys.modules.pop(each, None)
                else:
                    sys.modules[each] = module
            thread = 0
            if vars(builtins)["__import__"] is redirect:
                vars(builtins)["__import__"] = theirs

    def _lend(self, name: str) -> None:
        """Give our copy of a module its true name."""
        private = f"{PRIVATE}.{name}"
        if private in sys.modules:
            sys.modules[name] = sys.modules[private]
        elif spec := self.find_spec(private, None):
            detach_generics(instantiate(spec, private, name))

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: dict[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        # C code that we call imports through us too. It passes a list, and reads `sys.modules`.
        if level or isinstance(fromlist, list):
            return self._plain_import(name, globals, locals, fromlist, level)
        top = name.partition(".")[0]
        is_for_a_library = (globals or {}).get("__name__", "").startswith(PRIVATE)
        if is_for_a_library and name in _UNUSED:
            return Hollow()
        if is_for_a_library and name == _WITHHELD:
            raise ModuleNotFoundError(f"the debugger does without {name}", name=name)
        if name in _REMADE:
            return self._stand_ins.get(name) or self._stand_ins.setdefault(name, self._remake(name))
        if self._is_private(top, is_for_a_library):
            module = self._plain_import(f"{PRIVATE}.{name}", None, None, fromlist, 0)
            return module if fromlist else sys.modules[f"{PRIVATE}.{top}"]
        module = self._plain_import(name, globals, locals, fromlist, 0)
        if top in _VIEWED and (name == top or not fromlist):
            return self._stand_ins.get(top) or self._view(top, module)
        return module

    def _view(self, name: str, module: ModuleType) -> View:
        view = self._stand_ins[name] = View(module)
        if name == "os":  # The program's `os.path` would call its `os.stat`.
            vars(view)["path"] = self._import(module.path.__name__)
        return view

    def _remake(self, name: str) -> ModuleType:
        spec = BuiltinImporter.find_spec(name) or PathFinder.find_spec(name, self._standard_path)
        assert spec is not None
        return instantiate(spec)

    def _is_private(self, top: str, is_for_a_library: bool) -> bool:
        if top in sys.stdlib_module_names:
            return top in _NEVER_SHARED or self.is_shadowed(top)
        return top in _LIBRARIES or (is_for_a_library and top != PRIVATE)

    def is_shadowed(self, top: str) -> bool:
        """Whether this name of the standard library's means something else to the program."""
        if top not in self._shadowed:
            self._shadowed[top] = top in sys.stdlib_module_names and self._has_a_rival(top)
        return self._shadowed[top]

    def _has_a_rival(self, top: str) -> bool:
        standard = PathFinder.find_spec(top, self._standard_path)
        if standard is None or top in sys.builtin_module_names:
            return False
        if top in sys.modules:
            theirs = getattr(sys.modules[top], "__spec__", None)
        else:
            theirs = FrozenImporter.find_spec(top) or PathFinder.find_spec(
                top, self._front_path + sys.path
            )
        return theirs is None or theirs.origin not in (standard.origin, "frozen")


_importer: _Importer | None = None
