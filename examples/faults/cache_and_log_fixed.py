# The orders are still opposite, but both are taken behind one gate, so no timing can hang them.
#
# finds: nothing
# exit: 0

import threading

cache, log = {}, []
cache_lock, log_lock = threading.Lock(), threading.Lock()
upkeep_lock = threading.Lock()


def refresh():
    with upkeep_lock, cache_lock:
        cache["rate"] = 1.25
        with log_lock:
            log.append("refreshed")


def report():
    with upkeep_lock, log_lock:
        log.append("report:")
        with cache_lock:
            log.append(f"{len(cache)} entries")


refresher = threading.Thread(target=refresh)
refresher.start()
report()
refresher.join()
