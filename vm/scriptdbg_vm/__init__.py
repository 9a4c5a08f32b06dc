"""A GDScript VM. These names embed it in a Python program; the submodules are not public.

PYTEST_DONT_REWRITE: we ship a pytest plug-in, and pytest would warn if this were imported first.
"""

from scriptdbg_vm.embedding.errors import BudgetExceeded, ModError
from scriptdbg_vm.embedding.handles import ScriptObject
from scriptdbg_vm.embedding.mods import Mod, Mods
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.geometry import Rect2, Rect2i, Vector2, Vector2i, Vector3, Vector3i

__all__ = [
    "BudgetExceeded",
    "Color",
    "Mod",
    "ModError",
    "Mods",
    "Rect2",
    "Rect2i",
    "ScriptObject",
    "Vector2",
    "Vector2i",
    "Vector3",
    "Vector3i",
]
