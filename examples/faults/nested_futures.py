# Each album waits for a thumbnail that is queued in the same pool, and the albums fill it. The
# barrier stands for unlucky timing.
#
# kind: starved pool
# finds: stall or deadlock
# names: make_thumbnail, pool
# exit: 3

import threading
from concurrent.futures import ThreadPoolExecutor

pool = ThreadPoolExecutor(max_workers=2)
both_have_begun = threading.Barrier(2)


def make_thumbnail(name):
    return f"{name}.thumb"


def make_album(name):
    both_have_begun.wait()
    return [pool.submit(make_thumbnail, name).result()]  # Reported.


albums = [pool.submit(make_album, name) for name in ("alps", "coast")]
print([album.result() for album in albums])
