# The encoder reads a frame buffer that the renderer is still drawing into. A Python program keeps
# its own exit code.
#
# kind: clash of claims
# finds: clash
# names: frame buffer 0, render, encode
# exit: 0

import threading

from scriptdbg import game

buffers = [bytearray(16), bytearray(16)]


def encode(index):
    with game.claim_read(f"frame buffer {index}"):  # Reported.
        print(buffers[index].hex())


def render(index):
    with game.claim_write(f"frame buffer {index}"):  # Reported.
        buffers[index][:8] = b"top half"
        encoder = threading.Thread(target=encode, args=(index,))
        encoder.start()
        encoder.join()
        buffers[index][8:] = b"the rest"


render(0)
