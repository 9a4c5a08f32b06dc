# Thumbnails have a pool of their own. Both pools are left with idle workers, which is no fault.
#
# finds: nothing
# exit: 0

import threading
from concurrent.futures import ThreadPoolExecutor

pool = ThreadPoolExecutor(max_workers=2)
thumbnail_pool = ThreadPoolExecutor(max_workers=1)
both_have_begun = threading.Barrier(2)


def make_thumbnail(name):
    return f"{name}.thumb"


def make_album(name):
    both_have_begun.wait()
    return [thumbnail_pool.submit(make_thumbnail, name).result()]


albums = [pool.submit(make_album, name) for name in ("alps", "coast")]
print([album.result() for album in albums])
