"""Saves the game's parts in the background, and waits for them before it quits."""

import queue
import threading

parts = queue.Queue()


def save_parts():
    while True:
        name, items = parts.get()
        if not items:
            continue
        print("Saved", name)
        parts.task_done()


threading.Thread(target=save_parts, name="saver", daemon=True).start()
parts.put(("barn", ["wheat", "oats"]))
parts.put(("stable", []))
parts.join()
print("Goodbye")
