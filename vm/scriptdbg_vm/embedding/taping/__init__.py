"""Recording a mod, and replaying it with no host.

A recorded mod is a seeded run whose outside is its host. `turns.py` has the model, and `journal.py`
what a tape says of the host. `machine.py` is what a recording and its replay do alike, which must
include the moment at which each value is dropped. A recording starts from `recorder.py`, and a
replay from `replay.py`.
"""
