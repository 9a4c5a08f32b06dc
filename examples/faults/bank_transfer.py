# Two transfers in opposite directions each lock their source first. The barrier stands for unlucky
# timing.
#
# kind: lock order
# finds: deadlock
# names: lock, transfer
# exit: 3

import threading


class Account:
    def __init__(self, balance):
        self.balance = balance
        self.lock = threading.Lock()


def transfer(source, target, amount):
    with source.lock:  # Reported.
        both_have_begun.wait()
        with target.lock:  # Reported.
            source.balance -= amount
            target.balance += amount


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
