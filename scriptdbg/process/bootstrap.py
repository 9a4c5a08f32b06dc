"""Run as text, it makes this copy of `scriptdbg` importable in a Python that may lack it."""

import os
import sys
from _frozen_importlib import module_from_spec
from _frozen_importlib_external import PathFinder

if "scriptdbg" not in sys.modules:
    _home = os.path.abspath(os.path.join(os.path.dirname(__file__), os.pardir, os.pardir))
    _spec = PathFinder.find_spec("scriptdbg", [_home])
    assert _spec is not None and _spec.loader is not None
    _package = module_from_spec(_spec)
    _spec.loader.exec_module(_package)
    sys.modules.setdefault(_spec.name, _package)
