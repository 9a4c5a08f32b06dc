"""What a program measures itself with and is steered by. It needs no debugger, and loads none.

One rule holds for the whole package: **nothing here waits for a lock.** The program's threads run
this code outside any shelter, so a signal handler or a finalizer may enter it again, or stop at a
breakpoint in the middle of it, and a fork may leave it half done. The I/O thread reads all the
same. So state is one thread's own, or changes by single operations, or goes through a `Funnel`,
and a reader copies what it reads.

Nothing here calls the server either, which looks for news on a timer.
"""
