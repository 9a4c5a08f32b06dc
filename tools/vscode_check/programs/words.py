import threading
from collections import Counter

PAGES = ["the cat sat on the mat", "the dog ate the cake", "a bird on a wire"]
totals: Counter[str] = Counter()
totals_lock = threading.Lock()
all_counted = threading.Barrier(len(PAGES))


def add_to_totals(counts: Counter[str]) -> None:
    with totals_lock:
        totals.update(counts)  # Stop here.


def count_words(page: str) -> None:
    counts = Counter(page.split())
    all_counted.wait()
    add_to_totals(counts)


workers = [
    threading.Thread(target=count_words, args=[page], name=f"counter-{number}")
    for number, page in enumerate(PAGES, 1)
]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
print(totals.most_common(3))
