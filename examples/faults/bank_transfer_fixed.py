# The waits still form a ring for a moment, but the second lock has a timeout. A clerk that gives up
# lets go of the first and tries again.
#
# finds: nothing
# exit: 0

import random
import threading
import time


class Account:
    def __init__(self, balance):
        self.balance = balance
        self.lock = threading.Lock()


def transfer(source, target, amount):
    with source.lock:
        both_have_begun.wait()
        while not target.lock.acquire(timeout=random.uniform(0.1, 0.3)):
            source.lock.release()
            time.sleep(random.uniform(0, 0.01))
            source.lock.acquire()
        source.balance -= amount
        target.balance += amount
        target.lock.release()


both_have_begun = threading.Barrier(2)
ada, bob = Account(100), Account(100)
clerks = [
    threading.Thread(target=transfer, args=(ada, bob, 10)),
    threading.Thread(target=transfer, args=(bob, ada, 25)),
]
for clerk in clerks:
    clerk.start()
for clerk in clerks:
    clerk.join()
assert (ada.balance, bob.balance) == (115, 85)
