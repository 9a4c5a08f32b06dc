"""Watches a script through the VM's hooks, as a debugger would."""

from tests.support.gdscript import Recorder, ThreadRecorder, run_source


class _WatchingThread(ThreadRecorder):
    def safepoint(self, at_breakpoint):
        return self.recorder.on_stop(self.context, at_breakpoint)

    def breakpoint_statement(self):
        self.recorder.on_stop(self.context, True)

    def frame_left(self, frame, successor):
        self.recorder.events.append(("left", frame.code.name, successor and successor.code.name))

    def frame_suspended(self, frame):
        self.recorder.events.append(("suspended", frame.code.name))

    def frame_resumed(self, frame):
        self.recorder.events.append(("resumed", frame.code.name))


class Watcher(Recorder):
    """Calls `on_stop(context, at_breakpoint)` at each stop. It returns true to step."""

    thread_hooks = _WatchingThread

    def __init__(self, on_stop, *, trapped=False, patched=()):
        super().__init__()
        self.on_stop = on_stop
        self.events = []
        self._trapped = trapped
        self._patched = patched

    def thread_started(self, context):
        context.trap = self._trapped
        return super().thread_started(context)

    def script_loaded(self, script):
        for code in script.codes:
            for pc, line in code.safepoints.items():
                if line in self._patched:
                    code.patch(pc)


def at_breakpoint_statements(source, look, **options):
    """Run a script, and return its outcome with what `look(context)` gave at each `breakpoint`."""
    seen = []

    def on_stop(context, at_breakpoint):
        if at_breakpoint:
            seen.append(look(context))

    outcome = run_source(source, hooks=Watcher(on_stop), **options)
    return outcome, seen
