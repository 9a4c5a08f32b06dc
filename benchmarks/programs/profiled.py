"""Three densities of calls. It prints the least CPU time of each."""

import time


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


class Unit:
    def __init__(self, number):
        self.x, self.y, self.health = number % 17, number % 29, 100

    def nearest(self, others):
        best, least = None, float("inf")
        for other in others:
            distance = (other.x - self.x) ** 2 + (other.y - self.y) ** 2
            if other is not self and distance < least:
                best, least = other, distance
        return best

    def update(self, others):
        target = self.nearest(others)
        self.x += (target.x > self.x) - (target.x < self.x)
        target.health -= 1


def count_words(line, counts):
    for word in line.lower().split():
        counts[word] = counts.get(word, 0) + 1


def tiny_calls():
    fibonacci(25)


def text():
    counts = {}
    for number in range(20_000):
        count_words(f"Line {number} of a text that has a dozen words in it", counts)


def game_logic():
    units = [Unit(number) for number in range(40)]
    for _ in range(100):
        for unit in units:
            unit.update(units)


for workload in game_logic, text, tiny_calls:
    times = []
    for _ in range(5):
        began = time.process_time()
        workload()
        times.append(time.process_time() - began)
    print(workload.__name__, min(times))
