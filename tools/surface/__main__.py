"""Add what is new to the record. A break is never recorded."""

import sys

from tools.surface import RECORD, breaks, current, from_text, to_text

surface = current()
if found := list(breaks(from_text(RECORD.read_text("utf-8")), surface)):
    sys.exit("\n".join(["This would break programs that use an earlier release:", *found]))
RECORD.write_text(to_text(surface), "utf-8")
