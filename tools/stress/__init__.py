"""Random commands from several unreliable clients, at one long-lived threaded program.

The program plays rounds, in which threads are born and end, and prints each one's result and its
own count of passes through `mark`. A run is a series of *bouts*. Each begins and ends with the
program at rest and no client, which is the state in which it is measured.

A seed fixes the choices, but not the threads' timing, on which later choices depend.
"""
