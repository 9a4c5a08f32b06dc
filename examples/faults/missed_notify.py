# The consumer waits without looking first, and the one notify has come and gone.
#
# kind: lost wake-up
# finds: stall
# names: order_placed, cook
# exit: 3

import threading

orders = []
order_placed = threading.Condition()


def cook():
    with order_placed:
        order_placed.wait()  # Reported.
        print("Cooking", orders.pop())


with order_placed:
    orders.append("soup")
    order_placed.notify()
kitchen = threading.Thread(target=cook)
kitchen.start()
kitchen.join()  # Reported.
