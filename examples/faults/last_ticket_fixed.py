# The lock is held from the check to the act.
#
# finds: nothing
# exit: 0

import threading

tickets = 1
tickets_lock = threading.Lock()


def buy():
    global tickets
    with tickets_lock:
        if tickets > 0:
            tickets -= 1


buyers = [threading.Thread(target=buy) for _ in range(2)]
for buyer in buyers:
    buyer.start()
for buyer in buyers:
    buyer.join()
assert tickets == 0, "the last ticket was sold twice"
