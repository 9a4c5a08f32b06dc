# Closing joins the flusher while it holds the lock that the last flush needs.
#
# kind: join while holding a lock
# finds: deadlock
# names: _buffer_lock, _flush_at_end
# exit: 3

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
        with self._buffer_lock:  # Reported.
            print(*self._lines)

    def close(self):
        with self._buffer_lock:  # Reported.
            self._lines.append("closed")
            self._is_closing.set()
            self._flusher.join()  # Reported.


Journal().close()
