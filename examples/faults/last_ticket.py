# The stock is checked under the lock and sold under the lock, but the lock is let go in between. No
# thread ever hangs, so these checks cannot see it. The assert fails under a bad schedule.
#
# kind: check then act
# finds: nothing
# exit: 0 or 1

import threading

tickets = 1
tickets_lock = threading.Lock()


def buy():
    global tickets
    with tickets_lock:
        is_available = tickets > 0
    if is_available:
        with tickets_lock:
            tickets -= 1


buyers = [threading.Thread(target=buy) for _ in range(2)]
for buyer in buyers:
    buyer.start()
for buyer in buyers:
    buyer.join()
assert tickets == 0, "the last ticket was sold twice"
