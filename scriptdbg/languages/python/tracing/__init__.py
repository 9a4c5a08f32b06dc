"""The one seam between Python's versions: how events are had. See `tracer.Tracer`."""

import sys

if sys.version_info >= (3, 12):
    from scriptdbg.languages.python.tracing.monitoring import MonitoringTracer as BestTracer
else:
    from scriptdbg.languages.python.tracing.settrace import SettraceTracer as BestTracer

__all__ = ["BestTracer"]
