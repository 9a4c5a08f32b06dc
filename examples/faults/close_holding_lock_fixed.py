# The join comes after the block.
#
# finds: nothing
# exit: 0

import threading


class Journal:
    def __init__(self):
        self._lines = ["started"]
        self._buffer_lock = threading.RLock()
        self._is_closing = threading.Event()
        self._flusher = threading.Thread(target=self._flush_at_end)
        self._flusher.start()

    def _flush_at_end(self):
        self._is_closing.wait()
        with self._buffer_lock:
            print(*self._lines)

    def close(self):
        with self._buffer_lock:
            self._lines.append("closed")
            self._is_closing.set()
        self._flusher.join()


Journal().close()
