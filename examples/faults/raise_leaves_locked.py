# An exception comes between acquire and release. The thread ends, and the lock stays locked.
#
# kind: an error leaves a lock locked
# finds: abandoned_lock
# names: config_lock
# exit: 3

import threading
from contextlib import suppress

config = {"port": 80}
config_lock = threading.RLock()


def set_port(text):
    config_lock.acquire()  # Reported.
    config["port"] = int(text)
    config_lock.release()


def reload():
    with suppress(ValueError):
        set_port("eighty")


reloader = threading.Thread(target=reload)
reloader.start()
reloader.join()
with config_lock:
    print(config)
