# A `with` block releases it however it ends.
#
# finds: nothing
# exit: 0

import threading
from contextlib import suppress

config = {"port": 80}
config_lock = threading.RLock()


def set_port(text):
    with config_lock:
        config["port"] = int(text)


def reload():
    with suppress(ValueError):
        set_port("eighty")


reloader = threading.Thread(target=reload)
reloader.start()
reloader.join()
with config_lock:
    print(config)
