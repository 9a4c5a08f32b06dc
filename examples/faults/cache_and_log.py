# A refresh logs while it holds the cache, and a report reads the cache while it holds the log. They
# get away with it. The event stands for lucky timing.
#
# kind: lock order
# finds: lock_order
# names: cache_lock, log_lock
# exit: 0

import threading

cache, log = {}, []
cache_lock, log_lock = threading.Lock(), threading.Lock()
has_refreshed = threading.Event()


def refresh():
    with cache_lock:
        cache["rate"] = 1.25
        with log_lock:  # Reported.
            log.append("refreshed")
    has_refreshed.set()


def report():
    with log_lock:
        log.append("report:")
        with cache_lock:  # Reported.
            log.append(f"{len(cache)} entries")


refresher = threading.Thread(target=refresh)
refresher.start()
has_refreshed.wait()
report()
refresher.join()
