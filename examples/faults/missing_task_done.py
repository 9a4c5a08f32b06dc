# The worker skips a blank line without marking it done, so the join of the queue never returns.
#
# kind: lost wake-up
# finds: stall
# names: lines, index
# exit: 3

import queue
import threading

lines = queue.Queue()
words = set()


def index():
    while True:
        line = lines.get()  # Reported.
        if not line:
            continue
        words.update(line.split())
        lines.task_done()


threading.Thread(target=index, daemon=True).start()
for line in "to be", "", "or not":
    lines.put(line)
lines.join()  # Reported.
assert len(words) == 4
