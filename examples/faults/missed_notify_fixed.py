# The consumer waits for the state, not for the notice of it.
#
# finds: nothing
# exit: 0

import threading

orders = []
order_placed = threading.Condition()


def cook():
    with order_placed:
        order_placed.wait_for(lambda: orders)
        print("Cooking", orders.pop())


with order_placed:
    orders.append("soup")
    order_placed.notify()
kitchen = threading.Thread(target=cook)
kitchen.start()
kitchen.join()
