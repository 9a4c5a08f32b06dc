"""Main goes round a loop beside the threads, nodes, items and flood that its arguments ask for."""

import itertools
import sys
import threading

from scriptdbg import game


class Node:
    def __init__(self, name, children=()):
        self.name, self.children = name, children


def flood():
    for count in itertools.count():
        print("This is line", count, "of a flood.")


def circle(items, root):
    passes = 0
    if passes:
        pass
        # padding
    while True:
        passes += 1  # @step
        root.name = f"Pass{passes}"


threads, nodes, items, floods = map(int, sys.argv[1:])
never = threading.Event()
for work in [never.wait] * threads + [flood] * floods:
    threading.Thread(target=work, daemon=True).start()
root = Node("Root", [Node(f"Node{number}") for number in range(nodes)])
if nodes:
    game.set_scene(root)
circle(list(range(items)), root)
