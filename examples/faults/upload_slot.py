# Main takes a lock for each upload, and the uploader is to release it. An exception skips that, so
# the next upload never starts.
#
# kind: an error leaves a lock locked
# finds: stall or deadlock
# names: upload_slot
# exit: 3

import threading

upload_slot = threading.Lock()
sizes = {"b.png": 2048, "c.png": 512}


def upload(name):
    try:
        print("Sent", sizes[name], "bytes")
        upload_slot.release()
    except KeyError:
        print("There is no", name)


for name in "a.png", "b.png", "c.png":
    upload_slot.acquire()  # Reported.
    threading.Thread(target=upload, args=(name,)).start()
