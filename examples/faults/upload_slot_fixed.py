# The uploader always releases it. Main waits for a Lock that it took itself, which is no deadlock,
# since another thread may release one.
#
# finds: nothing
# exit: 0

import threading
import time

upload_slot = threading.Lock()
sizes = {"b.png": 2048, "c.png": 512}


def upload(name):
    time.sleep(0.15)  # The network.
    try:
        print("Sent", sizes[name], "bytes")
    except KeyError:
        print("There is no", name)
    finally:
        upload_slot.release()


for name in "a.png", "b.png", "c.png":
    upload_slot.acquire()
    threading.Thread(target=upload, args=(name,)).start()
