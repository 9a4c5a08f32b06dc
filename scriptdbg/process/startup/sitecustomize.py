"""Starts the debugger in a Python that has this folder on PYTHONPATH, and leaves no other trace.

Python imports it before the program. Any version must be able to parse it, to say that it is old.
"""

import os
import sys

_FOLDER = os.path.dirname(__file__)
_IS_SUPPORTED = sys.version_info >= (3, 11)

if not _IS_SUPPORTED and "_SCRIPTDBG_OPTIONS" in os.environ:  # A followed child just runs.
    _version = sys.version.split()[0]
    sys.stderr.write("Error: scriptdbg needs Python 3.11 or later, and ")
    sys.stderr.write(sys.executable + " is " + _version + ".\n")
    sys.stderr.flush()
    os._exit(2)

sys.path[:] = [each for each in sys.path if each != _FOLDER]
sys.path_importer_cache.pop(_FOLDER, None)
_ourselves = sys.modules.pop(__name__)  # Python 2 clears a module that nobody holds.
try:
    # The environment's own takes our place. If it has none, `site` expects this very ImportError.
    __import__(__name__)
finally:
    if _IS_SUPPORTED and "_SCRIPTDBG_LIBRARIES" in os.environ:
        with open(os.path.join(_FOLDER, os.pardir, "bootstrap.py"), "rb") as _file:
            _names = {"__name__": "scriptdbg.process.bootstrap", "__file__": _file.name}
            exec(compile(_file.read(), _file.name, "exec"), _names)
        __import__("scriptdbg.process.entry", fromlist=["start_up"]).start_up()
