# Every line is marked done. The worker still waits for more when the program ends, which is no
# fault in a daemon.
#
# finds: nothing
# exit: 0

import queue
import threading

lines = queue.Queue()
words = set()


def index():
    while True:
        line = lines.get()
        words.update(line.split())
        lines.task_done()


threading.Thread(target=index, daemon=True).start()
for line in "to be", "", "or not":
    lines.put(line)
lines.join()
assert len(words) == 4
