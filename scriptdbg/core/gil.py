"""Whether a GIL can be counted on to keep other threads still."""

import sys

HAS_GIL = "free-threading" not in sys.version
"""By the build, never by `sys._is_gil_enabled()`. A free-threaded Python turns its GIL on for a
moment whenever it imports a C module, so that answer is stale at once. And with the GIL on it still
stops the world for `sys._current_frames`, which hangs for good if we have stopped it already."""
