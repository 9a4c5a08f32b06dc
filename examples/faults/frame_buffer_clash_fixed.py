# The encoder reads the other buffer.
#
# finds: nothing
# exit: 0

import threading

from scriptdbg import game

buffers = [bytearray(16), bytearray(16)]


def encode(index):
    with game.claim_read(f"frame buffer {index}"):
        print(buffers[index].hex())


def render(index):
    with game.claim_write(f"frame buffer {index}"):
        buffers[index][:8] = b"top half"
        encoder = threading.Thread(target=encode, args=(1 - index,))
        encoder.start()
        encoder.join()
        buffers[index][8:] = b"the rest"


render(0)
